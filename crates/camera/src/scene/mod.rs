//! What stands or moves on the land.

mod figures;
mod index;
mod objects;

pub(crate) use self::{figures::Figures, objects::Objects};
