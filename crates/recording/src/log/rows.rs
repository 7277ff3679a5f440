//! What the rows of percepts and of decisions have in common.

use crate::codec::Malformed;

/// Reads rows until the bytes run out, or one is malformed.
pub(super) fn each_row<T>(
    mut bytes: &[u8],
    read: impl Fn(&mut &[u8]) -> Result<T, Malformed>,
) -> impl Iterator<Item = Result<T, Malformed>> {
    std::iter::from_fn(move || (!bytes.is_empty()).then(|| read(&mut bytes).inspect_err(|_| bytes = &[])))
}

#[inline]
pub(super) fn bit(bit: u8, is_set: bool) -> u8 {
    if is_set { bit } else { 0 }
}

/// Most minds name an action after its tick, so that the difference takes one byte. It is its own inverse.
#[inline]
pub(super) fn age(tick: u64, action_id: u32) -> u32 {
    (tick as u32).wrapping_sub(action_id)
}
