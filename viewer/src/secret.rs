//! Who may watch, and who may control. The viewer acts with its own token, so it must not lend that to whoever can
//! reach its port: on a shared machine that is every user.
//!
//! The page takes the secret from its address and shows it in a header. A cookie would also go to every other port
//! of the host.

use std::io;

use axum::http::HeaderMap;
use subtle::ConstantTimeEq;
use tonic::Status;

/// As in `page/src/stream/secret.ts`.
const HEADER: &str = "x-ecotone-token";
const SECRET_BYTES: usize = 20;

pub(crate) struct Secret {
    /// The random secret that is printed in the viewer's address.
    pub generated: String,
    /// The viewer's token is accepted too, since whoever knows it has the viewer's rights already.
    token: Option<String>,
    is_needed_to_watch: bool,
}

/// Leaves out the secrets.
impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Secret").finish_non_exhaustive()
    }
}

impl Secret {
    /// With a `token`, watching needs the secret too, unless the viewer is `insecure`.
    pub fn new(token: Option<&str>, insecure: bool) -> io::Result<Self> {
        let mut bytes = [0; SECRET_BYTES];
        getrandom::fill(&mut bytes)
            .map_err(|error| io::Error::other(format!("no random numbers: {error}")))?;
        Ok(Self {
            generated: bytes.map(|byte| format!("{byte:02x}")).concat(),
            token: token.map(Into::into),
            is_needed_to_watch: token.is_some() && !insecure,
        })
    }

    /// Whether the request carries the secret or the token. The comparison takes constant time.
    pub fn is_presented(&self, headers: &HeaderMap) -> bool {
        let Some(presented) = headers.get(HEADER) else { return false };
        self.token
            .iter()
            .chain([&self.generated])
            .any(|secret| secret.as_bytes().ct_eq(presented.as_bytes()).into())
    }

    pub fn authorise_watcher(&self, headers: &HeaderMap) -> Result<(), Status> {
        if self.is_needed_to_watch && !self.is_presented(headers) {
            return Err(Status::unauthenticated(
                "To watch, open the address that the viewer printed when it started, which ends in ?token=…",
            ));
        }
        Ok(())
    }
}
