//! What the server keeps for one client: its queue of messages, its news, and its open questions.

use std::collections::BTreeMap;

use ecotone_proto::v1::{self, play_response};
use ecotone_world::{Birth, Death, Handle};
use futures_util::{Stream, StreamExt, stream};
use prost::Message;
use rustc_hash::FxHashMap;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

/// A client that leaves so many batches unread, or four times as many unanswered, is dropped. An agent has at
/// most one open percept, so the bytes that wait are bounded by the population as well.
const MOST_BATCHES: usize = 2048;
/// Leaves room under gRPC's default limit of 4 MiB.
const PART_BYTES: usize = 3 << 20;

/// The server's end of a client's stream of responses. Dropping it ends the stream, after what is queued.
pub(crate) struct Outbox {
    batches: mpsc::Sender<Vec<play_response::Message>>,
    ending: oneshot::Sender<Status>,
}

impl Outbox {
    pub fn new() -> (Self, impl Stream<Item = Result<v1::PlayResponse, Status>>) {
        let ((batches, queued), (ending, failure)) =
            (mpsc::channel::<Vec<_>>(MOST_BATCHES), oneshot::channel());
        let responses = ReceiverStream::new(queued).flat_map(stream::iter);
        let failure = stream::once(failure).filter_map(|status| std::future::ready(status.ok().map(Err)));
        (
            Self { batches, ending },
            responses.map(|message| Ok(v1::PlayResponse { message: Some(message) })).chain(failure),
        )
    }

    pub fn fail(self, status: Status) {
        _ = self.ending.send(status);
    }
}

pub(crate) struct Client {
    pub name: String,
    pub outbox: Outbox,
    /// The agents that each unanswered batch asked about, by tick.
    pub questions: BTreeMap<u64, FxHashMap<u64, Handle>>,
    news: v1::Percepts,
    asked: FxHashMap<u64, Handle>,
    overflowed: bool,
}

impl Client {
    pub fn new(name: String, outbox: Outbox) -> Self {
        let (questions, news, asked) = Default::default();
        Self { name, outbox, questions, news, asked, overflowed: false }
    }

    /// Whether it has stopped reading or answering for so long that it must be dropped.
    pub fn is_swamped(&self) -> bool {
        self.overflowed || self.questions.len() > 4 * MOST_BATCHES
    }

    pub fn send(&mut self, messages: Vec<play_response::Message>) {
        // A closed queue is for the connection to report.
        self.overflowed |=
            matches!(self.outbox.batches.try_send(messages), Err(mpsc::error::TrySendError::Full(_)));
    }

    pub fn notify(&mut self, kind: v1::NoticeKind, tick: u64, text: String) {
        self.send(vec![play_response::Message::Notice(v1::Notice { kind: kind.into(), tick, text })]);
    }

    pub fn ask(&mut self, handle: Handle, percept: v1::Percept) {
        self.asked.insert(percept.agent, handle);
        self.news.percepts.push(percept);
    }

    pub fn note_birth(&mut self, birth: &Birth) {
        let (agent, species, mother, father) =
            (birth.agent.0, birth.species.into(), birth.mother.0, birth.father.0);
        self.news.births.push(v1::Birth { agent, species, mother, father });
    }

    pub fn note_death(&mut self, death: &Death) {
        self.news.deaths.push(v1::Death {
            agent: death.agent.0,
            species: death.species.into(),
            cause: death.cause.name().into(),
            killer: death.killer.map_or(0, |(killer, _)| killer.0),
            outcomes: death.outcomes.iter().map(Into::into).collect(),
        });
    }

    pub fn note_release(&mut self, agent: u64) {
        self.news.released.push(agent);
    }

    /// Sends all that has been noted and asked, if anything has. Returns whether an answer is expected.
    pub fn flush(&mut self, moment: &v1::Moment) -> bool {
        let news = std::mem::take(&mut self.news);
        if news == v1::Percepts::default() {
            return false;
        }
        let answer_expected = !self.asked.is_empty();
        if answer_expected {
            self.questions.insert(moment.tick, std::mem::take(&mut self.asked));
        }
        let mut parts = Parts { done: Vec::new(), part: v1::Percepts::default(), bytes: 0 };
        // Losses come first: an agent may have been released and handed back since the last batch.
        news.released.into_iter().for_each(|agent| parts.room_for(10).released.push(agent));
        news.deaths.into_iter().for_each(|death| parts.room_for(death.encoded_len()).deaths.push(death));
        news.births.into_iter().for_each(|birth| parts.room_for(birth.encoded_len()).births.push(birth));
        news.percepts
            .into_iter()
            .for_each(|percept| parts.room_for(percept.encoded_len()).percepts.push(percept));
        parts.done.push(v1::Percepts { answer_expected, ..parts.part });
        let dated =
            |part| play_response::Message::Percepts(v1::Percepts { moment: Some(moment.clone()), ..part });
        self.send(parts.done.into_iter().map(dated).collect());
        answer_expected
    }
}

/// A batch, being cut into messages.
struct Parts {
    done: Vec<v1::Percepts>,
    part: v1::Percepts,
    bytes: usize,
}

impl Parts {
    fn room_for(&mut self, bytes: usize) -> &mut v1::Percepts {
        const TAG_AND_LENGTH: usize = 4;
        if self.bytes + bytes > PART_BYTES {
            self.done.push(v1::Percepts { more: true, ..std::mem::take(&mut self.part) });
            self.bytes = 0;
        }
        self.bytes += bytes + TAG_AND_LENGTH;
        &mut self.part
    }
}
