//! Reaching a world server.

use std::{error::Error, fmt, io, path::PathBuf, time::Duration};

use tokio::time::{Instant, sleep, timeout};
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{self, Certificate, ClientTlsConfig, Endpoint},
};

use crate::{
    ClientError, PROTOCOL_VERSION,
    error::{root_cause, versions_differ},
    v1::{DescribeRequest, DescribeResponse, agent_service_client::AgentServiceClient},
};

/// How long to keep trying, since scripts often start a client at the same time as its server.
const CONNECT_WINDOW: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// A cut link closes nothing, so only a ping that gets no answer shows it.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// The HTTP/2 flow-control window that both ends use. The default of 64 KiB would stall every large batch.
pub const FLOW_WINDOW_BYTES: u32 = 4 << 20;

/// The largest HTTP/2 frame that both ends accept. The default of 16 KiB costs a system call for each.
pub const FRAME_BYTES: u32 = 256 << 10;

/// A connection that puts the token on every call.
pub type Channel = InterceptedService<transport::Channel, Bearer>;

/// Where a world is served, and what it takes to get in.
#[derive(Clone)]
pub struct WorldAddress {
    address: String,
    token: Option<String>,
    authority: Option<PathBuf>,
}

impl WorldAddress {
    /// `host:port`, or `https://host:port` for TLS with the system's certificate authorities.
    pub fn new(address: &str) -> Self {
        Self { address: address.into(), token: None, authority: None }
    }

    /// Shows the server this secret.
    pub fn token(self, secret: &str) -> Self {
        Self { token: Some(secret.trim().into()), ..self }
    }

    /// The token that is sent to the server, if any.
    #[doc(hidden)]
    pub fn secret(&self) -> Option<&str> {
        self.token.as_deref().filter(|secret| !secret.is_empty())
    }

    /// Uses TLS, and trusts the certificates in this PEM file alone.
    pub fn trusting(self, authority: impl Into<PathBuf>) -> Self {
        Self { authority: Some(authority.into()), ..self }
    }

    /// Connects, trying for two seconds, and asks what the world holds. That also tests the token and the version.
    pub async fn connect(&self) -> Result<(Channel, DescribeResponse), ClientError> {
        let bearer = self.bearer()?;
        let endpoint = self.endpoint()?;
        let channel = InterceptedService::new(self.dial(&endpoint).await?, bearer);
        let mut client = AgentServiceClient::new(channel.clone());
        let described = match timeout(REPLY_TIMEOUT, client.describe(DescribeRequest {})).await {
            Err(_) => return Err(self.unreachable("it took the connection, and says nothing".into())),
            Ok(Err(status)) if status.source().is_some() => return Err(self.handshake_error(&status)),
            Ok(reply) => reply?.into_inner(),
        };
        if described.protocol_version != PROTOCOL_VERSION {
            return Err(ClientError::WrongVersion(versions_differ(
                described.protocol_version,
                PROTOCOL_VERSION,
            )));
        }
        Ok((channel, described))
    }

    async fn dial(&self, endpoint: &Endpoint) -> Result<transport::Channel, ClientError> {
        let give_up = Instant::now() + CONNECT_WINDOW;
        loop {
            match timeout(REPLY_TIMEOUT, endpoint.connect()).await {
                Ok(Ok(channel)) => return Ok(channel),
                Ok(Err(error)) if is_from_tls(&error) => return Err(self.handshake_error(&error)),
                Ok(Err(_)) if Instant::now() < give_up => sleep(RETRY_AFTER).await,
                Ok(Err(error)) => return Err(self.unreachable(root_cause(&error))),
                Err(_) => return Err(self.unreachable("timed out".into())),
            }
        }
    }

    fn is_secure(&self) -> bool {
        self.authority.is_some() || self.address.starts_with("https://")
    }

    fn unreachable(&self, cause: String) -> ClientError {
        ClientError::Unreachable { address: self.address.clone(), cause }
    }

    fn handshake_error(&self, error: &dyn Error) -> ClientError {
        let advice = if self.is_secure() {
            "check that the server uses TLS, that its certificate names this host, and that --ca signed it"
        } else {
            "if it is a world server that uses TLS, give its certificate authority with --ca"
        };
        ClientError::Handshake { address: self.address.clone(), cause: root_cause(error), advice }
    }

    fn bearer(&self) -> Result<Bearer, ClientError> {
        let Some(secret) = self.secret() else {
            return Ok(Bearer(None));
        };
        let mut value = match format!("Bearer {secret}").parse::<AsciiMetadataValue>() {
            Ok(value) if secret.is_ascii() => value,
            _ => return Err(ClientError::BadSetting("a token has only printable ASCII characters".into())),
        };
        value.set_sensitive(true);
        Ok(Bearer(Some(value)))
    }

    fn endpoint(&self) -> Result<Endpoint, ClientError> {
        let malformed = || {
            let address = &self.address;
            ClientError::BadSetting(format!(
                "`{address}` is not a server address: write it as host:port, such as 127.0.0.1:7420"
            ))
        };
        let bare = ["http://", "https://"].iter().find_map(|scheme| self.address.strip_prefix(scheme));
        let bare = bare.unwrap_or(&self.address).trim_end_matches('/');
        let (host, port) = bare.rsplit_once(':').ok_or_else(malformed)?;
        if host.is_empty() || host.contains(['/', '@']) || port.parse::<u16>().is_err() {
            return Err(malformed());
        }
        let scheme = if self.is_secure() { "https" } else { "http" };
        let endpoint = Endpoint::from_shared(format!("{scheme}://{bare}"))
            .map_err(|_| malformed())?
            .connect_timeout(PING_INTERVAL)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(REPLY_TIMEOUT)
            .tcp_nodelay(true)
            .max_frame_size(FRAME_BYTES)
            .initial_stream_window_size(FLOW_WINDOW_BYTES)
            .initial_connection_window_size(FLOW_WINDOW_BYTES);
        if !self.is_secure() {
            return Ok(endpoint);
        }
        let tls = self.tls_config()?.domain_name(host.trim_matches(['[', ']']));
        endpoint.tls_config(tls).map_err(|error| {
            ClientError::BadSetting(format!("cannot use TLS with {}: {}", self.address, root_cause(&error)))
        })
    }

    fn tls_config(&self) -> Result<ClientTlsConfig, ClientError> {
        let Some(path) = &self.authority else { return Ok(ClientTlsConfig::new().with_native_roots()) };
        let refuse = |why: &dyn fmt::Display| {
            ClientError::BadSetting(format!(
                "cannot read the certificate authority {}: {why}",
                path.display()
            ))
        };
        let text = crate::pem::read_pem(path, "CERTIFICATE").map_err(|why| refuse(&why))?;
        Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(text)))
    }
}

/// TLS reports what it cannot accept as invalid data, which no failure of the network is.
fn is_from_tls(error: &(dyn Error + 'static)) -> bool {
    std::iter::successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .any(|error| error.kind() == io::ErrorKind::InvalidData)
}

impl<T: AsRef<str> + ?Sized> From<&T> for WorldAddress {
    fn from(address: &T) -> Self {
        Self::new(address.as_ref())
    }
}

impl fmt::Display for WorldAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.address)
    }
}

/// Leaves out the token.
impl fmt::Debug for WorldAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(formatter)
    }
}

/// Adds the `authorization` header to each request.
#[derive(Clone, Debug)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

#[cfg(test)]
mod tests {
    use super::WorldAddress;

    #[test]
    fn an_address_needs_a_host_and_a_port() {
        for good in ["127.0.0.1:7420", "localhost:1", "[::1]:7420", "http://localhost:7420/"] {
            assert!(WorldAddress::new(good).endpoint().is_ok(), "{good}");
        }
        for bad in ["", "7420", ":7420", "localhost", "localhost:99999", "a b:1", "ftp://host:1"] {
            assert!(WorldAddress::new(bad).endpoint().is_err(), "{bad}");
        }
    }
}
