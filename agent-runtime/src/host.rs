//! Keeps each animal's memory, and keeps a mind's panic from spreading.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Mutex, MutexGuard, PoisonError},
};

use ecotone_contract::{AgentId, Decision, Host, Mind, PackedMemory, Percept, SpeciesId, Stream};
use rustc_hash::FxHashMap;

/// Memories are spread over this many locks, so that threads seldom meet.
const SHELVES: usize = 64;

/// A [`Mind`] together with its memories, whatever their type.
pub(crate) trait AnyMind: Send + Sync {
    fn decide(&self, percept: &Percept, random: &mut Stream) -> Decision;
    fn forget(&self, agent: AgentId);
    fn hand_over(&self, agent: AgentId) -> Option<PackedMemory>;
    fn memories(&self) -> Vec<(AgentId, PackedMemory)>;
    fn take_over(&self, agent: AgentId, memory: &PackedMemory);
    fn is_brief(&self) -> bool;
}

pub(crate) struct Remembering<M: Mind> {
    /// Labels its packed memories.
    name: String,
    mind: M,
    shelves: [Mutex<FxHashMap<AgentId, M::Memory>>; SHELVES],
}

impl<M: Mind> Remembering<M> {
    pub fn new(name: &str, mind: M) -> Self {
        Self { name: name.into(), mind, shelves: std::array::from_fn(|_| Mutex::default()) }
    }

    fn shelf(&self, agent: AgentId) -> MutexGuard<'_, FxHashMap<AgentId, M::Memory>> {
        self.shelves[agent.0 as usize % SHELVES].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pack(&self, agent: AgentId, memory: &M::Memory) -> Option<PackedMemory> {
        let data = catch_unwind(AssertUnwindSafe(|| self.mind.pack(memory))).ok()??;
        if data.len() > PackedMemory::LARGEST {
            tracing::warn!(
                "the memory of agent {agent}, at {} bytes, is too large to pass on or to save",
                data.len()
            );
            return None;
        }
        Some(PackedMemory { mind: self.name.clone(), data })
    }
}

impl<M: Mind> AnyMind for Remembering<M> {
    fn decide(&self, percept: &Percept, random: &mut Stream) -> Decision {
        if size_of::<M::Memory>() == 0 {
            return self.mind.decide(&mut M::Memory::default(), percept, random);
        }
        // Taken off the shelf, so that a slow mind holds no lock and a panic leaves no half-written memory.
        let mut memory = self.shelf(percept.agent).remove(&percept.agent).unwrap_or_default();
        let decision = self.mind.decide(&mut memory, percept, random);
        self.shelf(percept.agent).insert(percept.agent, memory);
        decision
    }

    fn forget(&self, agent: AgentId) {
        if size_of::<M::Memory>() != 0 {
            self.shelf(agent).remove(&agent);
        }
    }

    fn hand_over(&self, agent: AgentId) -> Option<PackedMemory> {
        let memory = self.shelf(agent).remove(&agent)?;
        self.pack(agent, &memory)
    }

    fn memories(&self) -> Vec<(AgentId, PackedMemory)> {
        let mut all = Vec::new();
        for shelf in &self.shelves {
            let shelf = shelf.lock().unwrap_or_else(PoisonError::into_inner);
            all.extend(shelf.iter().filter_map(|(&agent, memory)| Some((agent, self.pack(agent, memory)?))));
        }
        all
    }

    fn take_over(&self, agent: AgentId, memory: &PackedMemory) {
        let unpacked = || catch_unwind(AssertUnwindSafe(|| self.mind.unpack(&memory.data))).ok()?;
        if let Some(memory) = (memory.mind == self.name).then(unpacked).flatten() {
            self.shelf(agent).insert(agent, memory);
        }
    }

    fn is_brief(&self) -> bool {
        M::IS_BRIEF
    }
}

pub(crate) struct Hosted {
    seed: u64,
    /// For each species.
    minds: Vec<Option<Box<dyn AnyMind>>>,
}

impl Hosted {
    pub fn new(seed: u64, minds: Vec<Option<Box<dyn AnyMind>>>) -> Self {
        Self { seed, minds }
    }

    #[inline]
    fn mind(&self, species: SpeciesId) -> Option<&dyn AnyMind> {
        self.minds.get(usize::from(species))?.as_deref()
    }

    pub fn is_brief(&self, species: SpeciesId) -> bool {
        self.mind(species).is_some_and(AnyMind::is_brief)
    }
}

impl Host for Hosted {
    fn decide(&self, percept: &Percept) -> Decision {
        let Some(mind) = self.mind(percept.species) else {
            return Decision::carry_on();
        };
        let mut random = Stream::keyed(self.seed, percept.agent.0, percept.tick, 0);
        let mut decision = catch_unwind(AssertUnwindSafe(|| mind.decide(percept, &mut random)))
            .unwrap_or_else(|_| {
                tracing::warn!(
                    "the mind of agent {} panicked at tick {}, and lost its memory",
                    percept.agent,
                    percept.tick
                );
                Decision::carry_on().because("its mind panicked", [0.0; 2]).failing()
            });
        // An agent decides at most once a tick, so the tick names an action that its mind did not.
        if let Some(action) = decision.action.as_mut().filter(|action| action.id == 0) {
            action.id = percept.tick as u32;
        }
        decision
    }

    fn forget(&self, agent: AgentId) {
        self.minds.iter().flatten().for_each(|mind| mind.forget(agent));
    }

    fn hand_over(&self, agent: AgentId) -> Option<PackedMemory> {
        self.minds.iter().flatten().find_map(|mind| mind.hand_over(agent))
    }

    fn memories(&self) -> Vec<(AgentId, SpeciesId, PackedMemory)> {
        let of_species = |species| {
            let memories = self.mind(species).map(AnyMind::memories).unwrap_or_default();
            memories.into_iter().map(move |(agent, memory)| (agent, species, memory))
        };
        (0..=SpeciesId::MAX).take(self.minds.len()).flat_map(of_species).collect()
    }

    fn take_over(&self, agent: AgentId, species: SpeciesId, memory: &PackedMemory) {
        self.mind(species).inspect(|mind| mind.take_over(agent, memory));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sleeps for as many seconds as it has had percepts, and panics at tick 13.
    struct Counter;

    impl Mind for Counter {
        type Memory = u8;

        fn decide(&self, count: &mut u8, percept: &Percept, _: &mut Stream) -> Decision {
            assert_ne!(percept.tick, 13);
            *count += 1;
            Decision::carry_on().wake_after(f32::from(*count))
        }
    }

    #[test]
    fn each_agent_has_its_own_memory_until_it_is_forgotten_or_panics() {
        let host = Hosted::new(1, vec![Some(Box::new(Remembering::new("counter", Counter)))]);
        let count = |agent, tick| {
            let mut percept = Percept::default();
            (percept.agent, percept.tick) = (AgentId(agent), tick);
            host.decide(&percept).wake_after_seconds
        };
        assert_eq!([count(1, 0), count(1, 1), count(65, 1), count(65, 2)], [1.0, 2.0, 1.0, 2.0]);
        assert_eq!([count(1, 13), count(1, 14), count(65, 14)], [0.0, 1.0, 3.0]);
        host.forget(AgentId(65));
        assert_eq!([count(1, 15), count(65, 15)], [2.0, 1.0]);
    }
}
