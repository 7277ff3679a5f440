//! From flags to a world that is ready to run.

use anyhow::Result;
use ecotone_agent_runtime::Minds;
use ecotone_contract::{AgentId, Host};
use ecotone_flock::Backend;
use ecotone_recording::Recorder;
use ecotone_world::{Scenario, World};

use crate::arguments::{Changes, Machine, Reasons, Simulation};

pub fn scenario(name_or_path: &str, changes: &Changes) -> Result<Scenario> {
    let scenario = Scenario::load(name_or_path, &changes.set)?;
    Ok(match changes.seed {
        Some(seed) => scenario.with_seed(seed),
        None => scenario,
    })
}

/// Sizes the pool that all passes run on, and returns its size.
pub fn threads(machine: &Machine) -> Result<usize> {
    rayon::ThreadPoolBuilder::new().num_threads(machine.threads.map_or(0, Into::into)).build_global()?;
    Ok(rayon::current_num_threads())
}

/// Runs `work` on a thread of the pool, where starting a parallel pass wakes one thread fewer.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

pub fn minds(reasons: &Reasons) -> Minds {
    Minds::built_in().explaining(reasons.why.iter().copied().map(AgentId))
}

/// The world that the flags describe, and its own minds.
pub fn world(simulation: &Simulation) -> Result<(World, impl Host + use<>)> {
    let scenario = scenario(&simulation.scenario, &simulation.changes)?;
    threads(&simulation.machine)?;
    let world = World::new(&scenario, simulation.machine.backend)?;
    let host = minds(&simulation.reasons).host(&world.info())?;
    Ok((world, host))
}

/// Says what computes the flock, unless the flags have said it all.
pub fn log_backend(machine: &Machine, world: &World) {
    match world.adapter() {
        Some(adapter) if adapter != "cpu" => tracing::info!("the flock runs on the GPU adapter {adapter}"),
        Some(_) if machine.backend == Backend::Auto => tracing::info!("the flock runs on the CPU"),
        _ => {}
    }
}

pub fn last_tick(simulation: &Simulation, world: &World) -> Option<u64> {
    simulation.ticks.or(simulation.seconds.map(|seconds| world.info().ticks_in(seconds)))
}

pub fn recorder(simulation: &Simulation, world: &World) -> Result<Option<Recorder>> {
    let create = |folder| Recorder::create(folder, world, simulation.sample_seconds);
    Ok(simulation.out.as_deref().map(create).transpose()?)
}
