//! Each action, and each way in which it can end.

use ecotone_contract::{Action, ActionKind::*, AgentId, Flags, Status::*, Vector};
use ecotone_world::Cause;

use crate::support::{TestWorld, tile};

const EAST: Vector = Vector::new(1.0, 0.0, 0.0);

#[test]
fn a_walker_keeps_its_speed_and_stops_short_of_water() {
    let mut stage = TestWorld::new("r.....~.", &[]);
    stage.order(1, Action::at(Walk, EAST)).run(2.0);
    assert!((stage.place(1).x - 3.5).abs() < 0.01);
    assert_eq!(stage.run(3.0).outcomes(1), [Blocked]);
    assert!((5.5..6.0).contains(&stage.place(1).x));
}

#[test]
fn a_route_goes_round_trees() {
    let mut stage = TestWorld::new("..... .TTT. .TrT. ...T.", &[]);
    assert_eq!(stage.order(1, Action::at(GoTo, tile(4, 1))).run(5.0).outcomes(1), []);
    assert_eq!(stage.run(5.0).outcomes(1), [Done]);
    assert_eq!(stage.place(1), tile(4, 1));
}

#[test]
fn a_refusal_comes_at_once_and_leaves_the_action_under_way() {
    let refusals = [
        (Action::at(GoTo, tile(9, 0)), Unreachable),
        (Action::at(GoTo, tile(8, 0)), Unreachable),
        (Action::at(GoTo, Vector::new(-1e30, 0.0, 1e30)), Unreachable),
        (Action::at(GoTo, Vector::new(f32::NAN, 0.0, 0.0)), Invalid),
        (Action::at(Walk, Vector::ZERO), Invalid),
        (Action::at(ecotone_contract::ActionKind::Unknown, Vector::ZERO), Invalid),
        (Action::at(Fly, tile(1, 0)), Illegal),
        (Action::on(Hunt, AgentId(1)), Illegal),
        (Action::on(Court, AgentId(1)), Illegal),
        (Action::on(Court, AgentId(99)), Gone),
        (Action::at(Graze, tile(2, 0)), Gone),
        (Action::at(Hide, tile(2, 0)), Gone),
        (Action::at(Drink, tile(2, 0)), NoWater),
    ];
    let mut stage = TestWorld::new("r.......~.", &[]);
    stage.order(1, Action::at(GoTo, tile(7, 0))).run(0.1);
    for (action, status) in refusals {
        assert_eq!(stage.order(1, action).run(0.2).outcomes(1), [status], "{action:?}");
    }
    assert_eq!(stage.run(3.0).outcomes(1), [Done]);
}

#[test]
fn a_new_action_replaces_the_old() {
    let mut stage = TestWorld::new("r.......", &[]);
    stage.order(1, Action::at(GoTo, tile(7, 0))).run(1.0).order(1, Action::REST).run(9.0);
    assert_eq!(stage.outcomes(1), [Replaced]);
    assert!((stage.place(1).x - 2.0).abs() < 0.05);
}

#[test]
fn of_two_that_reach_a_plant_together_one_eats_it_and_the_seed_says_which() {
    let winner = |seed| {
        let mut stage = TestWorld::new("r.p.r", &[&format!("seed={seed}")]);
        stage.order(1, Action::at(Graze, tile(2, 0))).order(2, Action::at(Graze, tile(2, 0))).run(4.0);
        let winner = if stage.outcomes(1) == [Done] { 1 } else { 2 };
        assert_eq!(stage.world.census().plants, 0);
        assert!((stage.told(3 - winner).needs[0] - stage.told(winner).needs[0] - 0.25).abs() < 1e-3);
        winner
    };
    let winners: Vec<_> = (0..12).map(winner).collect();
    assert!(winners.contains(&1) && winners.contains(&2));
}

#[test]
fn an_animal_sees_only_the_water_and_plants_that_it_can_get_to() {
    let stage = TestWorld::new("p~r.p.....Tp.............", &[]);
    let seen = stage.told(1).surroundings;
    assert_eq!((seen.plants, seen.water), (vec![tile(4, 0)], Some(tile(2, 0))));
}

#[test]
fn drinking_goes_on_until_thirst_is_gone() {
    let mut stage = TestWorld::new("r..~", &[]);
    assert_eq!(stage.order(1, Action::at(Drink, tile(2, 0))).run(3.8).outcomes(1), [Done]);
    assert_eq!(stage.told(1).needs[1], 0.0);
}

#[test]
fn a_burrow_hides_as_many_as_it_has_places() {
    let mut stage = TestWorld::new("ro.r .f..", &["terrain.burrow_places=1"]);
    stage.order(1, Action::at(Hide, tile(1, 1))).order(2, Action::at(Hide, tile(1, 1))).run(3.0);
    assert_eq!((stage.outcomes(1), stage.outcomes(2)), (vec![], vec![Full]));
    assert!(stage.animal(1).flags.has(Flags::HIDDEN));
    assert_eq!(stage.told(3).surroundings.animals.iter().map(|seen| seen.id.0).collect::<Vec<_>>(), [2]);
    assert_eq!(stage.order(3, Action::on(Hunt, AgentId(1))).run(0.2).outcomes(3), [Gone]);
}

#[test]
fn a_blocked_escape_swerves() {
    let mut stage = TestWorld::new("..~ ..~ ..~ ..~ .r~ ..~ ..~ ..~ ..~", &[]);
    stage.order(1, Action::at(Flee, tile(0, 4))).run(2.0);
    assert!(stage.place(1).ground_distance(tile(0, 4)) > 2.5);
}

#[test]
fn a_kill_feeds_the_hunter_and_keeps_it_busy() {
    let mut stage = TestWorld::new("f..r", &[]);
    stage.order(1, Action::REST).order(2, Action::on(Hunt, AgentId(1))).run(2.0);
    let [death] = &stage.deaths[..] else { panic!("{:?}", stage.deaths) };
    assert_eq!(
        (death.cause, death.killer, death.outcomes[0].status),
        (Cause::Eaten, Some((AgentId(2), 1)), Died)
    );
    assert!((stage.told(2).needs[0] - (0.3 - 0.9 * 170.0 / 800.0)).abs() < 0.01);
    assert_eq!(stage.order(2, Action::REST).run(15.0).outcomes(2), [Busy, Done]);
}

#[test]
fn two_hunters_cannot_eat_the_same_prey() {
    let mut stage = TestWorld::new("f.r.f", &[]);
    stage.order(2, Action::on(Hunt, AgentId(1))).order(3, Action::on(Hunt, AgentId(1))).run(20.0);
    let outcomes = [stage.outcomes(2), stage.outcomes(3)].concat();
    assert!(outcomes == [Done, Gone] || outcomes == [Gone, Done]);
    assert_eq!(stage.deaths.len(), 1);
}

#[test]
fn a_miss_winds_the_hunter_for_its_pause() {
    let mut stage = TestWorld::new("f.r", &["species.fox.prey.rabbit.adult=1e-9"]);
    let hunt = Action::on(Hunt, AgentId(1));
    assert_eq!(stage.order(2, hunt).run(8.0).order(2, hunt).run(4.0).outcomes(2), [Missed, Exhausted]);
    assert_eq!(stage.order(2, hunt).run(1.0).outcomes(2), [Missed]);
}

#[test]
fn a_chase_ends_with_the_hunters_stamina() {
    let mut stage = TestWorld::new(&format!("f..r{}", ".".repeat(30)), &["species.fox.hunting.sprint=1.05"]);
    stage.order(1, Action::at(Walk, EAST)).order(2, Action::on(Hunt, AgentId(1)));
    assert_eq!(stage.run(4.8).outcomes(2), []);
    assert_eq!(stage.run(1.0).outcomes(2), [Exhausted]);
}

#[test]
fn a_hunter_notices_prey_only_nearby_and_is_seen_from_further() {
    let mut stage = TestWorld::new("f.....r", &[]);
    assert_eq!(stage.told(2).surroundings.animals, []);
    assert!(stage.told(1).surroundings.animals[0].threat);
    assert_eq!(stage.order(2, Action::on(Hunt, AgentId(1))).run(0.2).outcomes(2), [Gone]);
    let mut kin = TestWorld::new("f.f", &[]);
    assert_eq!(kin.order(1, Action::on(Hunt, AgentId(2))).run(0.2).outcomes(1), [Illegal]);
}

fn field(middle_row: &str) -> String {
    let margin = format!("{} ", ".".repeat(middle_row.len())).repeat(20);
    format!("{margin}{middle_row} {margin}")
}

#[test]
fn a_bird_flies_over_water_and_lands() {
    let mut stage = TestWorld::new(&field(&format!("b{}..", "~".repeat(50))), &[]);
    stage.order(1, Action::at(GoTo, tile(52, 20))).run(4.0);
    assert!(stage.animal(1).flags.has(Flags::AIRBORNE));
    assert_eq!(stage.run(16.0).outcomes(1), [Done]);
    assert!(!stage.animal(1).flags.has(Flags::AIRBORNE) && stage.place(1) == tile(52, 20));
}

#[test]
fn a_bird_tires_lands_by_itself_and_recovers() {
    let mut stage = TestWorld::new(&field(&format!("b{}", ".".repeat(40))), &[]);
    assert_eq!(stage.order(1, Action::at(Fly, tile(20, 20))).run(78.0).outcomes(1), []);
    assert_eq!(stage.run(22.0).outcomes(1), [Exhausted]);
    assert!(!stage.animal(1).flags.has(Flags::AIRBORNE));
    assert_eq!(stage.told(1).needs[3], 0.0);
}

#[test]
fn a_bird_in_the_air_is_safe_from_a_fox_but_not_from_a_hawk() {
    let mut stage = TestWorld::new(&field(&format!("fb.h{}", ".".repeat(40))), &[]);
    stage.order(2, Action::at(Fly, tile(30, 20))).run(0.2);
    stage.order(1, Action::on(Hunt, AgentId(2))).order(3, Action::on(Hunt, AgentId(2))).run(25.0);
    assert_eq!((stage.outcomes(1), stage.outcomes(3)), (vec![Gone], vec![Done]));
    assert_eq!(stage.deaths[0].killer, Some((AgentId(3), 3)));
}

#[test]
fn a_hawk_takes_young_rabbits_only() {
    for (age, outcome) in [("0.01", Done), ("0.2", Gone)] {
        let mut stage = TestWorld::new("h....r", &[&format!("species.rabbit.founders.age=[{age},{age}]")]);
        assert_eq!(stage.order(2, Action::on(Hunt, AgentId(1))).run(20.0).outcomes(2), [outcome]);
    }
}
