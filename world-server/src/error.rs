//! What can go wrong for a server.

use ecotone_proto::ListenError;
use ecotone_recording::RecordingError;
use ecotone_world::WorldError;
use tonic::Status;

/// Why a world could not be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The address cannot be listened on.
    #[error(transparent)]
    Listen(#[from] ListenError),
    /// A file of tokens or for TLS is at fault, or the address needs tokens.
    #[error("{0}")]
    Access(String),
    /// The world could not go on.
    #[error(transparent)]
    World(#[from] WorldError),
    /// A model cannot be drawn.
    #[error("{0}")]
    Model(String),
    /// The run could not be recorded any further.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// The first tick would wait for more clients than can join.
    #[error("{0}")]
    TooManyAwaited(String),
    /// A run with no deadline has lost a client, and none has taken its place.
    #[error("{0}")]
    MindLost(String),
    /// The server itself broke down.
    #[error("the server failed: {0}")]
    Broken(String),
}

pub(crate) fn broken(cause: impl ToString) -> ServerError {
    ServerError::Broken(cause.to_string())
}

/// The answer to a call that comes after the last run has ended.
pub(crate) fn run_is_over() -> Status {
    Status::aborted("the run is over")
}

/// The answer to a call that comes between two runs. The caller should try again.
pub(crate) fn world_replaced() -> Status {
    Status::unavailable("an operator has started a new world")
}

impl ServerError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Listen(error) => error.is_bad_input(),
            Self::Access(_) | Self::Model(_) | Self::TooManyAwaited(_) => true,
            Self::World(error) => error.is_bad_input(),
            Self::Recording(_) | Self::MindLost(_) | Self::Broken(_) => false,
        }
    }
}
