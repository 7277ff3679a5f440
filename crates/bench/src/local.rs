//! The benchmarks that need no network: a bare flock, and worlds with their own minds.

use std::time::Instant;

use ecotone_flock::Backend;
use ecotone_lab::internal::in_pool;
use ecotone_world::{FlockGauge, World};
use ecotone_world_server::LiveWorld;

use crate::{error::BenchError, workload::RunLength};

/// What [`flock`] or [`murmuration`] measured.
#[derive(Clone, Debug)]
pub struct FlockResult {
    /// How many boids there were, on average.
    pub count: u64,
    /// Boids times steps, over the real time that the steps took.
    pub boid_steps_per_second: f64,
    /// Of one boid in one step.
    pub mean_neighbours: f64,
    /// Of the last state, in hexadecimal.
    pub state_hash: String,
    /// What computed the flock.
    pub adapter: String,
}

/// What [`ecosystem`] measured. Counts are of the timed ticks, and rates are over real time.
#[derive(Clone, Debug)]
pub struct EcosystemResult {
    /// How many animals there were, on average.
    pub animals: u64,
    /// In tiles.
    pub width: u32,
    /// In tiles.
    pub depth: u32,
    /// How many were timed.
    pub ticks: u64,
    /// Of all minds.
    pub decisions: u64,
    /// The animals alive at each tick, summed.
    pub animal_ticks: u64,
    /// The rate of `decisions`.
    pub decisions_per_second: f64,
    /// The rate of `animal_ticks`.
    pub animal_ticks_per_second: f64,
    /// Simulated seconds to each real one.
    pub real_time_multiple: f64,
    /// Of the last state, in hexadecimal.
    pub state_hash: String,
}

/// Times `steps` steps of `count` boids on a torus, with no world around them.
pub fn flock(
    dims: u8,
    count: usize,
    steps: u64,
    backend: Backend,
    seed: u64,
) -> Result<FlockResult, BenchError> {
    let result = in_pool(|| ecotone_flock::internal::benchmark(dims, count, steps, backend, seed))?;
    Ok(FlockResult {
        count: count as u64,
        boid_steps_per_second: result.boid_steps_per_second,
        mean_neighbours: result.mean_neighbours,
        state_hash: format!("{:016x}", result.state_hash),
        adapter: result.adapter,
    })
}

/// Times a world of boids.
pub fn murmuration(world: LiveWorld, length: RunLength) -> Result<FlockResult, BenchError> {
    let TimedRun { world, ticks, real_seconds, animal_ticks, .. } = TimedRun::of(world, length)?;
    let flocks = FlockGauge::default().read(&world)?;
    Ok(FlockResult {
        count: animal_ticks / ticks,
        boid_steps_per_second: animal_ticks as f64 / real_seconds,
        mean_neighbours: flocks.first().map_or(0.0, |flock| flock.measures.mean_neighbours),
        state_hash: world.state_hash()?.to_string(),
        adapter: world.adapter().unwrap_or_default(),
    })
}

/// Times a world of animals.
pub fn ecosystem(world: LiveWorld, length: RunLength) -> Result<EcosystemResult, BenchError> {
    let TimedRun { world, ticks, real_seconds, decisions, animal_ticks } = TimedRun::of(world, length)?;
    let info = world.info();
    Ok(EcosystemResult {
        animals: animal_ticks / ticks,
        width: info.width,
        depth: info.depth,
        ticks,
        decisions,
        animal_ticks,
        decisions_per_second: decisions as f64 / real_seconds,
        animal_ticks_per_second: animal_ticks as f64 / real_seconds,
        real_time_multiple: ticks as f64 * info.tick_seconds / real_seconds,
        state_hash: world.state_hash()?.to_string(),
    })
}

/// A world that has been run against the clock, and the totals of its timed ticks.
struct TimedRun {
    world: World,
    ticks: u64,
    real_seconds: f64,
    decisions: u64,
    animal_ticks: u64,
}

impl TimedRun {
    /// The time includes finishing the recording, if there is one.
    fn of(mut world: LiveWorld, length: RunLength) -> Result<Self, BenchError> {
        let info = world.info();
        let ticks = info.ticks_in(length.seconds).max(1);
        in_pool(|| {
            for _ in 0..info.ticks_in(length.warm_up) {
                world.advance()?;
            }
            let started = Instant::now();
            let decisions_before = world.decisions();
            let mut animal_ticks = 0;
            for _ in 0..ticks {
                animal_ticks += world.census().animals.iter().sum::<u64>();
                world.advance()?;
            }
            let world = world.finish()?.world;
            let real_seconds = started.elapsed().as_secs_f64();
            let decisions = world.decisions() - decisions_before;
            Ok(Self { world, ticks, real_seconds, decisions, animal_ticks })
        })
    }
}
