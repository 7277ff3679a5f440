//! A recording in each format that there has been. These files never change: a later Ecotone must still open them.
//!
//! That of format 1 was served to two agent processes. One left and one was killed, an operator changed the wind, and
//! the run was stopped and resumed, so its log has every kind of entry.

use std::{collections::HashSet, mem::discriminant};

use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::Recording;
use ecotone_world::RULES_VERSION;

use crate::{
    forged::fork_and_run,
    runs::{age, copy_of, sample},
};

#[test]
fn format_1_has_every_kind_of_entry() {
    let (recording, mut kinds) = (Recording::open(&sample(1)).unwrap(), HashSet::new());
    let mut log = recording.log(0).unwrap();
    while let Some(page) = log.next_page().unwrap() {
        kinds.extend(page.entries.iter().map(discriminant));
    }
    assert_eq!((kinds.len(), log.tick()), (14, 110));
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
