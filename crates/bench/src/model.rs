//! The benchmark of a user's model.

use std::time::Instant;

use ecotone_flock::Backend;
use ecotone_lab::internal::in_pool;
use ecotone_world::{Scenario, World, WorldError};

use crate::error::BenchError;

/// What [`model`] measured.
#[derive(Clone, Debug, Default)]
pub struct ModelResult {
    /// Those that were timed, in all runs. A model may stop itself early.
    pub ticks: u64,
    /// The agents that were alive as each tick began, summed; or the cells, where there were no agents.
    pub agent_steps: u64,
    /// The real time of those ticks.
    pub seconds: f64,
    /// The real time that compiling to native code and the set-up took, in the first run.
    pub start_seconds: f64,
    /// Of the last state of the first run, in hexadecimal.
    pub state_hash: String,
}

/// Times a model's minds, actions and rules, with no measures, in one run for each of `seeds`.
pub fn model(
    scenario: &Scenario,
    ticks: u64,
    seeds: std::ops::Range<u64>,
) -> Result<ModelResult, BenchError> {
    let mut result = ModelResult::default();
    for seed in seeds {
        in_pool(|| {
            let started = Instant::now();
            let world = World::new(&scenario.clone().with_seed(seed), Backend::Cpu)?;
            let model = world
                .model()
                .ok_or_else(|| BenchError::Input(format!("{} is not a model", scenario.name())))?;
            let mut simulation = model.simulation();
            let built = Instant::now();
            let has_agents = !simulation.model().kinds().is_empty();
            while simulation.tick() < ticks && simulation.stop_reason().is_none() {
                result.agent_steps += if has_agents { simulation.agents() } else { simulation.cells() };
                simulation.step().map_err(WorldError::from)?;
            }
            result.seconds += built.elapsed().as_secs_f64();
            result.ticks += simulation.tick();
            if result.state_hash.is_empty() {
                result.start_seconds = (built - started).as_secs_f64();
                result.state_hash = format!("{:016x}", simulation.state_hash());
            }
            Ok::<_, BenchError>(())
        })?;
    }
    Ok(result)
}
