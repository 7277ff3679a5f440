//! What is answered when.

use serde_json::json;

use super::{Bench, toy_world::FORBIDDEN_X};
use crate::translator::{agent::MAX_WAITING, outbox::MAX_ERRORS_IN_A_ROW};

const NAME: &str = "scout@localhost";
const SCOUT: &str = "scout@localhost/first";
const RESTARTED: &str = "scout@localhost/second";

fn with_a_tractor() -> Bench {
    let mut bench = Bench::connected();
    bench.create(SCOUT);
    assert_eq!(bench.answers(), "3.5");
    bench
}

#[test]
fn without_an_avatar_only_a_move_gets_a_position() {
    let mut bench = Bench::connected();
    bench.send(SCOUT, "create", json!(["scout", "Zeppelin", "Gate", true]));
    bench.send(SCOUT, "image", json!(["0", "0"]));
    bench.move_to(SCOUT, 7.0);
    assert_eq!(bench.answers(), "!create !image !moveTo 0");
}

#[test]
fn a_move_that_is_ended_by_a_move_or_a_create_gets_no_answer() {
    let mut bench = with_a_tractor();
    bench.move_to(SCOUT, 7.0);
    bench.move_to(SCOUT, 8.0);
    assert_eq!(bench.answers(), "8");
    bench.move_to(SCOUT, 9.0);
    bench.create(SCOUT);
    assert_eq!(bench.answers(), "8");
}

#[test]
fn a_failed_move_neither_ends_nor_overtakes_the_one_under_way() {
    let mut bench = with_a_tractor();
    bench.move_to(SCOUT, 7.0);
    bench.move_to(SCOUT, 1e30);
    bench.move_to(SCOUT, FORBIDDEN_X);
    assert_eq!(bench.answers(), "!moveTo !moveTo 7 7 7");
}

#[test]
fn a_restarted_agent_gets_its_avatar_with_new_cameras_and_no_old_position() {
    let mut bench = with_a_tractor();
    let lower = |bench: &mut Bench, from| bench.send(from, "cameraMove", json!(["0", "1", "-1"]));
    lower(&mut bench, SCOUT);
    bench.send(SCOUT, "image", json!(["0", "2"]));
    bench.move_to(SCOUT, 7.0);
    bench.carry_all();
    bench.world.finish_moves();
    bench.carry_all();

    bench.create(RESTARTED);
    lower(&mut bench, RESTARTED);
    bench.carry_all();

    assert_eq!(bench.translator.take_letter().unwrap().to, RESTARTED);
    bench.create(RESTARTED);
    assert_eq!(bench.answers(), "7");
    let toy = &bench.world.avatars[NAME];
    assert_eq!((toy.camera_height(), toy.period_seconds), (-1.0, None));
}

#[test]
fn an_artifact_is_silent_and_excludes_an_avatar() {
    let mut bench = Bench::connected();
    for kind in ["Barometer", "THArtifact"] {
        bench.send(SCOUT, "createArtifact", json!(["probe", kind, { "x": 2, "y": 5, "z": 9 }]));
    }
    bench.send(SCOUT, "displayData", json!(["19.40°C", "55.0%"]));
    assert_eq!(bench.answers(), "");
    let state = &bench.world.avatars[NAME].state;
    assert_eq!((state.r#type.as_str(), state.text.as_str()), ("THArtifact", "19.40°C 55.0%"));
    bench.create(SCOUT);
    bench.move_to(SCOUT, 7.0);
    assert_eq!(bench.answers(), "!create !moveTo 2");
}

#[test]
fn a_new_world_gets_the_avatar_as_it_was() {
    let mut bench = with_a_tractor();
    bench.send(SCOUT, "color", json!([{ "r": 1, "g": 0, "b": 0 }]));
    bench.send(SCOUT, "cameraMove", json!([0, 1, 2]));
    bench.send(SCOUT, "image", json!([0, 5]));
    bench.move_to(SCOUT, 7.0);
    bench.carry_all();
    let before = bench.world.avatars[NAME].state.clone();

    bench.disconnect();
    bench.world.avatars.clear();
    bench.connect();
    bench.carry_all();

    let toy = &bench.world.avatars[NAME];
    assert_eq!((&toy.state, toy.period_seconds), (&before, Some(5.0)));
    assert_eq!(bench.answers(), "7");
}

#[test]
fn a_position_that_bounces_after_an_outage_is_sent_until_it_stays() {
    let mut bench = with_a_tractor();
    bench.move_to(SCOUT, 7.0);
    bench.translator.on_xmpp_lost(None);
    for _ in 0..3 {
        assert_eq!(bench.answers(), "7");
        bench.translator.on_bounce(SCOUT);
        assert_eq!(bench.answers(), "");
        bench.translator.on_second();
    }
    assert_eq!(bench.answers(), "7");
    (0..3).for_each(|_| bench.translator.on_second());
    assert_eq!(bench.answers(), "");
}

#[test]
fn a_flood_loses_errors_and_periodic_pictures_but_no_position() {
    let mut bench = with_a_tractor();
    bench.disconnect();
    (0..3 * MAX_WAITING).for_each(|_| bench.move_to(SCOUT, FORBIDDEN_X));
    bench.connect();
    (0..100).for_each(|_| bench.world.photograph(NAME, 0));

    let answers = bench.answers();

    let counts = ["3.5", "!moveTo", "picture"].map(|word| answers.matches(word).count());
    assert_eq!(counts, [3 * MAX_WAITING, MAX_ERRORS_IN_A_ROW as usize, 4]);
    assert_eq!(bench.translator.counts.dropped_pictures, 96);
}

#[test]
fn agents_take_turns_to_be_answered() {
    let mut bench = Bench::connected();
    (0..50).for_each(|_| bench.translator.on_message("noisy@localhost/1", "?"));
    bench.create(SCOUT);
    bench.carry_all();
    assert_eq!([(); 2].map(|()| bench.translator.take_letter().unwrap().to), ["noisy@localhost/1", SCOUT]);
}
