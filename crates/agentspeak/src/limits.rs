//! What stops one mind from taking all the time or memory. Limits count work, never time, so they are reproducible.

/// A term nests at most this deep, in a source and at run time. The items of a list are all one level down.
pub(crate) const MAX_TERM_DEPTH: u16 = 100;

/// An intention that reaches a limit is dropped with a message. No failure plan runs for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The steps that an intention takes without waiting for anything. Each statement, each belief or rule tried and
    /// each part of a term built is one. What it spawns starts from its count, or from a quarter of all that the agent
    /// has taken in this turn if that is more.
    pub steps: u64,
    /// The plans under way in one intention, and the goals under way in one query.
    pub depth: u32,
    /// The beliefs of one agent.
    pub beliefs: usize,
    /// The intentions of one agent, and its events that wait.
    pub intentions: usize,
    /// The parts of one term. Sixteen bytes of a string are one.
    pub term_size: u32,
    /// The parts of all of an agent's beliefs together.
    pub belief_size: u64,
}

impl Limits {
    /// For a few agents that have a process to themselves.
    pub const ALONE: Self = Self {
        steps: 100_000_000,
        depth: 100_000,
        beliefs: 20_000,
        intentions: 2_000,
        term_size: 100_000,
        belief_size: 2_000_000,
    };

    /// For thousands of agents in a world.
    pub const CROWDED: Self = Self {
        steps: 100_000,
        depth: 500,
        beliefs: 500,
        intentions: 128,
        term_size: 1_000,
        belief_size: 10_000,
    };

    /// The events that wait in one agent.
    pub(crate) fn events(&self) -> usize {
        self.intentions.max(self.beliefs)
    }
}
