//! Why a viewer cannot run.

use std::{io, net::SocketAddr};

use ecotone_proto::ConnectError;

/// Why a viewer cannot run. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// The machine that made this build could not build the page. Holds the cause and the remedy.
    #[error("this build has no viewer page: {0}")]
    NoPage(&'static str),
    /// The world server's address is malformed, or nothing answers there.
    #[error(transparent)]
    Connect(#[from] ConnectError),
    /// The page's address cannot be listened on.
    #[error("cannot serve the page on {address}: {}", explain(cause))]
    Listen {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
}

impl ViewerError {
    /// Whether the caller's arguments are at fault, rather than the state of the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::NoPage(_) => false,
            Self::Connect(error) => error.is_bad_address(),
            Self::Listen { cause, .. } => cause.kind() == io::ErrorKind::AddrNotAvailable,
        }
    }
}

fn explain(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::AddrInUse => {
            "the port is in use. Choose another, or port 0 for any free one".to_owned()
        }
        io::ErrorKind::AddrNotAvailable => "this machine has no such address".to_owned(),
        _ => cause.to_string(),
    }
}
