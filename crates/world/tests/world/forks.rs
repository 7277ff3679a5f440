//! A fork's settings reach the animals that are already alive.

use ecotone_contract::{AgentId, Flags, Host};
use ecotone_flock::Backend;
use ecotone_world::{Cause, Scenario, World, internal::AnimalDetails};

use crate::support::{build, owned};

/// Rabbits that want for nothing, and so breed at once and die only of age.
const WARREN: &str = "terrain = { width = 20, depth = 20, island = false, classes.water = 0 }
    [species.rabbit]
    count = 60
    body = { upkeep = 0, thirst_seconds = 1e9, lifespan = [1000, 2000], maturity = 100 }
    breeding = { paid = false, gestation = 40, litter = [2, 2], pause = [500, 500], urge_seconds = 1 }
    founders = { age = [0.2, 0.2], hunger = [0, 0], thirst = [0, 0], urge = [1, 1] }";

fn run(world: &mut World, host: &impl Host, seconds: u32) {
    (0..10 * seconds).for_each(|_| world.advance(host).unwrap());
}

fn warren(seconds: u32) -> (World, impl Host + use<>) {
    let (mut world, host) = build(&Scenario::parse(WARREN, &[]).unwrap());
    run(&mut world, &host, seconds);
    (world, host)
}

/// `change` is to a setting of the rabbits.
fn fork(world: &World, change: &str) -> World {
    let fork =
        ecotone_world::internal::branch(world, &[format!("species.rabbit.{change}")], Backend::Cpu).unwrap();
    ecotone_world::internal::restore(
        fork.scenario(),
        Backend::Cpu,
        ecotone_world::internal::save(&fork).unwrap(),
    )
    .unwrap()
}

fn founders(world: &World) -> impl Iterator<Item = AnimalDetails> {
    (1..=60).map(|id| world.inspect().animal(AgentId(id)).unwrap().unwrap())
}

fn count(world: &World, flags: Flags) -> usize {
    world.specimens(0).filter(|one| one.flags.has(flags)).count()
}

#[test]
fn a_lifespan_keeps_its_place_in_the_range() {
    let (world, host) = warren(1);
    let lifespans =
        |world: &World| founders(world).map(|one| one.lifespan_seconds.unwrap()).collect::<Vec<_>>();
    let halved = lifespans(&fork(&world, "body.lifespan=[500,1000]"));
    let plain = lifespans(&fork(&world, "genes.growth.effect=0"));
    for (number, (founder, before)) in founders(&world).zip(lifespans(&world)).enumerate() {
        assert!((halved[number] - before / 2.0).abs() < 0.01, "{before} became {}", halved[number]);
        let growth = founder.specimen.traits()[5];
        assert!((plain[number] - before * growth).abs() < 0.01, "{before} became {}", plain[number]);
    }

    let mut brief = fork(&world, "body.lifespan=[100,100]");
    run(&mut brief, &host, 1);
    assert_eq!(brief.dead(0, Cause::Age), 60);
}

#[test]
fn the_young_grow_up_by_the_new_maturity() {
    let (world, host) = warren(60);
    let young = count(&world, Flags::JUVENILE);
    assert!(young > 20);
    for (maturity, expected) in [(1, 0), (50, young)] {
        let mut fork = fork(&world, &format!("body.maturity={maturity}"));
        run(&mut fork, &host, 2);
        let born_before = fork.specimens(0).filter(|one| one.age_seconds >= 2.0);
        assert_eq!(born_before.filter(|one| one.flags.has(Flags::JUVENILE)).count(), expected);
    }
}

#[test]
fn a_pregnancy_takes_the_new_gestation_and_litter() {
    let world = warren(20).0;
    let pregnancies = |world: &World| founders(world).filter_map(|one| one.pregnancy).collect::<Vec<_>>();
    let before = pregnancies(&world);
    assert!(before.len() > 10);
    for (before, after) in before.iter().zip(pregnancies(&fork(&world, "breeding.gestation=400"))) {
        assert!((after.2 - 10.0 * before.2).abs() < 0.01, "{before:?} became {after:?}");
    }
    let mut litters: Vec<_> =
        pregnancies(&fork(&world, "breeding.litter=[5,6]")).iter().map(|one| one.1).collect();
    litters.sort_unstable();
    litters.dedup();
    assert_eq!(litters, [5, 6]);
}

#[test]
fn mothers_end_their_pause_by_the_new_setting() {
    let (world, host) = warren(100);
    let pregnant_later = |change| {
        let mut fork = fork(&world, change);
        run(&mut fork, &host, 25);
        count(&fork, Flags::PREGNANT)
    };
    assert!(pregnant_later("breeding.pause=[500,500]") < 3);
    assert!(pregnant_later("breeding.pause=[5,5]") > 10);
}

#[test]
fn genes_come_within_new_bounds_and_water_is_forgotten() {
    let world = warren(1).0;
    let speeds = |world: &World| founders(world).map(|one| one.specimen.traits()[0]).collect::<Vec<_>>();
    let expected: Vec<_> = speeds(&world).iter().map(|speed| speed.max(1.0)).collect();
    assert_eq!(speeds(&fork(&world, "genes.speed.bounds=[1,2]")), expected);
    assert_ne!(speeds(&world), expected);

    let text = "terrain.drawing = '~...'\nspecies.rabbit = { count = 1, grazes = ['grass'] }";
    let world = build(&Scenario::parse(text, &[]).unwrap()).0;
    for remembers in [true, false] {
        let mut fork = fork(&world, &format!("senses.remembers_water={remembers}"));
        let sensed = fork.consult(|knows_water: &mut bool, question| {
            *knows_water = question.percept.body.last_drink.is_some();
            None
        });
        assert_eq!(sensed.unwrap(), [remembers]);
    }
}

#[test]
fn boids_take_the_new_effect_of_their_genes() {
    let scenario = Scenario::load("murmuration", &[]).unwrap().grown_to(300).unwrap();
    let world = build(&scenario).0;
    let change = owned(&["species.starling.genes.speed.effect=0", "species.starling.genes.vision.effect=0"]);
    let fresh = World::new(&scenario.varied(&change).unwrap(), Backend::Cpu).unwrap();
    let sight = |world: &World| founders(world).map(|one| one.status.vision).collect::<Vec<_>>();
    assert_eq!(
        sight(&ecotone_world::internal::branch(&world, &change, Backend::Cpu).unwrap()),
        sight(&fresh)
    );
    assert_ne!(sight(&world), sight(&fresh));
}
