//! The side of XMPP: one session at a time.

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
    stanzas::Meaning,
    stream::{Input, Output, Stream, send},
};
use crate::{
    BridgeError, Dialect,
    bridge::Hub,
    command::Failure,
    retry::Retry,
    settings::Account,
    translator::{Answer, Letter},
};

/// In bytes. prosody disconnects a client that sends more, and need not say so beforehand.
pub const MAX_STANZA: usize = 256 << 10;
/// After so much silence the server is pinged, and after as much again it is taken for dead.
const SILENCE: Duration = Duration::from_secs(10);
const MAX_WAITING_REPLIES: usize = 64;

pub async fn keep_connected(account: &Account, dialect: Dialect, hub: &Hub) -> Result<(), BridgeError> {
    let (mut retry, mut has_been_online) = (Retry::default(), false);
    loop {
        let trouble = match login::log_in(account).await {
            Err(trouble) => trouble,
            Ok(stream) => {
                let largest_stanza = largest_stanza(&stream);
                retry.connected();
                hub.change(|state| state.translator.counts.reconnections += u64::from(has_been_online));
                has_been_online = true;
                let Err(trouble) = (Session { account, dialect, hub, largest_stanza }).run(stream).await
                else {
                    return Ok(());
                };
                trouble
            }
        };
        match trouble {
            Trouble::Lasting(error) => return Err(error),
            Trouble::Absent(cause) => {
                let address = account.address();
                let advice = "start one, such as with deploy/prosody/start or `spade run --host localhost`, or name yours with --xmpp";
                retry.wait(format!("no XMPP server answers at {address} ({cause}): {advice}")).await;
            }
            Trouble::Broken(cause) => {
                retry.wait(format!("lost the XMPP server at {} ({cause})", account.address())).await;
            }
        }
    }
}

/// A server may say that it takes less than usual.
fn largest_stanza(stream: &Stream) -> usize {
    let limit =
        stream.features.child("limits", ns::LIMITS).and_then(|limits| limits.child("max-bytes", ns::LIMITS));
    limit.and_then(|limit| limit.text.parse().ok()).unwrap_or(MAX_STANZA).min(MAX_STANZA)
}

/// Why there is no session.
enum Trouble {
    /// Nothing took the connection.
    Absent(String),
    Broken(String),
    /// Trying again would not help.
    Lasting(BridgeError),
}

impl Trouble {
    fn no_access(why: String) -> Self {
        Self::Lasting(BridgeError::NoAccess(why))
    }

    fn said(condition: &str) -> Self {
        Self::Broken(format!("it says {condition}"))
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

struct Session<'a> {
    account: &'a Account,
    dialect: Dialect,
    hub: &'a Hub,
    largest_stanza: usize,
}

impl Session<'_> {
    /// It succeeds only by leaving.
    async fn run(self, Stream { input, output, .. }: Stream) -> Result<(), Trouble> {
        let (replies, waiting_replies) = mpsc::channel(MAX_WAITING_REPLIES);
        // Stanzas are handled in order, so once the ping is answered, what is sent to the bare JID comes
        // here.
        _ = replies.try_send(stanzas::PRESENCE.to_owned() + &stanzas::ping(self.account));
        let mut unsent = None;
        let ending = tokio::select! {
            // A connection that is known to be closed must not be given a position.
            biased;
            trouble = self.read(input, replies) => Err(trouble),
            ending = self.write(output, waiting_replies, &mut unsent) => ending.map_err(Trouble::from),
        };
        self.hub.change(|state| {
            state.has_xmpp = false;
            state.translator.on_xmpp_lost(unsent);
        });
        ending
    }

    async fn read(&self, mut input: Input, replies: mpsc::Sender<String>) -> Trouble {
        let mut is_pinged = false;
        loop {
            let stanza = match timeout(SILENCE, input.next()).await {
                Ok(Ok(stanza)) => stanza,
                Ok(Err(error)) => return error.into(),
                Err(_) if is_pinged => return Trouble::Broken("it does not answer a ping".into()),
                Err(_) => {
                    _ = replies.try_send(stanzas::ping(self.account));
                    is_pinged = true;
                    continue;
                }
            };
            is_pinged = false;
            match stanzas::interpret(&stanza, &self.account.jid) {
                Meaning::Command { from, body } => {
                    self.hub.change(|state| state.translator.on_message(from, body))
                }
                Meaning::Bounce { to } => self.hub.change(|state| state.translator.on_bounce(to)),
                Meaning::Query { reply } => _ = replies.try_send(reply),
                Meaning::Pong => {
                    if !self.hub.change(|state| std::mem::replace(&mut state.has_xmpp, true)) {
                        tracing::info!("logged in as {} at {}", self.account.jid, self.account.address());
                    }
                }
                Meaning::End { condition: "conflict" } => {
                    return Trouble::Lasting(BridgeError::Replaced(self.account.jid.clone()));
                }
                Meaning::End { condition } => return Trouble::said(condition),
                Meaning::Nothing => {}
            }
            // Or a flood would keep the answers and the world waiting.
            yield_now().await;
        }
    }

    /// `unsent` holds a letter while it is being written.
    async fn write(
        &self,
        mut output: Output,
        mut replies: mpsc::Receiver<String>,
        unsent: &mut Option<Letter>,
    ) -> io::Result<()> {
        for number in 0.. {
            let xml = tokio::select! {
                biased;
                Some(reply) = replies.recv() => reply,
                () = self.hub.until(|state| state.translator.has_letters()) => {
                    let letter = self.hub.change(|state| state.translator.take_letter());
                    let Some(letter) = letter else { continue };
                    stanzas::message(unsent.insert(letter), self.dialect, number)
                }
                () = self.hub.until(|state| state.is_leaving) => break,
            };
            let fits = xml.len() <= self.largest_stanza;
            if fits {
                send(&mut output, &xml).await?;
            }
            unsent.take().into_iter().for_each(|letter| self.note(&letter, fits));
            yield_now().await;
        }
        output.write_all(stanzas::FOOTER.as_bytes()).await?;
        output.shutdown().await
    }

    fn note(&self, letter: &Letter, was_sent: bool) {
        self.hub.change(|state| {
            let translator = &mut state.translator;
            match letter.answer {
                Answer::Picture { .. } if !was_sent => {
                    let limit = self.largest_stanza;
                    let problem = format!("the picture does not fit an XMPP message of {limit} bytes");
                    translator.on_too_large(&letter.to, Failure::of("image", problem));
                }
                Answer::Picture { .. } => translator.counts.pictures += 1,
                Answer::Position(_) => translator.counts.positions += u64::from(was_sent),
                Answer::Error(_) => translator.counts.errors += u64::from(was_sent),
            }
        });
    }
}
