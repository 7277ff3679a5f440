//! Builds the world that an operator wants in place of this one.

use std::sync::Arc;

use actix::Addr;
use ecotone_proto::v1;
use ecotone_world::Scenario;
use tokio::sync::Semaphore;
use tonic::Status;

use crate::{
    LiveWorld,
    keeper::{Event, Keeper, run_is_over},
};

/// Makes a world that is ready to be served, or says why it cannot.
pub(crate) type Builder = Arc<dyn Fn(&Scenario) -> Result<LiveWorld, String> + Send + Sync>;

pub(crate) struct Renewal {
    /// Of this run, as it began.
    scenario: Scenario,
    build: Builder,
    /// Its one permit is for building. It is closed once a world has been built.
    workshop: Semaphore,
}

pub(crate) fn replaced() -> Status {
    Status::unavailable("an operator has started a new world")
}

/// Never a file, whatever the name.
pub(super) fn built_in(name: &str) -> Result<Scenario, Status> {
    if !Scenario::built_in().any(|known| known == name) {
        let names = Scenario::built_in().collect::<Vec<_>>().join(", ");
        return Err(Status::invalid_argument(format!("that is not a built-in scenario ({names})")));
    }
    Scenario::load(name, &[]).map_err(|error| Status::internal(error.to_string()))
}

impl Renewal {
    pub fn new(scenario: Scenario, build: Builder) -> Self {
        Self { scenario, build, workshop: Semaphore::new(1) }
    }

    pub(super) fn is_done(&self) -> bool {
        self.workshop.is_closed()
    }

    /// Blocks while it builds, and returns the new run's id. This run is not touched unless that succeeds.
    pub(super) fn renew(&self, request: &v1::RenewRequest, keeper: &Addr<Keeper>) -> Result<String, Status> {
        let busy = |_| Status::resource_exhausted("another world is being built");
        let _permit = self.workshop.try_acquire().map_err(busy)?;
        let scenario =
            if request.scenario.is_empty() { self.scenario.clone() } else { built_in(&request.scenario)? };
        let scenario = match &request.changes[..] {
            [] => scenario,
            changes => {
                scenario.varied(changes).map_err(|error| Status::invalid_argument(error.to_string()))?
            }
        };
        let world = (self.build)(&scenario).map_err(Status::invalid_argument)?;
        if !keeper.connected() {
            _ = world.finish();
            return Err(run_is_over());
        }
        let run_id = world.run_id.clone();
        self.workshop.close();
        keeper.do_send(Event::Replace(world.into()));
        Ok(run_id)
    }
}
