//! The flockers workload, timed.

use std::time::Instant;

use crate::engine::Engine;
use crate::loaded::MAX_BOIDS;
use crate::memory::can_allocate;
use crate::random::uniform;
use crate::{Backend, Boid, FlockError, Rule, Settings, Space};

/// Untimed steps, in which memory is touched, shaders are compiled and the boids get under way.
const WARM_UP_STEPS: u64 = 2;
/// Peak memory for each boid, with the spare capacity of growing lists.
const BYTES_PER_BOID: u64 = 130;

/// What [`benchmark`] measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Benchmark {
    /// Boids times steps, over the time that the steps took.
    pub boid_steps_per_second: f64,
    /// The neighbours of one boid in one step, averaged over the timed steps.
    pub mean_neighbours: f64,
    /// [`Flock::state_hash`](crate::Flock::state_hash) after the last step.
    pub state_hash: u64,
    /// [`Flock::adapter`](crate::Flock::adapter).
    pub adapter: String,
}

/// Times `steps` steps of `count` boids under [`Rule::Flockers`], on the ambient rayon pool.
///
/// The boids start at rest, spread evenly over a torus that gives each about 30 neighbours. Two untimed steps
/// come first.
///
/// # Errors
/// An argument is out of range, or the GPU cannot run the flock.
pub fn benchmark(
    dims: u8,
    count: usize,
    steps: u64,
    backend: Backend,
    seed: u64,
) -> Result<Benchmark, FlockError> {
    if !(1..=MAX_BOIDS).contains(&count) {
        return Err(FlockError::Invalid(format!("`count` is {count}, but must be from 1 to {MAX_BOIDS}")));
    }
    if steps == 0 {
        return Err(FlockError::Invalid("`steps` is 0, but must be at least 1".into()));
    }
    let side = if dims == 2 { (count as f64 / 0.1).sqrt() } else { libm::cbrt(count as f64 / 0.00716) };
    let space = Space::torus(dims, side as f32);
    let settings =
        Settings { space, rule: Rule::Flockers, backend, seed, expected_count: count, ..Settings::default() };
    settings.validate()?;

    // The boids go straight into the engine, since a list of ten million `Boid`s would be larger than the engine's own
    // storage.
    let (mut engine, _) = Engine::new(&settings)?;
    engine.check_capacity(&settings, count)?;
    let bytes = count as u64 * BYTES_PER_BOID;
    if !can_allocate(bytes) {
        return Err(FlockError::OutOfMemory { boids: count, megabytes: bytes.div_ceil(1_000_000) });
    }
    let boid = |id: u64| {
        let position = [0, 1, 2].map(|axis| (uniform(seed, 3 * id + axis) * side) as f32);
        Boid { id, position: space.bring_inside(position), ..Boid::default() }
    };
    engine.load(&settings, (0..count as u32).map(|slot| (slot, boid(slot.into()))))?;
    for tick in 0..WARM_UP_STEPS {
        engine.step(&settings, tick)?;
    }
    let neighbours_before = engine.neighbours()?;

    let start = Instant::now();
    for step in 0..steps {
        engine.step(&settings, WARM_UP_STEPS + step)?;
    }
    engine.finish()?;
    let seconds = start.elapsed().as_secs_f64();

    let boid_steps = count as f64 * steps as f64;
    Ok(Benchmark {
        boid_steps_per_second: boid_steps / seconds,
        mean_neighbours: (engine.neighbours()? - neighbours_before) as f64 / boid_steps,
        state_hash: engine.state_hash()?,
        adapter: engine.adapter().to_owned(),
    })
}
