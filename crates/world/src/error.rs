//! What can go wrong in a world.

use ecotone_flock::FlockError;
use ecotone_model::ModelError;

use crate::limits::MAX_ANIMALS;

/// Why a world could not be made, or could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// Something that the user wrote is wrong. The text says what and where.
    #[error("{0}")]
    Input(String),
    /// A saved world is not one that its scenario could have led to. The text says what is wrong with it.
    #[error("{0}")]
    Unsound(String),
    /// A rule of a model has made a mistake. The text says what, where, when and for whom.
    #[error("{0}")]
    Mistake(String),
    /// The flock's backend failed.
    #[error(transparent)]
    Flock(#[from] FlockError),
    /// Ticks are counted in 32 bits, which is 12 simulated years at 0.1 s.
    #[error("the world has reached its last tick")]
    OutOfTicks,
    /// A population has grown without bound, and would go on to take all memory.
    #[error("the world has more than {MAX_ANIMALS} animals; give them less food, or make breeding cost more")]
    Overrun,
    /// The machine has too little memory, or a limit on the process allows too little.
    #[error(
        "{what} need about {megabytes} MB of memory, which this process cannot get; make the world smaller, or \
         raise the limit on its memory"
    )]
    OutOfMemory {
        /// What does not fit.
        what: String,
        /// An estimate.
        megabytes: u64,
    },
}

impl WorldError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_)
            | Self::Unsound(_)
            | Self::Mistake(_)
            | Self::Overrun
            | Self::OutOfMemory { .. } => true,
            Self::Flock(error) => error.is_bad_input(),
            Self::OutOfTicks => false,
        }
    }
}

impl From<ModelError> for WorldError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Input(text) => Self::Input(text),
            ModelError::Mistake(text) => Self::Mistake(text),
            ModelError::Unfit(text) => Self::Unsound(text),
        }
    }
}
