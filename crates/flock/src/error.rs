//! What can go wrong, in words for the person who wrote the scenario.

use std::ops::RangeInclusive;

/// Why a flock could not be built, loaded or stepped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FlockError {
    /// A setting is outside its range.
    #[error("`{key}` is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// The setting's name, as a scenario spells it.
        key: &'static str,
        /// The value given.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },
    /// Settings that contradict each other, or a name that means nothing.
    #[error("{0}")]
    Invalid(String),
    /// A boid that cannot be simulated.
    #[error("boid {id} {problem}")]
    BadBoid {
        /// The boid's id.
        id: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// No loaded boid has this id.
    #[error("the flock has no boid with id {0}")]
    UnknownBoid(u64),
    /// The GPU backend was asked for and no adapter works.
    #[error("no GPU adapter is available ({0}); install a Vulkan driver or use the cpu backend")]
    NoAdapter(String),
    /// A buffer would exceed the adapter's limit.
    #[error(
        "{what} need {needed_bytes} bytes in one buffer, but {adapter} allows {limit_bytes}; \
         use fewer or the cpu backend"
    )]
    TooLarge {
        /// What does not fit.
        what: String,
        /// The adapter's name.
        adapter: String,
        /// The size of the buffer.
        needed_bytes: u64,
        /// The adapter's limit.
        limit_bytes: u64,
    },
    /// The adapter cannot finish the search round some boid.
    #[error(
        "too many boids are crowded together for {adapter} to finish a step; \
         spread them out, shorten their perception or use the cpu backend"
    )]
    TooCrowded {
        /// The adapter's name.
        adapter: String,
    },
    /// The driver ended some work early without reporting it, as Metal does.
    #[error(
        "{adapter} stopped its work before the end, as a driver's watchdog does when a step takes too long; \
         use fewer boids, spread them out or use the cpu backend"
    )]
    Interrupted {
        /// The adapter's name.
        adapter: String,
    },
    /// The process cannot get the memory that the boids need.
    #[error("{boids} boids need about {megabytes} MB of memory, which this process cannot get; use fewer")]
    OutOfMemory {
        /// How many they are.
        boids: usize,
        /// An estimate.
        megabytes: u64,
    },
    /// The GPU stopped working, and the state that it held is gone.
    #[error("the GPU device was lost, and the flock with it: {0}")]
    DeviceLost(String),
}

impl FlockError {
    /// Whether the fault is in the input rather than in the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::NoAdapter(_) | Self::Interrupted { .. } | Self::DeviceLost(_))
    }
}

/// The greatest length, speed or weight. Its fourth power still fits an `f32`.
pub(crate) const MAX_MAGNITUDE: f32 = 1e6;

pub(crate) fn check_range(
    key: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), FlockError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(FlockError::OutOfRange { key, value, min: *range.start(), max: *range.end() })
}
