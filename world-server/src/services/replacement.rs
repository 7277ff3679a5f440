//! Builds the world that an operator wants in place of this one.

use std::sync::Arc;

use actix::Addr;
use ecotone_proto::v1;
use ecotone_world::Scenario;
use tokio::sync::Semaphore;
use tonic::Status;

use crate::{
    LiveWorld,
    error::run_is_over,
    world_actor::{WorldActor, WorldEvent},
};

/// Makes a world that is ready to be served, or says why it cannot.
pub(crate) type WorldBuilder = Arc<dyn Fn(&Scenario) -> Result<LiveWorld, String> + Send + Sync>;

pub(crate) struct WorldReplacer {
    /// The scenario of this run, as it began.
    scenario: Scenario,
    build: WorldBuilder,
    /// One permit, so that only one world is built at a time. Closed once a world has been built.
    build_permit: Semaphore,
}

/// Loads a built-in scenario. The name comes from the network, so it is never taken as a file's.
pub(super) fn built_in(name: &str) -> Result<Scenario, Status> {
    if !Scenario::built_in().any(|known| known == name) {
        let names = Scenario::built_in().collect::<Vec<_>>().join(", ");
        return Err(Status::invalid_argument(format!("that is not a built-in scenario ({names})")));
    }
    Scenario::load(name, &[]).map_err(|error| Status::internal(error.to_string()))
}

impl WorldReplacer {
    pub fn new(scenario: Scenario, build: WorldBuilder) -> Self {
        Self { scenario, build, build_permit: Semaphore::new(1) }
    }

    pub(super) fn is_done(&self) -> bool {
        self.build_permit.is_closed()
    }

    /// Builds the new world, blocking meanwhile, and returns its run's id. The current run ends only if that succeeds.
    pub(super) fn renew(
        &self,
        request: &v1::RenewRequest,
        world_actor: &Addr<WorldActor>,
    ) -> Result<String, Status> {
        let busy = |_| Status::resource_exhausted("another world is being built");
        let _permit = self.build_permit.try_acquire().map_err(busy)?;
        let scenario =
            if request.scenario.is_empty() { self.scenario.clone() } else { built_in(&request.scenario)? };
        let scenario = match &request.changes[..] {
            [] => scenario,
            changes => {
                scenario.varied(changes).map_err(|error| Status::invalid_argument(error.to_string()))?
            }
        };
        let world = (self.build)(&scenario).map_err(Status::invalid_argument)?;
        if !world_actor.connected() {
            _ = world.finish();
            return Err(run_is_over());
        }
        let run_id = world.run_id.clone();
        self.build_permit.close();
        world_actor.do_send(WorldEvent::Replace(world.into()));
        Ok(run_id)
    }
}
