//! Fixed randomness, for grass, water and clouds.

use crate::numbers::{mix, split};

const SIDE: usize = 64;

static VALUES: [f32; SIDE * SIDE] = {
    let (mut values, mut place) = ([0.0; SIDE * SIDE], 0);
    while place < values.len() {
        values[place] = hash(place as u32, 0) * 2.0 - 1.0;
        place += 1;
    }
    values
};

/// From 0 up to 1.
#[inline]
pub(crate) const fn hash(key: u32, purpose: u32) -> f32 {
    let mut bits = (key ^ purpose.wrapping_add(1).wrapping_mul(0x9e37_79b1)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0xc2b2_ae35);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x27d4_eb2f);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// From -1 to 1, with hills about 2 apart.
#[inline]
pub(crate) fn noise(x: f32, y: f32) -> f32 {
    let ((column, across), (row, along)) = (split(x), split(y));
    let wrap = |place: i32, step: usize| (place as usize).wrapping_add(step) % SIDE;
    let at = |right, up| VALUES[wrap(row, up) * SIDE + wrap(column, right)];
    let (low, high) = (mix(at(0, 0), at(1, 0), across), mix(at(0, 1), at(1, 1), across));
    mix(low, high, along)
}
