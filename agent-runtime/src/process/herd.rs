//! Actors that each think for a share of a process's agents.

use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, Context, Handler, Message};
use ecotone_contract::{AgentId, Decision, Host};
use ecotone_proto::{ClientError, MalformedTable, v1};
use rustc_hash::FxHashSet;

use crate::{RuntimeError, host::Hosted};

/// A process that has reconnected gets its agents back within a tick or two. The memories of those that have not
/// come after this many batches are dropped.
const BATCHES_TO_RETURN: u32 = 600;

/// All the herds of a process.
pub(super) struct Herds(Vec<Addr<Herd>>);

impl Herds {
    /// One on each arbiter, and one on this thread, which has nothing else to do while they think.
    pub fn start(
        arbiters: &[Arbiter],
        host: impl Fn() -> Result<Hosted, RuntimeError>,
    ) -> Result<Self, RuntimeError> {
        let herds = arbiters.len() as u64 + 1;
        let herd = |number| {
            let (held, strayed) = Default::default();
            Ok::<_, RuntimeError>(Herd { host: host()?, number, herds, held, strayed, batches_left: 0 })
        };
        let mut all = Vec::new();
        for (arbiter, number) in arbiters.iter().zip(1..) {
            let herd = herd(number)?;
            all.push(Herd::start_in_arbiter(&arbiter.handle(), |_| herd));
        }
        all.push(herd(0)?.start());
        Ok(Self(all))
    }

    pub async fn think(&self, batch: v1::Percepts) -> Result<Vec<Vec<(AgentId, Decision)>>, RuntimeError> {
        let decisions: Result<_, MalformedTable> =
            self.ask(Think(Arc::new(batch))).await?.into_iter().collect();
        Ok(decisions.map_err(|error| ClientError::Dropped(error.to_string()))?)
    }

    pub async fn recall(&self, recall: v1::Recall) -> Result<impl Iterator<Item = v1::Memory>, RuntimeError> {
        Ok(self.ask(Recall(recall.agents.into())).await?.into_iter().flatten())
    }

    pub async fn copy(&self) -> Result<impl Iterator<Item = v1::Memory>, RuntimeError> {
        Ok(self.ask(CopyAll).await?.into_iter().flatten())
    }

    /// After a reconnection, when it is not known which agents will come back.
    pub async fn stray(&self) -> Result<(), RuntimeError> {
        self.ask(Stray).await.map(drop)
    }

    async fn ask<M>(&self, message: M) -> Result<Vec<M::Result>, RuntimeError>
    where
        M: Message<Result: Send> + Clone + Send + 'static,
        Herd: Handler<M>,
    {
        let (replies, mut results) =
            (self.0.iter().map(|herd| herd.send(message.clone())).collect::<Vec<_>>(), Vec::new());
        for reply in replies {
            results.push(
                reply
                    .await
                    .map_err(|error| RuntimeError::Mind(format!("a herd of minds stopped: {error}")))?,
            );
        }
        Ok(results)
    }
}

/// Owns the minds and memories of the agents whose ids fall to it.
struct Herd {
    host: Hosted,
    number: u64,
    herds: u64,
    held: FxHashSet<AgentId>,
    /// Those that it held when the connection was lost.
    strayed: Vec<AgentId>,
    batches_left: u32,
}

impl Herd {
    fn owns(&self, agent: AgentId) -> bool {
        self.herds == 1 || agent.0 % self.herds == self.number
    }

    fn take_news(&mut self, batch: &v1::Percepts) {
        for agent in
            batch.released.iter().copied().chain(batch.deaths.iter().map(|death| death.agent)).map(AgentId)
        {
            if self.held.remove(&agent) {
                self.host.forget(agent);
            }
        }
        for agent in
            batch.granted.iter().copied().chain(batch.births.iter().map(|birth| birth.agent)).map(AgentId)
        {
            self.held.extend(self.owns(agent).then_some(agent));
        }
        for memory in batch.memories.iter().filter(|memory| self.owns(AgentId(memory.agent))) {
            let (agent, species, memory) = memory.clone().into_parts();
            self.host.take_over(agent, species, &memory);
        }
        self.batches_left = self.batches_left.saturating_sub(1);
        if self.batches_left == 0 {
            self.strayed
                .drain(..)
                .filter(|agent| !self.held.contains(agent))
                .for_each(|agent| self.host.forget(agent));
        }
    }
}

impl Actor for Herd {
    type Context = Context<Self>;
}

/// Actors exchange batches, since a message costs more than a decision.
#[derive(Clone)]
struct Think(Arc<v1::Percepts>);

impl Message for Think {
    type Result = Result<Vec<(AgentId, Decision)>, MalformedTable>;
}

impl Handler<Think> for Herd {
    type Result = <Think as Message>::Result;

    fn handle(&mut self, Think(batch): Think, _: &mut Context<Self>) -> Self::Result {
        self.take_news(&batch);
        let tick = batch.moment.as_ref().map_or(0, |moment| moment.tick);
        let percepts: usize = batch.tables.iter().map(v1::PerceptTable::count).sum();
        let mut decisions = Vec::with_capacity(percepts / self.herds as usize);
        for table in &batch.tables {
            table.read(
                tick,
                |agent| self.owns(agent),
                |percept| decisions.push((percept.agent, self.host.decide(percept))),
            )?;
        }
        Ok(decisions)
    }
}

#[derive(Clone)]
struct Recall(Arc<[u64]>);

impl Message for Recall {
    type Result = Vec<v1::Memory>;
}

impl Handler<Recall> for Herd {
    type Result = Vec<v1::Memory>;

    fn handle(&mut self, Recall(agents): Recall, _: &mut Context<Self>) -> Self::Result {
        let own = agents.iter().copied().map(AgentId).filter(|&agent| self.owns(agent));
        own.filter_map(|agent| Some(v1::Memory::of(agent, self.host.hand_over(agent)?))).collect()
    }
}

#[derive(Clone)]
struct CopyAll;

impl Message for CopyAll {
    type Result = Vec<v1::Memory>;
}

impl Handler<CopyAll> for Herd {
    type Result = Vec<v1::Memory>;

    fn handle(&mut self, _: CopyAll, _: &mut Context<Self>) -> Self::Result {
        let held = self.host.memories().into_iter().filter(|(agent, ..)| self.held.contains(agent));
        held.map(|(agent, species, memory)| v1::Memory {
            species: species.into(),
            ..v1::Memory::of(agent, memory)
        })
        .collect()
    }
}

#[derive(Clone)]
struct Stray;

impl Message for Stray {
    type Result = ();
}

impl Handler<Stray> for Herd {
    type Result = ();

    fn handle(&mut self, _: Stray, _: &mut Context<Self>) {
        self.strayed.extend(self.held.drain());
        self.batches_left = BATCHES_TO_RETURN;
    }
}
