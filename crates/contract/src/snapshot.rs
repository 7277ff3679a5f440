//! What a watcher sees.

use std::sync::Arc;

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
#[non_exhaustive]
pub struct Figure {
    /// Who it is.
    pub id: AgentId,
    /// Its species.
    pub species: SpeciesId,
    /// Its sex and state.
    pub flags: Flags,
    /// Where it is.
    pub position: Vector,
    /// The way that it faces, east and north, of any length.
    pub heading: [f32; 2],
}

impl Figure {
    /// A figure from its parts.
    #[inline]
    pub const fn new(
        id: AgentId,
        species: SpeciesId,
        flags: Flags,
        position: Vector,
        heading: [f32; 2],
    ) -> Self {
        Self { id, species, flags, position, heading }
    }
}

/// One avatar, as seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AvatarFigure {
    /// Its name, which is unique in the world.
    pub name: Arc<str>,
    /// What people see it called.
    pub label: Arc<str>,
    /// An index into [`Scenery::avatar_types`](crate::internal::Scenery::avatar_types).
    pub kind: u16,
    /// The position of its foot.
    pub position: Vector,
    /// In degrees about y: 0 is north, and 90 east.
    pub heading: f32,
    /// Red, green, blue and opacity, from 0 to 1, if it has been given a colour.
    pub colour: Option<[f32; 4]>,
    /// What it shows.
    pub text: Arc<str>,
}
