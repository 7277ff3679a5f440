//! Why a viewer cannot run.

use std::{io, net::SocketAddr};

use ecotone_proto::{ClientError, ListenError};

/// Why a viewer cannot run. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// The machine that made this build could not build the page. Holds the cause and the remedy.
    #[error("this build has no viewer page: {0}")]
    NoPage(&'static str),
    /// The world server cannot be reached, or has refused the viewer.
    #[error(transparent)]
    Client(#[from] ClientError),
    /// The page's address cannot be listened on.
    #[error(transparent)]
    Listen(#[from] ListenError),
    /// The page's address is beyond loopback, and nothing would protect it.
    #[error(
        "other machines could reach {0} and watch the world: give --token, so that each browser must show a secret, or \
         --insecure if you trust the network"
    )]
    Exposed(SocketAddr),
    /// Serving broke down.
    #[error("cannot serve the page: {0}")]
    Broken(#[from] io::Error),
}

impl ViewerError {
    /// Whether the caller's arguments are at fault, rather than the state of the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::NoPage(_) | Self::Broken(_) => false,
            Self::Client(error) => error.is_bad_input(),
            Self::Listen(error) => error.is_bad_input(),
            Self::Exposed(_) => true,
        }
    }
}
