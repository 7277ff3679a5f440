//! A simulated agent process, and the link to it.

use std::{
    collections::{BTreeSet, VecDeque},
    time::{Duration, Instant},
};

use ecotone_contract::{AgentId, Host};
use ecotone_proto::{
    PROTOCOL_VERSION,
    v1::{self, play_request, play_response},
};
use futures_util::{FutureExt, StreamExt, stream::BoxStream};
use tonic::Status;

use crate::{
    ClientId,
    client::Outbox,
    session::{Arrival, Session},
};

struct Wire {
    id: ClientId,
    responses: BoxStream<'static, Result<v1::PlayResponse, Status>>,
    /// The agents that it has, by all that the server has sent, whether or not that has arrived.
    told: BTreeSet<u64>,
    /// Each with the time at which it arrives.
    down: VecDeque<(Instant, play_response::Message)>,
    up: VecDeque<(Instant, play_request::Message)>,
}

pub(super) struct Peer {
    hello: v1::Hello,
    host: Box<dyn Host>,
    wire: Option<Wire>,
    /// One way.
    pub latency: Duration,
    pub frozen_until: Option<Instant>,
    /// Nothing passes, and neither end is told.
    pub is_cut: bool,
    /// It sends every decision twice.
    pub repeats: bool,
}

impl Peer {
    pub fn new(number: usize, claims: Vec<v1::Claim>, host: Box<dyn Host>) -> Self {
        let (name, key) = (format!("peer {number}"), format!("key {number}"));
        let (protocol_version, tables, keeps_memory, detached) = (PROTOCOL_VERSION, true, true, false);
        let hello = v1::Hello {
            max_lag_seconds: None,
            protocol_version,
            name,
            claims,
            detached,
            tables,
            keeps_memory,
            key,
            minds: Vec::new(),
        };
        let latency = Duration::from_millis(10 * (number as u64 % 3));
        Self { hello, host, wire: None, latency, frozen_until: None, is_cut: false, repeats: false }
    }

    pub fn is_connected(&self) -> bool {
        self.wire.is_some()
    }

    pub fn told_to(&self, id: ClientId) -> Option<Vec<u64>> {
        self.wire.as_ref().filter(|wire| wire.id == id).map(|wire| wire.told.iter().copied().collect())
    }

    /// Opens a new stream, and says nothing on the old one.
    pub fn connect(&mut self, session: &mut Session) {
        let (outbox, responses) = Outbox::new();
        let joined =
            session.join(Arrival { hello: self.hello.clone(), token: None, address: String::new(), outbox });
        // If the old one was leaving, the server has not taken the new one for it.
        self.kill(session);
        let (told, down, up) = Default::default();
        self.wire = joined.ok().map(|id| Wire { id, responses: responses.boxed(), told, down, up });
        self.is_cut = false;
    }

    pub fn leave(&mut self, now: Instant) {
        let leave = (now + self.latency, play_request::Message::Leave(v1::Leave {}));
        self.wire.iter_mut().for_each(|wire| wire.up.push_back(leave.clone()));
    }

    pub fn kill(&mut self, session: &mut Session) {
        self.wire.take().inspect(|wire| session.dismiss(wire.id, None));
    }

    /// Puts what the server has sent on the wire, and checks it against what it had sent before.
    pub fn collect(&mut self, now: Instant) {
        let Some(wire) = &mut self.wire else { return };
        while let Some(response) = wire.responses.next().now_or_never() {
            let Some(Ok(v1::PlayResponse { message: Some(message) })) = response else {
                self.wire = None;
                return;
            };
            if let play_response::Message::Percepts(batch) = &message {
                let mut losses =
                    batch.released.iter().copied().chain(batch.deaths.iter().map(|death| death.agent));
                assert!(
                    losses.all(|agent| wire.told.remove(&agent)),
                    "it lost an agent that it did not have"
                );
                let mut gains =
                    batch.granted.iter().copied().chain(batch.births.iter().map(|birth| birth.agent));
                assert!(gains.all(|agent| wire.told.insert(agent)), "it gained an agent that it had");
                for table in &batch.tables {
                    table.read(0, |_| true, |percept| assert!(wire.told.contains(&percept.agent.0))).unwrap();
                }
            }
            wire.down.push_back((now + self.latency, message));
        }
    }

    /// Delivers what has arrived, both ways.
    pub fn exchange(&mut self, session: &mut Session, now: Instant) {
        self.collect(now);
        let is_stuck = self.is_cut || self.frozen_until.is_some_and(|until| now < until);
        let Some(wire) = self.wire.as_mut().filter(|_| !is_stuck) else { return };
        while let Some((_, message)) = wire.down.pop_front_if(|(arrives, _)| *arrives <= now) {
            let answer = think(&*self.host, message);
            let again = answer
                .clone()
                .filter(|answer| self.repeats && matches!(answer, play_request::Message::Decisions(_)));
            wire.up.extend(answer.into_iter().chain(again).map(|answer| (now + self.latency, answer)));
        }
        while let Some((_, message)) = wire.up.pop_front_if(|(arrives, _)| *arrives <= now) {
            session.hear(wire.id, Some(message), now);
        }
    }
}

fn think(host: &dyn Host, message: play_response::Message) -> Option<play_request::Message> {
    match message {
        play_response::Message::Recall(recall) => {
            let agents = recall.agents.into_iter().map(AgentId);
            let memories =
                agents.filter_map(|agent| Some(v1::Memory::of(agent, host.hand_over(agent)?))).collect();
            Some(play_request::Message::Memories(v1::Memories { more: false, memories }))
        }
        play_response::Message::Percepts(batch) => {
            for (agent, species, memory) in batch.memories.into_iter().map(v1::Memory::into_parts) {
                host.take_over(agent, species, &memory);
            }
            let tick = batch.moment.as_ref()?.tick;
            let mut answer = v1::Decisions { moment: batch.moment, ..Default::default() };
            for table in &batch.tables {
                table
                    .read(tick, |_| true, |percept| _ = answer.push(percept.agent, &host.decide(percept), 0))
                    .unwrap();
            }
            batch.answer_expected.then_some(play_request::Message::Decisions(answer))
        }
        _ => None,
    }
}
