//! An operator's changes to the settings. They are made between two ticks, so that every mind decides and acts under
//! the same settings. In the middle of a tick they are checked and answered at once, since the caller may be a mind that
//! the tick is waiting for.

use ecotone_proto::v1;
use ecotone_world::{Scenario, WorldError};
use tonic::{Code, Status};

use crate::session::Session;

const MAX_WAITING: usize = 64;

#[derive(Default)]
pub(super) struct Sets {
    waiting: Vec<Vec<String>>,
    /// What those will make of the scenario.
    coming: Option<Scenario>,
}

impl Sets {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Returns the moment after which the changes hold.
    pub fn take(
        &mut self,
        changes: Vec<String>,
        session: &mut Session,
        is_mid_tick: bool,
    ) -> Result<v1::Moment, Status> {
        if !is_mid_tick {
            session.set(&changes).map_err(refusal)?;
            return Ok(session.moment());
        }
        if self.waiting.len() == MAX_WAITING {
            return Err(Status::resource_exhausted(format!("{MAX_WAITING} changes are waiting already")));
        }
        let before = self.coming.as_ref().unwrap_or(session.world.scenario());
        self.coming = Some(session.world.check_set(before, &changes).map_err(refusal)?);
        self.waiting.push(changes);
        Ok(session.run.moment(session.world.tick() + 1))
    }

    /// Makes those that have waited for the end of the tick.
    pub fn apply(&mut self, session: &mut Session) -> Result<(), WorldError> {
        self.coming = None;
        self.waiting.drain(..).try_for_each(|changes| session.set(&changes))
    }
}

fn refusal(error: WorldError) -> Status {
    Status::new(if error.is_bad_input() { Code::InvalidArgument } else { Code::Aborted }, error.to_string())
}
