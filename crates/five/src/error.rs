//! The errors that end the bridge. After any other it reconnects.

use std::io;

use ecotone_proto::ClientError;

/// Why the bridge cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BridgeError {
    /// A flag or `server_config.json` is malformed.
    #[error("{0}")]
    BadSetting(String),
    /// The XMPP server does not accept the account, or the bridge does not trust the server.
    #[error("{0}")]
    NoAccess(String),
    /// Another bridge uses the same account. Both would answer every command.
    #[error("another bridge has logged in as {0}, so this one ends")]
    Replaced(String),
    /// The world server does not accept the bridge.
    #[error(transparent)]
    World(#[from] ClientError),
    /// The event loop could not be created.
    #[error("cannot start the bridge: {0}")]
    Start(io::Error),
}

impl BridgeError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::BadSetting(_) | Self::NoAccess(_) => true,
            Self::World(error) => error.is_bad_input(),
            Self::Replaced(_) | Self::Start(_) => false,
        }
    }
}
