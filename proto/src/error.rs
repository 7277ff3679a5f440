//! What can go wrong for a client, in words that a person can act on.

use std::error::Error;

use tonic::{Code, Status};

use crate::PROTOCOL_VERSION;

/// Why a client could not do its work with a world server.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The address, the token or the certificate file is malformed.
    #[error("{0}")]
    BadSetting(String),
    /// Nothing answered.
    #[error(
        "no world server answers at {address} ({cause}): start one with `ecotone serve --listen {address}`"
    )]
    Unreachable {
        /// The address as it was given.
        address: String,
        /// What the operating system said.
        cause: String,
    },
    /// Something answered, but the two ends do not agree on TLS, or it is no world server.
    #[error("cannot talk to {address} ({cause}): {advice}")]
    Handshake {
        /// The address as it was given.
        address: String,
        /// What went wrong.
        cause: String,
        /// What to try.
        advice: &'static str,
    },
    /// The server wants a token, and got none or an unknown one.
    #[error("the world server refused the token: {0}")]
    BadToken(String),
    /// The token does not allow what was asked for.
    #[error("not allowed: {0}")]
    NotAllowed(String),
    /// The two ends speak different versions of the protocol.
    #[error("{0}; install the same release of Ecotone at both ends")]
    WrongVersion(String),
    /// All that was claimed is reserved by others, or has died out.
    #[error("no free agent: {0}")]
    NoFreeAgent(String),
    /// The server found fault with a request.
    #[error("the world server refused: {0}")]
    Refused(String),
    /// The server ended the conversation, and connecting again would not help.
    #[error("the world server hung up: {0}")]
    Dropped(String),
    /// The client lost its world, and an unrelated one now has the address.
    #[error(
        "another world is now served at {address} ({found}), which is no renewal, resume or restart of this client's \
         own ({own}); to join it, start the client again"
    )]
    AnotherWorld {
        /// The address as it was given.
        address: String,
        /// The name and the seed of the world that was lost.
        own: String,
        /// Those of the world that answers.
        found: String,
    },
    /// The conversation broke off, and may be taken up again.
    #[error("lost the world server: {0}")]
    Lost(String),
}

impl ClientError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        use ClientError::*;
        matches!(self, BadSetting(_) | BadToken(_) | NotAllowed(_) | WrongVersion(_) | Refused(_))
    }
}

impl From<Status> for ClientError {
    fn from(status: Status) -> Self {
        // A status with a source was made here from a transport error, and is worded for programmers.
        if status.source().is_some() {
            return Self::Lost(format!("the connection closed ({})", root_cause(&status)));
        }
        let text = status.message().to_owned();
        match status.code() {
            Code::Unauthenticated => Self::BadToken(text),
            Code::PermissionDenied => Self::NotAllowed(text),
            Code::FailedPrecondition if text.contains("protocol version") => Self::WrongVersion(text),
            Code::AlreadyExists => Self::NoFreeAgent(text),
            Code::FailedPrecondition
            | Code::InvalidArgument
            | Code::NotFound
            | Code::OutOfRange
            | Code::DataLoss => Self::Refused(text),
            Code::Unimplemented => Self::Refused("what listens there is not an Ecotone world".into()),
            Code::ResourceExhausted | Code::Aborted => Self::Dropped(text),
            _ => Self::Lost(text),
        }
    }
}

/// What a server answers to the version that a client states.
pub fn check_version(version: u32) -> Result<(), Status> {
    if version == PROTOCOL_VERSION {
        return Ok(());
    }
    Err(Status::failed_precondition(versions_differ(PROTOCOL_VERSION, version)))
}

pub(crate) fn versions_differ(server: u32, client: u32) -> String {
    format!("the world server speaks protocol version {server}, and this client {client}")
}

/// The message of an error's innermost source.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_version_is_blamed_on_the_release() {
        let mismatch = ClientError::from(check_version(0).unwrap_err());
        assert!(matches!(mismatch, ClientError::WrongVersion(_)), "{mismatch}");
        let other = ClientError::from(Status::failed_precondition("this is a recording"));
        assert_eq!(other.to_string(), "the world server refused: this is a recording");
    }
}
