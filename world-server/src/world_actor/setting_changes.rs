//! An operator's changes to the settings. They take effect between two ticks, so that every mind decides and acts under
//! the same settings. A change that comes in the middle of a tick is checked and answered at once, since the caller may
//! be a mind that the tick is waiting for.

use ecotone_proto::v1;
use ecotone_world::{Scenario, WorldError};
use tonic::{Code, Status};

use crate::agents::AgentCoordinator;

const MAX_WAITING: usize = 64;

/// The changes that wait for the end of the tick.
#[derive(Default)]
pub(super) struct SettingChanges {
    waiting: Vec<Vec<String>>,
    /// The scenario as it will be after the waiting changes.
    next_scenario: Option<Scenario>,
}

impl SettingChanges {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Applies or queues the changes, and returns the moment after which they hold.
    pub fn submit(
        &mut self,
        changes: Vec<String>,
        agents: &mut AgentCoordinator,
        is_mid_tick: bool,
    ) -> Result<v1::Moment, Status> {
        if !is_mid_tick {
            agents.set(&changes).map_err(refusal)?;
            return Ok(agents.moment());
        }
        if self.waiting.len() == MAX_WAITING {
            return Err(Status::resource_exhausted(format!("{MAX_WAITING} changes are waiting already")));
        }
        let before = self.next_scenario.as_ref().unwrap_or(agents.world.scenario());
        self.next_scenario = Some(agents.world.check_set(before, &changes).map_err(refusal)?);
        self.waiting.push(changes);
        Ok(agents.run.moment(agents.world.tick() + 1))
    }

    /// Applies the changes that have waited for the end of the tick.
    pub fn apply(&mut self, agents: &mut AgentCoordinator) -> Result<(), WorldError> {
        self.next_scenario = None;
        for changes in self.waiting.drain(..) {
            agents.set(&changes)?;
        }
        Ok(())
    }
}

fn refusal(error: WorldError) -> Status {
    Status::new(if error.is_bad_input() { Code::InvalidArgument } else { Code::Aborted }, error.to_string())
}
