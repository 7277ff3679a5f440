//! Agents passing from one controller to another, with their memory.
//!
//! An agent whose memory is in a client is held, and so gets no percept, until that client has sent it. If that is
//! within the deadline no tick has passed, and the history is as if the agent had never moved.

use std::{collections::BTreeMap, time::Instant};

use ecotone_contract::{AgentId, Flags, PackedMemory, SpeciesId};
use ecotone_proto::v1::{self, NoticeKind};
use ecotone_recording::internal::Entry;
use ecotone_world::Control;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Session, Waiting};
use crate::{
    ClientId, LOCAL,
    client::is_small,
    roster::{NOBODY, Resident},
};

struct Move {
    species: SpeciesId,
    from: ClientId,
    to: Control,
    /// Its memory has been asked for, and has not come.
    is_recalled: bool,
    memory: Option<PackedMemory>,
}

/// The agents that are between two controllers.
#[derive(Default)]
pub(super) struct Transit {
    moves: FxHashMap<AgentId, Move>,
    /// Whether any may have stopped waiting for its memory.
    has_arrivals: bool,
    /// The last tick at which memories were asked for.
    recalled_at: Option<u64>,
}

impl Transit {
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// For a newborn that does not stay with its mother's controller.
    pub fn note_foundling(&mut self, agent: AgentId, species: SpeciesId) {
        self.moves.insert(
            agent,
            Move { species, from: NOBODY.controller, to: NOBODY, is_recalled: false, memory: None },
        );
    }

    /// Those that are held until their memory comes.
    pub fn recalled(&self) -> impl Iterator<Item = (AgentId, SpeciesId)> {
        self.moves.iter().filter(|(_, one)| one.is_recalled).map(|(&agent, one)| (agent, one.species))
    }

    /// Lets this tick wait for memories once more.
    pub fn allow_recall(&mut self) {
        self.recalled_at = None;
    }

    /// Whose it still was, if it was on its way.
    pub fn note_death(&mut self, agent: AgentId) -> Option<ClientId> {
        self.moves.remove(&agent).map(|one| one.from)
    }

    /// Stops waiting for the memories of a client that has gone.
    pub fn give_up_on(&mut self, client: ClientId) {
        self.moves.values_mut().filter(|one| one.from == client).for_each(|one| one.is_recalled = false);
        self.has_arrivals = true;
    }
}

impl Session {
    /// Between two ticks, passes agents on as joins, departures, births and deaths call for.
    pub fn settle(&mut self, now: Instant) -> Result<(), Waiting> {
        self.drop_the_silent(now);
        // One wait for memories in a tick, or else clients that keep coming and going could stop the world.
        if !self.roster.is_settled() && self.transit.recalled_at != Some(self.world.tick()) {
            self.share_out(now);
        }
        self.poll(now)?;
        if std::mem::take(&mut self.transit.has_arrivals) {
            self.complete_moves(now);
        }
        self.see_off(now);
        Ok(())
    }

    fn share_out(&mut self, now: Instant) {
        let residents = |species| {
            let resident = |one: ecotone_world::Specimen| Resident {
                id: one.id,
                control: self.transit.moves.get(&one.id).map_or(one.control, |moving| moving.to),
                is_juvenile: one.flags.has(Flags::JUVENILE),
                age_seconds: one.age_seconds,
            };
            self.world.specimens(species).map(resident).collect()
        };
        let changes = self.roster.share_out(residents);
        if changes.is_empty() {
            return;
        }
        let keeps_memory = |id| self.clients.get(&id).map(|client| client.keeps_memory);
        let mut recalls = BTreeMap::<ClientId, Vec<AgentId>>::new();
        self.world.assign(|agent, species, before| {
            let Some(&to) = changes.get(&agent) else { return before };
            if let Some(moving) = self.transit.moves.get_mut(&agent) {
                moving.to = to;
                return before;
            }
            let from = before.controller;
            let is_recalled = keeps_memory(from) == Some(true) && keeps_memory(to.controller) != Some(false);
            if is_recalled {
                recalls.entry(from).or_default().push(agent);
            }
            self.transit.moves.insert(agent, Move { species, from, to, is_recalled, memory: None });
            Control::held(from)
        });
        self.transit.has_arrivals = true;
        if recalls.is_empty() {
            return;
        }
        let (moment, round) = (self.moment(), self.barrier.next_round());
        for (id, agents) in &recalls {
            let Some(client) = self.clients.get_mut(id) else { continue };
            // What it is asked for may still be among its news.
            client.flush(&moment, round, now);
            client.recall(agents, round, now);
        }
        self.barrier.open(&recalls.into_keys().collect::<Vec<_>>(), now);
        self.transit.recalled_at = Some(moment.tick);
    }

    pub(super) fn take_memories(&mut self, id: ClientId, answer: v1::Memories, now: Instant) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let tick = self.world.tick();
        let Some(recall) = client.recalls.front() else {
            return client.notify(NoticeKind::StaleAnswer, tick, "no Recall is awaiting an answer".into());
        };
        let mut refused = 0;
        for memory in answer.memories {
            let (agent, bytes) = (AgentId(memory.agent), memory.data.len());
            if !is_small(&memory) || bytes > client.memory_room || !recall.agents.contains(&agent) {
                refused += 1;
            } else if let Some(moving) = self.transit.moves.get_mut(&agent) {
                client.memory_room -= bytes;
                moving.memory = Some(memory.into_parts().2);
            }
        }
        self.barrier.heard(id, now);
        if let Some(recall) = client.recalls.pop_front_if(|_| !answer.more) {
            for agent in recall.agents {
                self.transit.moves.entry(agent).and_modify(|moving| moving.is_recalled = false);
            }
            self.transit.has_arrivals = true;
            recall.ends.inspect(|&round| self.barrier.answered(id, round, now));
        }
        if refused > 0 {
            let text = format!("{refused} memories were too large, or of agents that were not recalled");
            client.notify(NoticeKind::NotYourAgent, tick, text);
        }
    }

    /// Gives the agents that wait for nothing to their new controllers.
    fn complete_moves(&mut self, now: Instant) {
        let mut arrived: FxHashMap<_, _> =
            self.transit.moves.extract_if(|_, moving| !moving.is_recalled).collect();
        if arrived.is_empty() {
            return;
        }
        let mut losses = BTreeMap::<ClientId, FxHashSet<AgentId>>::new();
        arrived.iter().for_each(|(&agent, moving)| _ = losses.entry(moving.from).or_default().insert(agent));
        let moment = self.moment();
        for (id, agents) in &losses {
            let Some(client) = self.clients.get_mut(id) else { continue };
            // A batch lists losses first, so the gains that came before these must go ahead.
            client.flush(&moment, 0, now);
            client.batches.values_mut().for_each(|batch| batch.void(agents));
        }
        // By way of nobody, so that an open question lapses even if the agent ends up where it started.
        let mut passing = Vec::new();
        self.world.assign(|agent, species, before| {
            arrived.remove(&agent).map_or(before, |moving| {
                passing.push((agent, species, moving));
                NOBODY
            })
        });
        let (mut controls, mut moves) = (FxHashMap::default(), Vec::new());
        for (agent, species, Move { from, mut to, mut memory, .. }) in passing {
            match self.clients.get_mut(&from) {
                Some(client) => {
                    client.status.agents -= 1;
                    client.news.note_release(agent);
                }
                None => memory = memory.or(self.world.hand_over(agent)),
            }
            if let Some(client) = self.clients.get_mut(&to.controller) {
                memory.take_if(|_| !client.keeps_memory);
                client.status.agents += 1;
                client.news.note_grant(agent, species, memory.clone());
                self.world.losses.note_move(agent, Some(client.is_outside[usize::from(species)]));
            } else {
                self.world.losses.note_move(agent, None);
                memory.iter().for_each(|memory| self.world.take_over(agent, species, memory));
                // A client that has gone since the share-out has left the species to be shared out again.
                to = Control::new(LOCAL, 0);
            }
            controls.insert(agent, to);
            moves.push((agent, species, to.controller, memory));
        }
        self.world.assign(|agent, _, before| controls.get(&agent).copied().unwrap_or(before));
        self.world.note(|| Entry::Moved(moves));
    }
}
