//! What a watcher sees.

use crate::{AgentId, Flags, SpeciesId, Vector};

/// Everything that changes in a world, as seen from outside at one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The number of steps that the world has taken.
    pub tick: u64,
    /// The living animals, in no particular order.
    pub figures: Vec<Figure>,
    /// The tiles that hold a plant, as row × width + column, in no particular order.
    pub plants: Vec<u32>,
}

/// One animal in a [`Snapshot`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// Who it is.
    pub id: AgentId,
    /// Its species.
    pub species: SpeciesId,
    /// Its sex and state.
    pub flags: Flags,
    /// Where it is.
    pub position: Vector,
}
