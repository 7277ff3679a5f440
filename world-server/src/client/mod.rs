//! What the server keeps for one client: its queue of messages, its news, and what it owes.

mod batch;
mod news;
mod outbox;

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use ecotone_contract::{AgentId, PackedMemory};
use ecotone_proto::v1::{self, play_response};
use rustc_hash::{FxHashMap, FxHashSet};
use tonic::Status;

pub(crate) use self::{
    batch::Match,
    news::{Form, Sheet},
    outbox::Outbox,
};
use self::{batch::OpenBatch, news::News, outbox::MAX_BATCHES};
use crate::barrier::Round;

/// Messages and decisions that a client may send before it has been asked anything.
const FREE_ITEMS: i64 = 4096;
/// And for each thing that it is asked. Answering everything twice, a message for each decision, stays within this.
const ITEMS_PER_QUESTION: i64 = 4;
/// The protocol's limit.
const MAX_RECALLED: usize = 1 << 18;
/// Of the memories that are on their way from one client.
const MAX_MEMORY_BYTES: usize = 1 << 30;
/// The protocol's limits.
const MAX_WORDINGS: usize = 4096;
const MAX_WORDING: usize = 256;
const MAX_MIND_NAME: usize = 256;

/// Whether a memory that a client has sent is within the protocol's limits.
pub(crate) fn is_small(memory: &v1::Memory) -> bool {
    memory.data.len() <= PackedMemory::LARGEST && memory.mind.len() <= MAX_MIND_NAME
}

/// One `Recall` that has not been answered in full.
pub(crate) struct OpenRecall {
    pub agents: FxHashSet<AgentId>,
    pub sent: Instant,
    /// If it is the last of its round, that round.
    pub ends: Option<Round>,
}

pub(crate) struct Client {
    pub outbox: Outbox,
    pub form: Form,
    pub keeps_memory: bool,
    pub is_leaving: bool,
    /// For each species, whether it would drive that with another mind than the scenario's.
    pub is_outside: Vec<bool>,
    /// An action that comes more ticks than this after its percept is refused.
    pub max_lag_ticks: u64,
    pub news: News,
    /// By tick.
    pub batches: BTreeMap<u64, OpenBatch>,
    /// Oldest first.
    pub recalls: VecDeque<OpenRecall>,
    /// How many more bytes of memories it may send for those.
    pub memory_room: usize,
    /// Whether it answers `CopyRequest`.
    pub gives_copies: bool,
    /// The tick of the one that it has not answered in full, and how many more bytes it may send for it.
    pub open_copies: Option<(u64, usize)>,
    /// Of its reasons, by code.
    pub wordings: FxHashMap<u16, String>,
    /// All but what the barrier knows.
    pub status: v1::ClientStatus,
    /// How many more messages and decisions it may send before that is a flood.
    credit: i64,
}

impl Client {
    pub fn new(status: v1::ClientStatus, form: Form, keeps_memory: bool, outbox: Outbox) -> Self {
        let (news, batches, recalls, gives_copies, open_copies, wordings) = Default::default();
        let (is_leaving, memory_room, credit) = (false, MAX_MEMORY_BYTES, FREE_ITEMS);
        Self {
            outbox,
            form,
            keeps_memory,
            is_leaving,
            is_outside: Vec::new(),
            max_lag_ticks: 0,
            news,
            batches,
            recalls,
            memory_room,
            gives_copies,
            open_copies,
            wordings,
            status,
            credit,
        }
    }

    /// Why it must be dropped, if it must.
    pub fn fault(&self) -> Option<Status> {
        if self.credit < 0 {
            Some(Status::resource_exhausted("it sent far more than it was asked for"))
        } else if self.outbox.has_overflowed || self.batches.len() + self.recalls.len() > 4 * MAX_BATCHES {
            Some(Status::resource_exhausted("it stopped reading or answering its batches"))
        } else {
            None
        }
    }

    /// Counts a message with so many decisions or memories.
    pub fn charge(&mut self, items: usize) {
        self.credit -= 1 + items as i64;
    }

    pub fn notify(&mut self, kind: v1::NoticeKind, tick: u64, text: String) {
        self.outbox.send(vec![play_response::Message::Notice(v1::Notice { kind: kind.into(), tick, text })]);
    }

    /// Sends its news, if it has any. Returns whether an answer is expected, which will be to `round`.
    pub fn flush(&mut self, moment: &v1::Moment, round: Round, now: Instant) -> bool {
        let (parts, handles) = std::mem::take(&mut self.news).into_parts(moment);
        if !parts.is_empty() {
            self.outbox.send(parts.into_iter().map(play_response::Message::Percepts).collect());
        }
        let is_asked = !handles.is_empty();
        if is_asked {
            self.credit += ITEMS_PER_QUESTION * (1 + handles.len() as i64);
            self.batches.insert(moment.tick, OpenBatch::new(round, now, handles));
        }
        is_asked
    }

    pub fn recall(&mut self, agents: &[AgentId], round: Round, now: Instant) {
        if self.recalls.is_empty() {
            self.memory_room = MAX_MEMORY_BYTES;
        }
        let (mut messages, last) = (Vec::new(), agents.len().div_ceil(MAX_RECALLED));
        for (agents, number) in agents.chunks(MAX_RECALLED).zip(1..) {
            self.credit += ITEMS_PER_QUESTION * (1 + agents.len() as i64);
            let ends = (number == last).then_some(round);
            self.recalls.push_back(OpenRecall { agents: agents.iter().copied().collect(), sent: now, ends });
            let agents = agents.iter().map(|agent| agent.0).collect();
            messages.push(play_response::Message::Recall(v1::Recall { agents }));
        }
        self.outbox.send(messages);
    }

    /// Unless it gives none, or has not answered the last time.
    pub fn ask_for_copies(&mut self, tick: u64) {
        if self.gives_copies && self.open_copies.is_none() {
            self.credit += ITEMS_PER_QUESTION * (1 + self.status.agents as i64);
            self.open_copies = Some((tick, MAX_MEMORY_BYTES));
            self.outbox.send(vec![play_response::Message::CopyRequest(v1::CopyRequest {})]);
        }
    }

    /// Returns the code and what is kept of the wording, if it is new and there is room for it.
    pub fn learn_wording(&mut self, code: u32, text: &str) -> Option<(u16, &str)> {
        let is_new = |code: &u16| {
            *code != 0 && self.wordings.len() < MAX_WORDINGS && !self.wordings.contains_key(code)
        };
        let code = code.try_into().ok().filter(is_new)?;
        Some((code, self.wordings.entry(code).or_insert(text.chars().take(MAX_WORDING).collect())))
    }

    pub fn note_latency(&mut self, latency: Duration) {
        let (status, milliseconds) = (&mut self.status, latency.as_secs_f64() * 1000.0);
        let weight = if status.latency_ms == 0.0 { 1.0 } else { 1.0 / 16.0 };
        status.latency_ms += weight * (milliseconds - status.latency_ms);
        status.worst_latency_ms = status.worst_latency_ms.max(milliseconds);
    }
}
