//! Random numbers keyed by seed, tick and boid, in 32-bit arithmetic that shaders can repeat.

use crate::vector::Vec3;

/// SplitMix64's output function.
pub(crate) fn mix64(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// Chris Wellons's `lowbias32`, a bijection.
#[inline(always)]
pub(crate) fn mix32(value: u32) -> u32 {
    let value = (value ^ (value >> 16)).wrapping_mul(0x7feb_352d);
    let value = (value ^ (value >> 15)).wrapping_mul(0x846c_a68b);
    value ^ (value >> 16)
}

/// A boid's share of the key. Ids below 2³² never share one.
#[inline(always)]
pub(crate) fn boid_key(id: u64) -> u32 {
    mix32(id as u32 ^ mix32((id >> 32) as u32))
}

pub(crate) fn step_key(seed: u64, tick: u64) -> u32 {
    mix64(mix64(seed) ^ tick) as u32
}

/// One boid's random numbers for one step.
#[derive(Clone, Copy)]
pub(crate) struct Dice(u32);

impl Dice {
    #[inline(always)]
    pub fn new(step_key: u32, boid_key: u32) -> Self {
        Self(step_key ^ boid_key)
    }

    /// The `index`th number, uniform between -1 and 1 and never 0.
    #[inline(always)]
    pub fn signed(self, index: u32) -> f32 {
        let bits = mix32(self.0.wrapping_add(index.wrapping_mul(0x9e37_79b9)));
        ((bits as i32 >> 8) | 1) as f32 / (1 << 23) as f32
    }

    /// The direction of a random point in a square or cube.
    #[inline(always)]
    pub fn direction(self, flat: bool) -> Vec3 {
        Vec3([self.signed(0), if flat { 0.0 } else { self.signed(1) }, self.signed(2)])
            .direction_or(Vec3::EAST)
    }
}
