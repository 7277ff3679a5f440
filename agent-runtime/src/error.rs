//! What can go wrong for an agent process.

use ecotone_proto::ClientError;
use ecotone_telemetry::TelemetryError;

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
    /// An `OTEL_*` variable is wrong.
    #[error(transparent)]
    Telemetry(#[from] TelemetryError),
}

impl RuntimeError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Mind(_) | Self::Telemetry(_) => true,
            Self::Client(error) => error.is_bad_input(),
        }
    }
}
