//! The worlds that are timed, and for how long.

use std::path::Path;

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_lab::{LabError, internal::load_scenario};
use ecotone_recording::Plan;
use ecotone_world::{Scenario, World};
use ecotone_world_server::LiveWorld;

use crate::error::BenchError;

/// A built-in scenario that can be grown to any size at its own density.
#[derive(Clone, Copy, Debug)]
pub enum Workload {
    /// `meadow`, with reactive foxes.
    Ecosystem,
    /// `murmuration`.
    Murmuration,
}

/// In simulated seconds.
#[derive(Clone, Copy, Debug)]
pub struct RunLength {
    /// Run first, and not timed.
    pub warm_up: f64,
    /// Timed.
    pub seconds: f64,
}

impl Workload {
    /// With `count` animals. `changes`, each as `KEY=VALUE`, come after the workload's own.
    pub fn scenario(self, count: u32, changes: &[String], seed: Option<u64>) -> Result<Scenario, BenchError> {
        let (name, mut all_changes) = match self {
            Self::Ecosystem => ("meadow", vec!["species.fox.mind=reactive".to_owned()]),
            Self::Murmuration => ("murmuration", Vec::new()),
        };
        all_changes.extend_from_slice(changes);
        Ok(load_scenario(name, &all_changes, seed)?.grown_to(count)?)
    }
}

/// A world with the built-in minds, which is recorded if there is a folder for that. It loads no models, since nothing
/// draws it.
pub fn build_world(
    scenario: &Scenario,
    backend: Backend,
    out: Option<&Path>,
) -> Result<LiveWorld, BenchError> {
    let world = World::new(scenario, backend)?;
    let host = Minds::built_in().host(&world.info()).map_err(LabError::from)?;
    let world = LiveWorld::new(world, host);
    match out {
        Some(folder) => Ok(world.record(folder, Plan::default(), None).map_err(LabError::from)?),
        None => Ok(world),
    }
}
