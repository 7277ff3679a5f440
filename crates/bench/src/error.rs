//! Why a benchmark has no result.

use std::io;

use ecotone_flock::FlockError;
use ecotone_lab::LabError;
use ecotone_proto::ClientError;
use ecotone_world::WorldError;
use ecotone_world_server::ServerError;

/// Why a benchmark has no result. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BenchError {
    /// The benchmark's settings leave nothing to measure.
    #[error("{0}")]
    Input(String),
    /// A world cannot be built, recorded or run.
    #[error(transparent)]
    Run(#[from] LabError),
    /// A flock cannot be built or stepped.
    #[error(transparent)]
    Flock(#[from] FlockError),
    /// One of the benchmark's own clients cannot connect.
    #[error(transparent)]
    Client(#[from] ClientError),
    /// The server has refused a call of one of those clients.
    #[error(transparent)]
    Call(#[from] tonic::Status),
    /// The system has refused something.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The run or its clients have broken off.
    #[error("{0}")]
    Failed(String),
}

impl From<WorldError> for BenchError {
    fn from(error: WorldError) -> Self {
        Self::Run(error.into())
    }
}

impl From<ServerError> for BenchError {
    fn from(error: ServerError) -> Self {
        Self::Run(error.into())
    }
}

impl BenchError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_) => true,
            Self::Run(error) => error.is_bad_input(),
            Self::Flock(error) => error.is_bad_input(),
            Self::Client(error) => error.is_bad_input(),
            Self::Call(_) | Self::Io(_) | Self::Failed(_) => false,
        }
    }
}
