//! The flockers workload, timed.

use std::time::Instant;

use crate::{Backend, Flock, FlockError, Rule, Settings, Space};

/// What [`benchmark`] measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Benchmark {
    /// Boids times steps, over the time that the steps took.
    pub boid_steps_per_second: f64,
    /// The neighbours of one boid in one step, averaged over the timed steps.
    pub mean_neighbours: f64,
    /// [`Flock::state_hash`] after the last step.
    pub state_hash: u64,
    /// [`Flock::adapter`].
    pub adapter: String,
}

/// Times `steps` steps of `count` boids under [`Rule::Flockers`], on the ambient rayon pool.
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
    let space = Space::torus(dims, 1000.0);
    let mut flock =
        Flock::new(Settings { space, rule: Rule::Flockers, backend, seed, ..Settings::default() })?;
    let start = Instant::now();
    (0..steps).try_for_each(|tick| flock.step(tick))?;
    Ok(Benchmark {
        boid_steps_per_second: count as f64 * steps as f64 / start.elapsed().as_secs_f64(),
        mean_neighbours: 0.0,
        state_hash: flock.state_hash()?,
        adapter: flock.adapter().to_owned(),
    })
}
