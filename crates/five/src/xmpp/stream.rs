//! An XML stream to the server, over TLS if the server offers it.

use std::{io, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, ReadHalf, WriteHalf, split},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::{
    client::TlsStream,
    rustls::{self, ProtocolVersion, pki_types::ServerName},
};

use super::{
    SessionError, Trust, ns,
    reader::{Element, Reader},
    stanzas::escape,
};
use crate::account::Account;

/// Only the first stream starts with this. pyjabber reads a whole connection as one document, and hangs up at a second
/// declaration.
const DECLARATION: &str = "<?xml version='1.0'?>";
/// Limits the wait for a server that sends no session tickets.
const MAX_WAIT_FOR_TICKETS: Duration = Duration::from_secs(1);

pub trait Duplex: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Duplex for T {}
type Socket = Box<dyn Duplex>;
pub type Input = Reader<BufReader<ReadHalf<Socket>>>;
pub type Output = WriteHalf<Socket>;

pub struct Stream {
    pub input: Input,
    pub output: Output,
    /// What the server offers at this stage.
    pub features: Element,
}

impl Stream {
    /// Opens a stream, and checks the server as the account's `Trust` requires.
    pub(super) async fn connect(account: &Account) -> Result<Self, SessionError> {
        let tcp = TcpStream::connect((account.host.as_str(), account.port)).await;
        let tcp = tcp.map_err(|error| SessionError::Unreachable(error.to_string()))?;
        tcp.set_nodelay(true)?;
        let trust = account.trust.at(tcp.peer_addr()?.ip().to_canonical().is_loopback());
        let mut stream = Self::open(Box::new(tcp), account, DECLARATION).await?;
        let distrust = |why: &str| {
            SessionError::no_access(format!(
                "the XMPP server at {} is not trusted ({why}): give its certificate with --xmpp-ca, \
                 or accept any or none with --xmpp-insecure",
                account.address()
            ))
        };
        if stream.features.child("starttls", ns::TLS).is_none() {
            return if matches!(trust, Trust::AnyCertificate) {
                Ok(stream)
            } else {
                Err(distrust("it offers no TLS"))
            };
        }
        if !stream.ask(&format!("<starttls xmlns='{}'/>", ns::TLS)).await?.is("proceed", ns::TLS) {
            return Err(SessionError::Disconnected("it offers TLS, but does not start it".into()));
        }
        // This drops whatever came after `proceed`, which TLS does not vouch for.
        let tcp = stream.input.into_inner().into_inner().unsplit(stream.output);
        let name = ServerName::try_from(account.domain.trim_matches(['[', ']']).to_owned());
        let name = name.or_else(|_| ServerName::try_from(account.host.clone())).map_err(io::Error::other)?;
        match trust.connector().map_err(io::Error::other)?.connect(name, BufReader::new(tcp)).await {
            Ok(mut tls) => {
                await_end_of_handshake(&mut tls).await;
                Self::open(Box::new(tls), account, "").await
            }
            Err(error) => Err(match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(cause @ rustls::Error::InvalidCertificate(_)) => distrust(&cause.to_string()),
                _ => error.into(),
            }),
        }
    }

    /// Both sides begin a new document once the client has logged in.
    pub(super) async fn restart(self, account: &Account) -> Result<Self, SessionError> {
        Self::begin(Reader::new(self.input.into_inner()), self.output, account, "").await
    }

    /// Sends `xml`, and returns the next element.
    pub(super) async fn ask(&mut self, xml: &str) -> Result<Element, SessionError> {
        send(&mut self.output, xml).await?;
        self.receive().await
    }

    pub(super) async fn receive(&mut self) -> Result<Element, SessionError> {
        let element = self.input.next().await?;
        if element.is("error", ns::STREAMS) {
            Err(SessionError::from_condition(element.condition()))
        } else {
            Ok(element)
        }
    }

    async fn open(socket: Socket, account: &Account, prolog: &str) -> Result<Self, SessionError> {
        let (input, output) = split(socket);
        Self::begin(Reader::new(BufReader::new(input)), output, account, prolog).await
    }

    async fn begin(
        mut input: Input,
        mut output: Output,
        account: &Account,
        prolog: &str,
    ) -> Result<Self, SessionError> {
        let domain = escape(&account.domain);
        let client = ns::CLIENT;
        let streams = ns::STREAMS;
        let header =
            format!("<stream:stream to='{domain}' version='1.0' xmlns='{client}' xmlns:stream='{streams}'>");
        send(&mut output, &format!("{prolog}{header}")).await?;
        let features = input.next().await?;
        match features.condition() {
            _ if features.is("features", ns::STREAMS) => Ok(Self { input, output, features }),
            "host-unknown" => Err(SessionError::no_access(format!(
                "the XMPP server at {} does not serve the domain {domain}: check --jid or ServerName",
                account.address()
            ))),
            condition => Err(SessionError::from_condition(condition)),
        }
    }
}

/// In TLS 1.3 the client ends the handshake, and pyjabber loses a header that arrives together with that end. The
/// session tickets that a server sends next show that it has got there. They are left for TLS to read.
async fn await_end_of_handshake(tls: &mut TlsStream<BufReader<Socket>>) {
    let (socket, connection) = tls.get_mut();
    if connection.protocol_version() == Some(ProtocolVersion::TLSv1_3) {
        let _ = timeout(MAX_WAIT_FOR_TICKETS, socket.fill_buf()).await;
    }
}

pub async fn send(output: &mut Output, xml: &str) -> io::Result<()> {
    output.write_all(xml.as_bytes()).await?;
    output.flush().await
}
