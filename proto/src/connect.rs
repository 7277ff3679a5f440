//! Reaching a world server, with errors that a person can act on.

use std::{error::Error, time::Duration};

use tokio::time::{Instant, sleep};
use tonic::transport::{Channel, Endpoint};

/// Scripts often start a client in the same breath as its server.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(100);

/// Why a world server could not be reached.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The address is not of the form `host:port`.
    #[error("`{0}` is not a server address: write it as host:port, such as 127.0.0.1:7420")]
    BadAddress(String),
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
}

impl ConnectError {
    /// Whether the address itself is at fault.
    pub fn is_bad_address(&self) -> bool {
        matches!(self, Self::BadAddress(_))
    }
}

/// Opens a channel to the server at `host:port`, trying for two seconds.
pub async fn connect(address: &str) -> Result<Channel, ConnectError> {
    let endpoint = endpoint(address).ok_or_else(|| ConnectError::BadAddress(address.to_owned()))?;
    let give_up = Instant::now() + PATIENCE;
    loop {
        match endpoint.connect().await {
            Ok(channel) => return Ok(channel),
            Err(_) if Instant::now() < give_up => sleep(RETRY_AFTER).await,
            Err(error) => {
                return Err(ConnectError::Unreachable {
                    address: address.to_owned(),
                    cause: root_cause(&error),
                });
            }
        }
    }
}

fn endpoint(address: &str) -> Option<Endpoint> {
    let authority = address.strip_prefix("http://").unwrap_or(address).trim_end_matches('/');
    let (host, port) = authority.rsplit_once(':')?;
    if host.is_empty() || host.contains(['/', '@']) || port.parse::<u16>().is_err() {
        return None;
    }
    let endpoint = Endpoint::from_shared(format!("http://{authority}")).ok()?;
    Some(
        endpoint
            .connect_timeout(Duration::from_secs(5))
            .tcp_nodelay(true)
            .initial_stream_window_size(crate::FLOW_WINDOW_BYTES)
            .initial_connection_window_size(crate::FLOW_WINDOW_BYTES),
    )
}

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::endpoint;

    #[test]
    fn an_address_needs_a_host_and_a_port() {
        for good in ["127.0.0.1:7420", "localhost:1", "[::1]:7420", "http://localhost:7420/"] {
            assert!(endpoint(good).is_some(), "{good}");
        }
        for bad in ["", "7420", ":7420", "localhost", "localhost:99999", "a b:1", "ftp://host:1"] {
            assert!(endpoint(bad).is_none(), "{bad}");
        }
    }
}
