//! The way back to the server.

use std::time::Duration;

use ecotone_contract::{AgentId, Decision};
use ecotone_proto::v1::{self, play_request::Message};
use prost::Message as _;
use rustc_hash::FxHashMap;
use tokio::sync::mpsc;

/// With the last item and new wordings, a message stays within 4 MiB.
const PART_BYTES: usize = 1 << 20;
/// The protocol's limit.
const MAX_REASON_CODES: usize = 4096;

pub(super) struct Answers {
    outbox: mpsc::Sender<v1::PlayRequest>,
    /// The wordings that the server has been told, by their place in memory, which is quicker to hash than they are.
    codes: FxHashMap<(usize, usize), u16>,
}

impl Answers {
    pub fn new(outbox: mpsc::Sender<v1::PlayRequest>) -> Self {
        Self { outbox, codes: FxHashMap::default() }
    }

    pub async fn send(&mut self, message: Message) {
        // If the stream has closed, its other half says why.
        _ = self.outbox.send(v1::PlayRequest { message: Some(message) }).await;
    }

    /// Sends `decisions`, and if they are the `last` for their tick says so.
    pub async fn decide(
        &mut self,
        moment: Option<v1::Moment>,
        decisions: impl Iterator<Item = &(AgentId, Decision)>,
        thought: Duration,
        last: bool,
    ) {
        let mut decisions = decisions.peekable();
        let mut more = last || decisions.peek().is_some();
        while more {
            let (mut message, mut bytes) =
                (v1::Decisions { moment: moment.clone(), ..Default::default() }, 0);
            while let Some((agent, decision)) = decisions.next_if(|_| bytes < PART_BYTES) {
                let code = self.code(decision.reason.text, &mut message);
                bytes += message.push(*agent, decision, code);
            }
            more = decisions.peek().is_some();
            (message.more, message.thinking_ms) = (more || !last, Some(thought.as_secs_f32() * 1000.0));
            self.send(Message::Decisions(message)).await;
        }
    }

    /// Sends `memories` in parts, which `wrap` makes into messages given whether more follow.
    pub async fn remember(
        &mut self,
        memories: impl Iterator<Item = v1::Memory>,
        wrap: fn(bool, Vec<v1::Memory>) -> Message,
    ) {
        let (mut memories, mut more) = (memories.peekable(), true);
        while more {
            let (mut part, mut bytes) = (Vec::new(), 0);
            while let Some(memory) = memories.next_if(|_| bytes < PART_BYTES) {
                bytes += part.push_mut(memory).encoded_len();
            }
            more = memories.peek().is_some();
            self.send(wrap(more, part)).await;
        }
    }

    /// The code of a wording, or 0. A new one is added to `message`.
    fn code(&mut self, text: &'static str, message: &mut v1::Decisions) -> u16 {
        let (place, known) = ((text.as_ptr().addr(), text.len()), self.codes.len());
        match self.codes.get(&place) {
            Some(&code) => code,
            None if text.is_empty() || known == MAX_REASON_CODES => 0,
            None => {
                message.reason_texts.insert(known as u32 + 1, text.chars().take(256).collect());
                *self.codes.entry(place).or_insert(known as u16 + 1)
            }
        }
    }
}
