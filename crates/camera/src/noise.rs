//! Fixed randomness, for grass, water and clouds.

use crate::math::{floor_and_fraction, lerp};

const SIDE: usize = 64;

static VALUES: [f32; SIDE * SIDE] = {
    let mut values = [0.0; SIDE * SIDE];
    let mut index = 0;
    while index < values.len() {
        values[index] = hash(index as u32, 0) * 2.0 - 1.0;
        index += 1;
    }
    values
};

/// A hash of a key and a purpose, from 0 up to 1.
#[inline]
pub(crate) const fn hash(key: u32, purpose: u32) -> f32 {
    let mut bits = (key ^ purpose.wrapping_add(1).wrapping_mul(0x9e37_79b1)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0xc2b2_ae35);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x27d4_eb2f);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Value noise from -1 to 1, with hills about 2 apart.
#[inline]
pub(crate) fn noise(x: f32, y: f32) -> f32 {
    let (column, across) = floor_and_fraction(x);
    let (row, along) = floor_and_fraction(y);
    let wrap = |index: i32, step: usize| (index as usize).wrapping_add(step) % SIDE;
    let at = |right, up| VALUES[wrap(row, up) * SIDE + wrap(column, right)];
    let (low, high) = (lerp(at(0, 0), at(1, 0), across), lerp(at(0, 1), at(1, 1), across));
    lerp(low, high, along)
}
