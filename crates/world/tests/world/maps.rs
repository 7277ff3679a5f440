//! A FIVE map within a scenario: its place on the terrain, its animals, its fruit, and its copy in a recording.

use std::{collections::BTreeSet, fs};

use ecotone_contract::{
    Vector,
    internal::{Ground, ModelSource},
};
use ecotone_flock::Backend;
use ecotone_world::{
    Scenario, World,
    internal::{Arrival, Order},
};

use crate::{
    avatars::creation,
    five::folder,
    support::{build, owned},
};

fn orchard(changes: &[&str]) -> World {
    World::new(&Scenario::load("orchard", &owned(changes)).unwrap(), Backend::Cpu).unwrap()
}

/// The file that each fruit shows.
fn fruit(world: &World) -> Vec<Vec<u8>> {
    let scenery = world.inspect().scenery();
    let places = (0..scenery.objects.len()).flat_map(|object| (0..4).map(move |fruit| (object, fruit)));
    let pictures = places.filter_map(|(object, fruit)| scenery.picture_of(object, fruit));
    pictures.map(|(set, file)| scenery.picture_sets[set].files[file].read().unwrap().into()).collect()
}

#[test]
fn rabbits_live_among_the_orchards_trees_and_never_in_one() {
    let (mut world, host) = build(&Scenario::load("orchard", &[]).unwrap());
    let scenery = world.inspect().scenery().clone();
    let trees: Vec<_> =
        scenery.objects.iter().filter(|one| one.pictures.is_some()).map(|one| one.position).collect();
    let mut closest = f32::MAX;
    for _ in 0..100 {
        (0..30).for_each(|_| world.advance(&host).unwrap());
        for rabbit in world.snapshot().unwrap().figures {
            closest = trees.iter().map(|tree| tree.ground_distance(rabbit.position)).fold(closest, f32::min);
        }
    }
    assert!((0.4..2.0).contains(&closest), "{closest}");
    assert!(world.born(0) > 50 && world.census().animals[0] > 100, "{:?}", world.census());
    assert!(trees.iter().all(|tree| tree.y == trees[0].y && tree.y > world.terrain().water_level()));
}

#[test]
fn a_tractor_follows_the_islands_ground_and_stops_at_the_shore() {
    let mut world = orchard(&["species.rabbit.count=0"]);
    world.order("scout", &creation("Tractor", Vector::ZERO, true)).unwrap();
    world.order("scout", &Order::MoveTo(Vector::new(-59.0, 0.0, -70.0))).unwrap();
    let mut heights = BTreeSet::new();
    while world.avatars().arrivals().is_empty() {
        world.step().unwrap();
        let height = world.avatars().get("scout").unwrap().position.y;
        assert!(height > world.terrain().water_level());
        heights.insert(height.to_bits());
    }
    assert!(
        world.avatars().arrivals()[0].1 == Arrival::Nearest && heights.len() > 5,
        "{:?}",
        world.avatars().arrivals()
    );
}

#[test]
fn the_seed_draws_the_fruit_and_a_fork_keeps_it() {
    let first = orchard(&[]);
    assert_eq!(fruit(&first).iter().collect::<BTreeSet<_>>().len(), 20);
    assert!(fruit(&first) != fruit(&orchard(&["seed=2"])));
    assert!(fruit(&first) == fruit(&orchard(&["seed=2", "map.seed=1"])));
    assert!(
        fruit(&first)
            == fruit(&ecotone_world::internal::branch(&first, &owned(&["seed=2"]), Backend::Cpu).unwrap())
    );
}

#[test]
fn moving_the_origin_moves_everything_and_changes_no_life() {
    let [here, there] = ["terrain.origin=[0, 0]", "terrain.origin=[-64, 32]"].map(|origin| {
        let (mut world, host) =
            build(&Scenario::load("meadow", &owned(&[origin])).unwrap().grown_to(300).unwrap());
        let first = world.snapshot().unwrap().figures;
        (0..600).for_each(|_| world.advance(&host).unwrap());
        (first, world.ledger().balance() as f64, world.decisions() as f64)
    });
    let shift = Vector::new(-64.0, 0.0, 32.0);
    assert!(here.0.iter().zip(&there.0).all(|(one, other)| one.position + shift == other.position));
    // Minds round their sums otherwise, so the two drift apart.
    assert!(
        (here.1 / there.1 - 1.0).abs() < 0.05 && (here.2 / there.2 - 1.0).abs() < 0.1,
        "{:?}",
        (here.1, there.1)
    );
}

#[test]
fn a_copy_has_the_map_the_models_and_only_the_pictures_that_are_shown() {
    let config =
        r#"{"symbolToPrefabMap": [{"symbol": "F", "prefabName": "Bush", "dataFolder": "..\\ripe"}]}"#;
    let text =
        "map.folder = 'field'\nprefabs.Bush = { appearance.model = 'art/bush.gltf', fruits = [[0, 1, 0]] }";
    let model = r#"{"buffers": [{"uri": "../bush%20data.bin"}]}"#;
    let mut files = vec![("farm.toml", text), ("field/map.txt", "FF"), ("field/map_config.json", config)];
    files.extend([("art/bush.gltf", model), ("bush data.bin", "vertices")]);
    let names: Vec<_> = (0..50).map(|number| format!("ripe/{number}.png")).collect();
    files.extend(names.iter().map(|name| (name.as_str(), name.as_str())));
    let load = |file: std::path::PathBuf| {
        World::new(&Scenario::load(file.to_str().unwrap(), &[]).unwrap(), Backend::Cpu).unwrap()
    };
    let shown = |world: &World| {
        let (scenery, picture) =
            (world.inspect().scenery(), |object| world.inspect().scenery().picture_of(object, 0).unwrap());
        [0, 1].map(picture).map(|(set, file)| scenery.picture_sets[set].files[file].read().unwrap().to_vec())
    };
    let (home, copy) = (folder(&files), folder(&[]));
    let original = load(home.path().join("farm.toml"));
    let (written, pictures) = (original.scenario().save_in(copy.path()).unwrap(), shown(&original));
    drop(home);

    let copied = load(copy.path().join("scenario.toml"));
    assert_eq!(
        (shown(&copied), &copied.inspect().scenery().objects),
        (pictures, &original.inspect().scenery().objects)
    );
    assert_eq!(copied.inspect().scenery().picture_sets[0].label, "ripe");
    assert_eq!(written.iter().filter(|name| name.ends_with(".png")).count(), 2);
    let ModelSource::File(model) = &copied.inspect().scenery().prefabs.last().unwrap().appearance.model
    else {
        panic!()
    };
    assert!(model.starts_with(copy.path()));
    assert_eq!(fs::read(model.with_file_name("../bush data.bin")).unwrap(), b"vertices");
}

#[test]
fn a_mistake_in_a_type_or_a_prefab_names_its_key() {
    let mistakes = [
        ("avatars.Rover.movement.speed = 2", "`avatars.Rover` needs an `appearance.model`"),
        ("avatars.tractor.appearance.model = 'robot'", "differs only in letter case from `Tractor`"),
        ("avatars.Robot.movement.sped = 2", "did you mean `speed`?"),
        ("avatars.Robot.movement.speed = 0.2", "stuck_distance"),
        ("avatars.Robot.cameras = [{ near = 9, far = 8 }]", "`near` is not less than its `far`"),
        ("avatars.Robot.cameras = [{ width = 5000 }]", "width"),
        ("prefabs.Tree.obstacle.radius = nan", "prefabs.Tree.obstacle.radius"),
    ];
    for (line, cause) in mistakes {
        let error = Scenario::parse(&format!("map.folder = 'orchard'\n{line}"), &[]).unwrap_err().to_string();
        assert!(error.starts_with("scenario:2:") && error.contains(cause), "{error}");
    }
    let error = Scenario::parse("map.folder = 'nowhere'", &[]).unwrap_err().to_string();
    assert!(error.starts_with("nowhere is not a FIVE map"), "{error}");
}
