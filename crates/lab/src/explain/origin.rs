//! What came before a recording's first tick: the run that it was forked from, and the births of those alive then.

use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::{Origin, Recording};

use super::words::TimeFormat;
use crate::csv_table::CsvTable;

pub(super) fn fork(recording: &Recording) -> Option<v1::Fork> {
    let Origin { run, tick, changes, .. } = recording.manifest().forked_from.clone()?;
    Some(v1::Fork { run, tick, changes })
}

pub(super) fn fork_text(fork: &v1::Fork, time: TimeFormat) -> String {
    let changes = if fork.changes.is_empty() { "no change".into() } else { fork.changes.join(", ") };
    format!(
        "This run is a fork of {:?} at {}, with {changes}. Its clock goes on from that run's.",
        fork.run,
        time.at(fork.tick)
    )
}

/// An agent's mother and father. The table of births outlasts the segments that a recording drops, but that of a
/// fork starts at the fork.
pub(super) fn parents(recording: &Recording, agent: AgentId) -> Option<[u64; 2]> {
    let table = CsvTable { path: recording.folder().join("births.csv"), unfinished: true };
    let mut found = None;
    // A damaged table costs a life only its parents.
    _ = table.scan(["agent", "mother", "father"], |[child, mother, father]| {
        if child.integer()? == agent.0 {
            found = Some([mother.integer()?, father.integer()?]);
        }
        Ok(())
    });
    found
}
