//! Limits that several parts of the world share.

use ecotone_contract::Vector;

/// Of all species together. So many take over 10 GB.
pub(crate) const MAX_ANIMALS: u64 = 50_000_000;

/// Whether every part is a number within a million of 0, as the flock requires of a goal or a velocity.
pub(crate) fn is_moderate(vector: Vector) -> bool {
    <[f32; 3]>::from(vector).iter().all(|part| part.abs() <= 1e6)
}
