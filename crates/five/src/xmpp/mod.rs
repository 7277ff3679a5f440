//! The connection to the XMPP server: one session at a time.

mod login;
mod ns;
mod reader;
mod stanzas;
mod stream;
#[cfg(test)]
mod tests;
mod tls;

use std::{io, time::Duration};

use tokio::{io::AsyncWriteExt, sync::mpsc, task::yield_now, time::timeout};

pub use self::tls::Trust;
use self::{
    stanzas::Incoming,
    stream::{Input, Output, Stream, send},
};
use crate::{
    BridgeError, Dialect,
    account::Account,
    backoff::Backoff,
    bridge::SharedState,
    command::Failure,
    translator::{Answer, OutgoingMessage},
};

/// prosody disconnects a client that sends a larger stanza, and need not announce the limit.
pub const MAX_STANZA_BYTES: usize = 256 << 10;
/// After this much silence the server is pinged, and after as much again the connection counts as lost.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_WAITING_REPLIES: usize = 64;

pub async fn keep_connected(
    account: &Account,
    dialect: Dialect,
    shared: &SharedState,
) -> Result<(), BridgeError> {
    let mut backoff = Backoff::default();
    let mut has_been_online = false;
    loop {
        let error = match login::log_in(account).await {
            Err(error) => error,
            Ok(stream) => {
                let max_stanza_bytes = max_stanza_bytes(&stream);
                backoff.connected();
                shared.update(|state| state.translator.counts.reconnections += u64::from(has_been_online));
                has_been_online = true;
                let session = Session { account, dialect, shared, max_stanza_bytes };
                match session.run(stream).await {
                    Ok(()) => return Ok(()),
                    Err(error) => error,
                }
            }
        };
        match error {
            SessionError::Fatal(error) => return Err(error),
            SessionError::Unreachable(cause) => {
                let address = account.address();
                let advice = "start one, such as with deploy/prosody/start or `spade run --host localhost`, or name yours with --xmpp";
                backoff.wait(format!("no XMPP server answers at {address} ({cause}): {advice}")).await;
            }
            SessionError::Disconnected(cause) => {
                backoff.wait(format!("lost the XMPP server at {} ({cause})", account.address())).await;
            }
        }
    }
}

/// A server may announce a lower limit than the usual one.
fn max_stanza_bytes(stream: &Stream) -> usize {
    let limit =
        stream.features.child("limits", ns::LIMITS).and_then(|limits| limits.child("max-bytes", ns::LIMITS));
    limit.and_then(|limit| limit.text.parse().ok()).unwrap_or(MAX_STANZA_BYTES).min(MAX_STANZA_BYTES)
}

/// Why there is no session.
enum SessionError {
    /// Nothing accepted the connection.
    Unreachable(String),
    Disconnected(String),
    /// Trying again would not help.
    Fatal(BridgeError),
}

impl SessionError {
    fn no_access(why: String) -> Self {
        Self::Fatal(BridgeError::NoAccess(why))
    }

    fn from_condition(condition: &str) -> Self {
        Self::Disconnected(format!("it says {condition}"))
    }
}

impl From<io::Error> for SessionError {
    fn from(error: io::Error) -> Self {
        Self::Disconnected(error.to_string())
    }
}

struct Session<'a> {
    account: &'a Account,
    dialect: Dialect,
    shared: &'a SharedState,
    max_stanza_bytes: usize,
}

impl Session<'_> {
    /// Returns `Ok` only when the bridge shuts down.
    async fn run(self, Stream { input, output, .. }: Stream) -> Result<(), SessionError> {
        let (replies, waiting_replies) = mpsc::channel(MAX_WAITING_REPLIES);
        // Stanzas are handled in order, so once the ping is answered, what is sent to the bare JID comes
        // here.
        let _ = replies.try_send(stanzas::PRESENCE.to_owned() + &stanzas::ping(self.account));
        let mut unsent = None;
        let result = tokio::select! {
            // A connection that is known to be closed must not be given a position.
            biased;
            error = self.read(input, replies) => Err(error),
            result = self.write(output, waiting_replies, &mut unsent) => result.map_err(SessionError::from),
        };
        self.shared.update(|state| {
            state.has_xmpp = false;
            state.translator.on_xmpp_lost(unsent);
        });
        result
    }

    async fn read(&self, mut input: Input, replies: mpsc::Sender<String>) -> SessionError {
        let mut is_pinged = false;
        loop {
            let stanza = match timeout(SILENCE_TIMEOUT, input.next()).await {
                Ok(Ok(stanza)) => stanza,
                Ok(Err(error)) => return error.into(),
                Err(_) if is_pinged => return SessionError::Disconnected("it does not answer a ping".into()),
                Err(_) => {
                    let _ = replies.try_send(stanzas::ping(self.account));
                    is_pinged = true;
                    continue;
                }
            };
            is_pinged = false;
            match stanzas::interpret(&stanza, &self.account.jid) {
                Incoming::Command { from, body } => {
                    self.shared.update(|state| state.translator.on_message(from, body))
                }
                Incoming::Bounce { to } => self.shared.update(|state| state.translator.on_bounce(to)),
                Incoming::Query { reply } => {
                    // A reply is dropped if too many wait already.
                    let _ = replies.try_send(reply);
                }
                Incoming::Pong => {
                    if !self.shared.update(|state| std::mem::replace(&mut state.has_xmpp, true)) {
                        tracing::info!("logged in as {} at {}", self.account.jid, self.account.address());
                    }
                }
                Incoming::End { condition: "conflict" } => {
                    return SessionError::Fatal(BridgeError::Replaced(self.account.jid.clone()));
                }
                Incoming::End { condition } => return SessionError::from_condition(condition),
                Incoming::Ignored => {}
            }
            // Without this, a flood of stanzas would starve the answers and the world.
            yield_now().await;
        }
    }

    /// `unsent` holds a message while it is being written.
    async fn write(
        &self,
        mut output: Output,
        mut replies: mpsc::Receiver<String>,
        unsent: &mut Option<OutgoingMessage>,
    ) -> io::Result<()> {
        for number in 0.. {
            let xml = tokio::select! {
                biased;
                Some(reply) = replies.recv() => reply,
                () = self.shared.wait_until(|state| state.translator.has_outgoing()) => {
                    let outgoing = self.shared.update(|state| state.translator.take_outgoing());
                    let Some(outgoing) = outgoing else { continue };
                    stanzas::message(unsent.insert(outgoing), self.dialect, number)
                }
                () = self.shared.wait_until(|state| state.is_shutting_down) => break,
            };
            let fits = xml.len() <= self.max_stanza_bytes;
            if fits {
                send(&mut output, &xml).await?;
            }
            if let Some(outgoing) = unsent.take() {
                self.record_outcome(&outgoing, fits);
            }
            yield_now().await;
        }
        output.write_all(stanzas::FOOTER.as_bytes()).await?;
        output.shutdown().await
    }

    fn record_outcome(&self, outgoing: &OutgoingMessage, was_sent: bool) {
        self.shared.update(|state| {
            let translator = &mut state.translator;
            match outgoing.answer {
                Answer::Picture { .. } if !was_sent => {
                    let limit = self.max_stanza_bytes;
                    let problem = format!("the picture does not fit an XMPP message of {limit} bytes");
                    translator.on_too_large(&outgoing.to, Failure::of("image", problem));
                }
                Answer::Picture { .. } => translator.counts.pictures += 1,
                Answer::Position(_) => translator.counts.positions += u64::from(was_sent),
                Answer::Error(_) => translator.counts.errors += u64::from(was_sent),
            }
        });
    }
}
