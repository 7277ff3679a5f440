//! Sends decisions and memories to the server, split into messages that fit gRPC's limit.

use std::time::Duration;

use ecotone_contract::{AgentId, Decision};
use ecotone_proto::v1::{self, play_request::Message};
use prost::Message as _;
use rustc_hash::FxHashMap;
use tokio::sync::mpsc;

/// The size at which a new message starts. With the last item and any new reason texts, a message stays within 4 MiB.
const PART_BYTES: usize = 1 << 20;
/// The protocol's limit.
const MAX_REASON_CODES: usize = 4096;

pub(super) struct Outbox {
    requests: mpsc::Sender<v1::PlayRequest>,
    /// The codes of the reason texts that the server has been sent. The key is a text's address and length, which is
    /// quicker to hash than the text.
    codes: FxHashMap<(usize, usize), u16>,
}

impl Outbox {
    pub fn new(requests: mpsc::Sender<v1::PlayRequest>) -> Self {
        Self { requests, codes: FxHashMap::default() }
    }

    pub async fn send(&mut self, message: Message) {
        // If the stream has closed, reading the responses reports why.
        _ = self.requests.send(v1::PlayRequest { message: Some(message) }).await;
    }

    /// Sends `decisions`. `last` tells the server that no more follow for their tick.
    pub async fn send_decisions(
        &mut self,
        moment: Option<v1::Moment>,
        decisions: impl Iterator<Item = &(AgentId, Decision)>,
        thinking_time: Duration,
        last: bool,
    ) {
        let mut decisions = decisions.peekable();
        let mut more = last || decisions.peek().is_some();
        while more {
            let mut message = v1::Decisions { moment: moment.clone(), ..Default::default() };
            let mut bytes = 0;
            while let Some((agent, decision)) = decisions.next_if(|_| bytes < PART_BYTES) {
                let code = self.code(decision.reason.text, &mut message);
                bytes += message.push(*agent, decision, code);
            }
            more = decisions.peek().is_some();
            message.more = more || !last;
            message.thinking_ms = Some(thinking_time.as_secs_f32() * 1000.0);
            self.send(Message::Decisions(message)).await;
        }
    }

    /// Sends `memories` in parts. `wrap` makes a message from a part and from whether more parts follow.
    pub async fn send_memories(
        &mut self,
        memories: impl Iterator<Item = v1::Memory>,
        wrap: fn(bool, Vec<v1::Memory>) -> Message,
    ) {
        let mut memories = memories.peekable();
        let mut more = true;
        while more {
            let mut part = Vec::new();
            let mut bytes = 0;
            while let Some(memory) = memories.next_if(|_| bytes < PART_BYTES) {
                bytes += part.push_mut(memory).encoded_len();
            }
            more = memories.peek().is_some();
            self.send(wrap(more, part)).await;
        }
    }

    /// The code of a reason's text, or 0 if the text is empty or the codes have run out. A new text is added to
    /// `message`.
    fn code(&mut self, text: &'static str, message: &mut v1::Decisions) -> u16 {
        let place = (text.as_ptr().addr(), text.len());
        let known = self.codes.len();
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
