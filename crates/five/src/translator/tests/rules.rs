//! What is answered when.

use serde_json::json;

use super::{Harness, fake_world::FORBIDDEN_X};
use crate::translator::{agent::MAX_WAITING, outbox::MAX_ERRORS_IN_A_ROW};

const NAME: &str = "scout@localhost";
const SCOUT: &str = "scout@localhost/first";
const RESTARTED: &str = "scout@localhost/second";

fn with_a_tractor() -> Harness {
    let mut harness = Harness::connected();
    harness.create(SCOUT);
    assert_eq!(harness.answers(), "3.5");
    harness
}

#[test]
fn without_an_avatar_only_a_move_gets_a_position() {
    let mut harness = Harness::connected();
    harness.send(SCOUT, "create", json!(["scout", "Zeppelin", "Gate", true]));
    harness.send(SCOUT, "image", json!(["0", "0"]));
    harness.move_to(SCOUT, 7.0);
    assert_eq!(harness.answers(), "!create !image !moveTo 0");
}

#[test]
fn a_move_that_is_ended_by_a_move_or_a_create_gets_no_answer() {
    let mut harness = with_a_tractor();
    harness.move_to(SCOUT, 7.0);
    harness.move_to(SCOUT, 8.0);
    assert_eq!(harness.answers(), "8");
    harness.move_to(SCOUT, 9.0);
    harness.create(SCOUT);
    assert_eq!(harness.answers(), "8");
}

#[test]
fn a_failed_move_neither_ends_nor_overtakes_the_one_under_way() {
    let mut harness = with_a_tractor();
    harness.move_to(SCOUT, 7.0);
    harness.move_to(SCOUT, 1e30);
    harness.move_to(SCOUT, FORBIDDEN_X);
    assert_eq!(harness.answers(), "!moveTo !moveTo 7 7 7");
}

#[test]
fn a_restarted_agent_gets_its_avatar_with_new_cameras_and_no_old_position() {
    let mut harness = with_a_tractor();
    let lower = |harness: &mut Harness, from| harness.send(from, "cameraMove", json!(["0", "1", "-1"]));
    lower(&mut harness, SCOUT);
    harness.send(SCOUT, "image", json!(["0", "2"]));
    harness.move_to(SCOUT, 7.0);
    harness.carry_all();
    harness.world.finish_moves();
    harness.carry_all();

    harness.create(RESTARTED);
    lower(&mut harness, RESTARTED);
    harness.carry_all();

    assert_eq!(harness.translator.take_outgoing().unwrap().to, RESTARTED);
    harness.create(RESTARTED);
    assert_eq!(harness.answers(), "7");
    let avatar = &harness.world.avatars[NAME];
    assert_eq!((avatar.camera_height(), avatar.period_seconds), (-1.0, None));
}

#[test]
fn an_artifact_is_silent_and_excludes_an_avatar() {
    let mut harness = Harness::connected();
    for kind in ["Barometer", "THArtifact"] {
        harness.send(SCOUT, "createArtifact", json!(["probe", kind, { "x": 2, "y": 5, "z": 9 }]));
    }
    harness.send(SCOUT, "displayData", json!(["19.40°C", "55.0%"]));
    assert_eq!(harness.answers(), "");
    let state = &harness.world.avatars[NAME].state;
    assert_eq!((state.r#type.as_str(), state.text.as_str()), ("THArtifact", "19.40°C 55.0%"));
    harness.create(SCOUT);
    harness.move_to(SCOUT, 7.0);
    assert_eq!(harness.answers(), "!create !moveTo 2");
}

#[test]
fn a_new_world_gets_the_avatar_as_it_was() {
    let mut harness = with_a_tractor();
    harness.send(SCOUT, "color", json!([{ "r": 1, "g": 0, "b": 0 }]));
    harness.send(SCOUT, "cameraMove", json!([0, 1, 2]));
    harness.send(SCOUT, "image", json!([0, 5]));
    harness.move_to(SCOUT, 7.0);
    harness.carry_all();
    let before = harness.world.avatars[NAME].state.clone();

    harness.disconnect();
    harness.world.avatars.clear();
    harness.connect();
    harness.carry_all();

    let avatar = &harness.world.avatars[NAME];
    assert_eq!((&avatar.state, avatar.period_seconds), (&before, Some(5.0)));
    assert_eq!(harness.answers(), "7");
}

#[test]
fn a_position_that_bounces_after_an_outage_is_sent_until_it_stays() {
    let mut harness = with_a_tractor();
    harness.move_to(SCOUT, 7.0);
    harness.translator.on_xmpp_lost(None);
    for _ in 0..3 {
        assert_eq!(harness.answers(), "7");
        harness.translator.on_bounce(SCOUT);
        assert_eq!(harness.answers(), "");
        harness.translator.on_second();
    }
    assert_eq!(harness.answers(), "7");
    for _ in 0..3 {
        harness.translator.on_second();
    }
    assert_eq!(harness.answers(), "");
}

#[test]
fn a_flood_loses_errors_and_periodic_pictures_but_no_position() {
    let mut harness = with_a_tractor();
    harness.disconnect();
    for _ in 0..3 * MAX_WAITING {
        harness.move_to(SCOUT, FORBIDDEN_X);
    }
    harness.connect();
    for _ in 0..100 {
        harness.world.photograph(NAME, 0);
    }

    let answers = harness.answers();

    let counts = ["3.5", "!moveTo", "picture"].map(|word| answers.matches(word).count());
    assert_eq!(counts, [3 * MAX_WAITING, MAX_ERRORS_IN_A_ROW as usize, 4]);
    assert_eq!(harness.translator.counts.dropped_pictures, 96);
}

#[test]
fn agents_take_turns_to_be_answered() {
    let mut harness = Harness::connected();
    for _ in 0..50 {
        harness.translator.on_message("noisy@localhost/1", "?");
    }
    harness.create(SCOUT);
    harness.carry_all();
    assert_eq!(
        [(); 2].map(|()| harness.translator.take_outgoing().unwrap().to),
        ["noisy@localhost/1", SCOUT]
    );
}
