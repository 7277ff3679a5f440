//! A recording in each format that there has been. These files never change: a later Ecotone must still open them.
//!
//! That of format 1 was served to two agent processes. One left and one was killed, an operator changed the wind, and
//! the run was stopped and resumed, so its log has every kind of entry but one. That is in `format-1-avatars`, where a
//! map has a model and pictures, avatars take every kind of order, and a checkpoint finds one on its way.

use std::{collections::HashSet, mem::discriminant, path::PathBuf};

use ecotone_contract::{AgentId, Vector};
use ecotone_lab::internal::RestoredWorld;
use ecotone_proto::v1;
use ecotone_recording::{Recording, internal::Entry};
use ecotone_world::RULES_VERSION;
use prost::Message;

use crate::{
    forged::fork_and_run,
    runs::{age, copy_of, sample},
};

fn with_avatars() -> PathBuf {
    sample(1).with_file_name("format-1-avatars")
}

#[test]
fn format_1_has_every_kind_of_entry_and_of_order() {
    let mut kinds = HashSet::new();
    let mut orders = HashSet::new();
    for (folder, ticks) in [(sample(1), 110), (with_avatars(), 60)] {
        let recording = Recording::open(&folder).unwrap();
        let mut log = recording.log(0).unwrap();
        while let Some(page) = log.next_page().unwrap() {
            for entry in &page.entries {
                kinds.insert(discriminant(entry));
                if let Entry::Order(_, order) = entry {
                    orders.insert(discriminant(order));
                }
            }
        }
        assert_eq!(log.tick(), ticks);
    }
    assert_eq!((kinds.len(), orders.len()), (15, 7));
}

#[test]
fn the_avatars_of_format_1_replay_and_go_on_from_a_checkpoint() {
    if RULES_VERSION == 1 {
        assert_eq!(
            ecotone_lab::replay(&with_avatars(), |_, _| ()).unwrap().state_hash.to_string(),
            "a30804300168c74a"
        );
    }
    let mut world =
        RestoredWorld::fork(&Recording::open(&with_avatars()).unwrap(), 30, &[], None).unwrap().world;
    assert_eq!(&*world.avatars().get("sign").unwrap().text, "19.40°C");
    for _ in 0..100 {
        world.step().unwrap();
    }
    assert_eq!(world.avatars().get("scout").unwrap().position, Vector::new(0.0, 0.0, 20.0));
}

#[test]
fn format_1_replays_for_as_long_as_the_rules_are_its_own() {
    let replayed = ecotone_lab::replay(&sample(1), |_, _| ()).map(|replayed| replayed.state_hash.to_string());
    match RULES_VERSION {
        1 => assert_eq!(replayed.unwrap(), "6c278ad3a2faa4f6"),
        _ => assert!(replayed.unwrap_err().to_string().contains("rules version 1")),
    }
}

#[test]
fn under_other_rules_format_1_is_still_read_told_and_forked_but_not_simulated() {
    let folder = copy_of(&sample(1));
    age(folder.path());
    let recording = Recording::open(folder.path()).unwrap();
    assert!(ecotone_lab::report(folder.path()).unwrap().contains("sample"));
    let deaths = ecotone_lab::deaths(&recording, &v1::ListDeathsRequest::default()).unwrap().deaths;
    let death = deaths.iter().find(|death| death.cause == "eaten").unwrap();

    let life = ecotone_lab::life(&recording, AgentId(death.agent)).unwrap();
    assert_eq!(life.death.as_ref().map(|told| (told.tick, told.killer)), Some((death.tick, death.killer)));
    let killer = ecotone_lab::life(&recording, AgentId(death.killer)).unwrap();
    assert!(killer.meals.iter().any(|meal| meal.prey == death.agent));
    let decision = ecotone_lab::decision(&recording, AgentId(death.killer), death.tick - 1).unwrap();
    assert!(
        decision.text.contains("hunt") && decision.text.contains("rules version 991"),
        "{}",
        decision.text
    );

    assert!(fork_and_run(&recording, 60) && !fork_and_run(&recording, 61));
    let refusal = ecotone_lab::replay(folder.path(), |_, _| ()).unwrap_err();
    assert!(refusal.is_bad_input() && refusal.to_string().contains("rules version 991"), "{refusal}");
}

#[test]
fn a_released_life_file_holds_the_turns_that_its_recording_gives_today() {
    let folder = sample(1).with_file_name("0.1.0");
    let released = v1::LifeFile::decode(&std::fs::read(folder.join("fox.life")).unwrap()[..]).unwrap();
    let recording = Recording::open(&folder.join("agentspeak")).unwrap();
    assert!(released.turns.len() > 5);
    assert_eq!(ecotone_lab::life_file(&recording, AgentId(11)).unwrap().turns, released.turns);
}

/// A sweep names its scenario by this text. So a new setting must be left out of it unless it is given, or else released
/// sweeps could not be continued.
#[test]
fn a_released_sweeps_scenario_is_still_written_as_it_was() {
    let path = sample(1).with_file_name("sweep-1/scenarios/672cf8918b5e75cb/scenario.toml");
    let scenario = ecotone_world::Scenario::load(path.to_str().unwrap(), &[]).unwrap();
    assert_eq!(scenario.resolved().unwrap(), std::fs::read_to_string(path).unwrap());
}
