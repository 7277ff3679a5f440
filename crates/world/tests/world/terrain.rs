//! Each setting of the terrain does what it says.

use std::{collections::BTreeSet, fs::File};

use ecotone_contract::internal::{Ground, TileView};
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};

use crate::support::owned;

const BARE: &str = "terrain = { width = 90, depth = 61, scale = 25 }\nspecies.ghost.body.upkeep = 0";

fn rows(world: &World) -> Vec<Vec<TileView>> {
    let terrain = world.terrain();
    (0..terrain.depth()).map(|z| (0..terrain.width()).map(|x| terrain.tile(x, z)).collect()).collect()
}

fn map(changes: &[&str]) -> Vec<Vec<TileView>> {
    rows(&World::new(&Scenario::parse(BARE, &owned(changes)).unwrap(), Backend::Cpu).unwrap())
}

#[test]
fn an_island_has_every_class_and_a_coast_all_round() {
    let island = map(&[]);
    assert_eq!((island[0].len(), island.len()), (90, 61));
    assert!(
        island[0]
            .iter()
            .chain(&island[60])
            .chain(island.iter().flat_map(|row| [&row[0], &row[89]]))
            .all(|tile| tile.class == 0)
    );
    assert_eq!(
        map(&["terrain.island=false"]).concat().iter().map(|tile| tile.class).collect::<BTreeSet<_>>().len(),
        5
    );
}

#[test]
fn every_setting_changes_the_map() {
    let changes = [
        "seed=2",
        "scale=30",
        "octaves=2",
        "persistence=0.7",
        "lacunarity=2.5",
        "offset=[5,0]",
        "island=false",
        "falloff=[3,2.2]",
        "height_curve=[[0,0],[1,1]]",
        "relief=10",
        "stepped=true",
        "classes.sand=0.5",
        "moisture.scale=10",
        "moisture.influence=0",
        "trees.sand=0.5",
        "burrows=0.1",
    ];
    for change in changes {
        assert!(map(&[&format!("terrain.{change}")]) != map(&[]), "{change}");
    }
}

#[test]
fn a_terrain_seed_keeps_the_map_under_any_seed_of_the_run() {
    assert!(map(&["terrain.seed=5", "seed=1"]) == map(&["terrain.seed=5", "seed=2"]));
    assert!(map(&["seed=1"]) != map(&["seed=2"]));
}

#[test]
fn stepped_tiles_have_one_height_for_each_class() {
    let levels: BTreeSet<_> = map(&["terrain.stepped=true", "terrain.island=false"])
        .concat()
        .iter()
        .map(|tile| (tile.class, tile.height))
        .collect();
    assert_eq!(levels.len(), 5);
}

#[test]
fn trees_grow_by_class() {
    let tiles = map(&["terrain.trees={sand=1,grass=0,mountain=0}", "terrain.moisture.influence=0"]).concat();
    assert!(tiles.iter().all(|tile| (tile.cover == 1) == (tile.class == 1)));
}

#[test]
fn a_picture_stands_in_for_the_noise_and_travels_with_its_scenario() {
    let [folder, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    // White in the north-west, and black elsewhere.
    let encoder = png::Encoder::new(File::create(folder.path().join("peak.png")).unwrap(), 2, 2);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 0]).unwrap();
    std::fs::write(folder.path().join("scenario.toml"), BARE).unwrap();
    let load = |folder: &tempfile::TempDir, changes| {
        Scenario::load(folder.path().join("scenario.toml").to_str().unwrap(), &owned(changes)).unwrap()
    };

    let scenario = load(&folder, &["terrain.height_map=peak.png", "terrain.island=false"]);
    let tiles = rows(&World::new(&scenario, Backend::Cpu).unwrap());
    assert_eq!([tiles[60][0].class, tiles[0][0].class, tiles[60][89].class], [4, 0, 0]);
    scenario.save_in(copy.path()).unwrap();
    drop(folder);
    assert!(rows(&World::new(&load(&copy, &[]), Backend::Cpu).unwrap()) == tiles);
}

#[test]
fn a_height_map_is_an_island_only_if_the_scenario_says_so() {
    let [folder, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let picture = folder.path().join("plain.png");
    let encoder = png::Encoder::new(File::create(&picture).unwrap(), 1, 1);
    encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
    let height_map = format!("terrain.height_map={}", picture.display());
    let has_water = |scenario: &Scenario| {
        rows(&World::new(scenario, Backend::Cpu).unwrap()).concat().iter().any(|tile| tile.class == 0)
    };
    // The second is what `ecotone new` prints.
    for text in [BARE, &Scenario::text("meadow").unwrap()] {
        assert!(!has_water(&Scenario::parse(text, &owned(&[&height_map])).unwrap()));
    }

    let island = Scenario::parse(BARE, &owned(&["terrain.island=true", &height_map])).unwrap();
    island.save_in(copy.path()).unwrap();
    let recorded = Scenario::load(copy.path().join("scenario.toml").to_str().unwrap(), &[]).unwrap();
    assert!(has_water(&island) && has_water(&recorded));
}
