//! What can go wrong for an agent process.

use ecotone_proto::ClientError;

/// Why minds could not be hosted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RuntimeError {
    /// A mind does not exist, or cannot serve its species.
    #[error("{0}")]
    Mind(String),
    /// The world server cannot be reached, has refused this process, or is lost.
    #[error(transparent)]
    Client(#[from] ClientError),
}

impl RuntimeError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Mind(_) => true,
            Self::Client(error) => error.is_bad_input(),
        }
    }
}
