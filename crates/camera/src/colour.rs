//! Colours are sRGB, with parts from 0 to 1. Packed, they are the bytes red, green, blue and opacity, lowest first.

use glam::Vec3A;

use crate::math::ROUNDING_BIAS;

/// From 0xRRGGBB.
#[inline]
pub(crate) const fn hex(rgb: u32) -> Vec3A {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Vec3A::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

pub(crate) fn from_linear(linear: Vec3A) -> Vec3A {
    linear.map(|part| {
        if part > 0.003_130_8 { 1.055 * part.min(1.0).powf(1.0 / 2.4) - 0.055 } else { part.max(0.0) * 12.92 }
    })
}

/// Packs a colour, and leaves the opacity byte 0.
#[inline]
pub(crate) fn pack(colour: Vec3A) -> u32 {
    let rounded = colour.max(Vec3A::ZERO).min(Vec3A::ONE) * 255.0 + ROUNDING_BIAS;
    let [red, green, blue] = rounded.to_array().map(|part| part.to_bits() & 0xff);
    red | green << 8 | blue << 16
}

#[inline]
pub(crate) fn unpack(packed: u32) -> Vec3A {
    let [red, green, blue, _] = packed.to_le_bytes();
    Vec3A::new(red.into(), green.into(), blue.into()) * (1.0 / 255.0)
}

/// A packed colour with a spare byte above each part, so that sums and products work on all four at once.
#[inline]
pub(crate) fn spread(packed: u32) -> u64 {
    (u64::from(packed) | u64::from(packed) << 24) & PARTS
}

/// Undoes [`spread`], and drops whatever is in the spare bytes.
#[inline]
pub(crate) fn gather(spread: u64) -> u32 {
    let parts = spread & PARTS;
    (parts | parts >> 24) as u32
}

/// Interpolates between two spread colours, by `share` of 256.
#[inline]
pub(crate) fn blend(from: u64, to: u64, share: u64) -> u64 {
    (from.wrapping_mul(256_u64.wrapping_sub(share)).wrapping_add(to.wrapping_mul(share)) >> 8) & PARTS
}

const PARTS: u64 = 0x00ff_00ff_00ff_00ff;
