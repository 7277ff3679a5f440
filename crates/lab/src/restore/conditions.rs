//! What a run's history rests on besides its scenario, and what a resume or a fork therefore needs too.

use ecotone_contract::WorldInfo;
use ecotone_recording::{Deadline, OutsideMind, Recording, Timeouts};

use crate::outside_minds::OutsideMinds;

pub(super) struct RunConditions {
    /// The minds that clients brought in place of the scenario's.
    pub outside_minds: Vec<OutsideMind>,
    /// The timeouts that were stated for the run.
    pub timeouts: Timeouts,
}

impl RunConditions {
    /// For a fork at `tick` that is to go on to `last_tick`.
    pub fn for_fork(recording: &Recording, world: WorldInfo, tick: u64, last_tick: Option<u64>) -> Self {
        if recording.last_tick().is_ok_and(|end| end == tick) {
            return Self::at_end(recording, &OutsideMinds::read(recording, world, 0, tick));
        }
        let minds = OutsideMinds::read(recording, world, tick, last_tick.unwrap_or(u64::MAX));
        Self { outside_minds: minds.since(tick), timeouts: timeouts(recording, &minds) }
    }

    /// As the run ended. `minds` has been shown the whole log.
    pub fn at_end(recording: &Recording, minds: &OutsideMinds) -> Self {
        Self {
            outside_minds: minds.at_end(&recording.manifest().outside_minds),
            timeouts: timeouts(recording, minds),
        }
    }
}

/// Ecotone 0.1 noted `--deadline none` only in its log.
fn timeouts(recording: &Recording, minds: &OutsideMinds) -> Timeouts {
    let mut timeouts = recording.manifest().plan.timeouts;
    if minds.had_no_deadline {
        timeouts.deadline.get_or_insert(Deadline::None);
    }
    timeouts
}
