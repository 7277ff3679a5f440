//! What can go wrong for an agent process.

use ecotone_proto::ConnectError;
use tonic::Code;

/// Why minds could not be hosted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RuntimeError {
    /// A mind does not exist, or cannot serve its species.
    #[error("{0}")]
    Mind(String),
    /// The world server cannot be reached.
    #[error(transparent)]
    Connect(#[from] ConnectError),
    /// The world server would not have this process, and said why.
    #[error("the world server refused: {0}")]
    Refused(String),
    /// The conversation broke off before the run ended.
    #[error("lost the world server: {0}")]
    Lost(String),
}

impl RuntimeError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Mind(_) | Self::Refused(_) => true,
            Self::Connect(error) => error.is_bad_address(),
            Self::Lost(_) => false,
        }
    }
}

impl From<tonic::Status> for RuntimeError {
    fn from(status: tonic::Status) -> Self {
        match status.code() {
            Code::InvalidArgument | Code::NotFound | Code::AlreadyExists | Code::FailedPrecondition => {
                Self::Refused(status.message().into())
            }
            Code::ResourceExhausted | Code::Aborted => Self::Lost(status.message().into()),
            Code::Unimplemented => Self::Refused("what listens there is not an Ecotone world".into()),
            _ => Self::Lost("the connection closed before the run ended".into()),
        }
    }
}
