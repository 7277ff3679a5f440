//! From courtship to death.

use ecotone_contract::{Action, ActionKind::*, AgentId, Flags, Status::*};
use ecotone_world::Cause;

use crate::support::{TestWorld, tile};

/// Rabbits that are ready, with reserves deep enough for any litter.
fn lovers(drawing: &str, changes: &[&str]) -> TestWorld {
    let ready = [
        "species.rabbit.founders.urge=[1,1]",
        "species.rabbit.body.reserve=2000",
        "species.rabbit.body.thirst_seconds=1e6",
        "species.rabbit.breeding.acceptance=1",
    ];
    let mut stage = TestWorld::new(drawing, &[&ready, changes].concat());
    stage.run(1.0);
    stage
}

fn court(agent: u64) -> Action {
    Action::on(Court, AgentId(agent))
}

#[test]
fn a_female_scents_a_mate_beyond_her_sight_and_bears_his_young() {
    let mut stage = lovers("r..............r", &[]);
    assert!(stage.told(1).surroundings.animals[0].mate);
    assert_eq!(stage.told(2).surroundings.animals, []);
    assert_eq!(stage.order(1, court(2)).run(12.0).outcomes(1), [Done]);
    assert!(stage.animal(1).flags.has(Flags::PREGNANT));
    assert_eq!(stage.order(2, court(1)).run(40.0).outcomes(2), [NotReady]);
    assert_eq!((stage.told(1).needs[2], stage.world.born(0)), (0.0, 0));

    assert_eq!(stage.run(10.0).world.born(0), 4);
    assert!(stage.animal(3).flags.has(Flags::JUVENILE) && stage.place(3) == stage.place(1));
    assert!(!stage.animal(1).flags.has(Flags::PREGNANT));
}

#[test]
fn a_mother_bears_only_as_many_as_she_can_pay_for() {
    for (paid, litter, gifted) in [(true, 2, 0), (false, 4, 400_000)] {
        let mut stage = lovers(
            "rr",
            &["species.rabbit.body.reserve=700", &format!("species.rabbit.breeding.paid={paid}")],
        );
        stage.order(1, court(2)).run(55.0);
        assert_eq!((stage.world.born(0), stage.world.ledger().gifted), (litter, gifted));
    }
}

#[test]
fn a_refused_male_can_try_again_after_a_pause() {
    let mut stage = lovers("rr", &["species.rabbit.breeding.acceptance=0"]);
    stage.order(2, court(1)).run(5.0).order(2, court(1)).run(12.0).order(2, court(1)).run(1.0);
    assert_eq!(stage.outcomes(2), [Refused, NotReady, Refused]);
}

#[test]
fn desirability_raises_acceptance() {
    let conceptions = |desirability: f32| {
        let bounds = format!("species.rabbit.genes.desirability.bounds=[{desirability},{desirability}]");
        let mut stage = lovers(&"rr".repeat(100), &["species.rabbit.breeding.acceptance=0.5", &bounds]);
        (1..200).step_by(2).for_each(|female| _ = stage.order(female, court(female + 1)));
        stage.run(1.0).world.specimens(0).filter(|one| one.flags.has(Flags::PREGNANT)).count()
    };
    assert!((12..38).contains(&conceptions(0.5)) && (62..88).contains(&conceptions(1.5)));
}

#[test]
fn only_one_female_conceives_in_a_territory() {
    for (territory, mothers) in [(10, 1), (5, 2)] {
        let mut stage = lovers("rr......rr", &[&format!("species.rabbit.breeding.territory={territory}")]);
        stage.order(1, court(2)).order(3, court(4)).run(2.0);
        assert_eq!(stage.world.specimens(0).filter(|one| one.flags.has(Flags::PREGNANT)).count(), mothers);
    }
}

#[test]
fn each_death_has_its_cause_at_its_time() {
    let cases: [(&[&str], _, _); 4] = [
        (&["species.rabbit.body.thirst_seconds=1000"], Cause::Hunger, 140.0),
        (&["species.rabbit.body.thirst_seconds=100"], Cause::Thirst, 70.0),
        (&["species.rabbit.body.lifespan=[100,100]"], Cause::Age, 80.0),
        (
            &["species.rabbit.body.lifespan=[100,100]", "species.rabbit.genes.growth.bounds=[2,2]"],
            Cause::Age,
            40.0,
        ),
    ];
    for (changes, cause, seconds) in cases {
        let mut stage = TestWorld::new("r", changes);
        assert_eq!(stage.run(seconds - 2.0).deaths, []);
        assert_eq!(stage.run(4.0).deaths[0].cause, cause);
    }
}

#[test]
fn a_bird_that_cannot_land_in_time_dies_of_exhaustion() {
    let sea = format!("{} ", "~".repeat(120)).repeat(20);
    let mut stage =
        TestWorld::new(&format!("{sea} b{} {sea}", "~".repeat(119)), &["species.bird.flight.endurance=20"]);
    assert_eq!(stage.order(1, Action::at(Fly, tile(119, 20))).run(22.0).deaths[0].cause, Cause::Exhaustion);
}

#[test]
fn speed_has_its_effect_and_its_cost() {
    let changes = ["species.rabbit.genes.speed.bounds=[1.5,1.5]", "species.rabbit.genes.speed.cost=0.4"];
    let mut stage = TestWorld::new(&format!("r{}", ".".repeat(30)), &changes);
    stage.order(1, Action::at(GoTo, tile(30, 0))).run(10.0);
    assert!((stage.place(1).x - 23.0).abs() < 0.2);
    assert_eq!(stage.world.ledger().burned, 15_000);
}

#[test]
fn plants_grow_back_to_their_cap_and_no_further() {
    let mut stage = TestWorld::new(
        &format!("{} ", ".".repeat(16)).repeat(16),
        &["plants.growth=0.01", "plants.cap=0.25", "terrain.moisture.influence=0"],
    );
    assert!((10..40).contains(&stage.run(10.0).world.census().plants));
    assert_eq!(stage.run(400.0).world.census().plants, 64);
}
