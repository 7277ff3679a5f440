//! Random numbers keyed by seed, tick and boid, in 32-bit arithmetic that shaders can repeat.

use crate::lanes::Lanes;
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
fn mix32(value: u32) -> u32 {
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

/// The `index`th number of a seed, uniform from 0 up to 1.
pub(crate) fn uniform(seed: u64, index: u64) -> f64 {
    (mix64(mix64(seed) ^ index) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Eight boids' random numbers for one step.
#[derive(Clone, Copy)]
pub(crate) struct RandomStream<L>(L);

impl<L: Lanes> RandomStream<L> {
    #[inline(always)]
    pub fn new(step_key: u32, boid_keys: L) -> Self {
        Self(L::word(step_key) ^ boid_keys)
    }

    /// The `index`th number, uniform between -1 and 1 and never 0.
    #[inline(always)]
    pub fn signed(self, index: u32) -> L {
        // `mix32`, but for its last shift, which leaves the high bits as they are.
        let bits = self.0.wrapping_add(L::word(index.wrapping_mul(0x9e37_79b9)));
        let bits = (bits ^ bits.shift_right(16)).wrapping_mul(0x7feb_352d);
        let bits = (bits ^ bits.shift_right(15)).wrapping_mul(0x846c_a68b);
        (bits.shift_right(8) | L::word(1)).to_float() * (1.0 / (1 << 23) as f32) - 1.0
    }

    /// The direction of a random point in a square or cube.
    #[inline(always)]
    pub fn direction(self, flat: bool) -> Vec3<L> {
        Vec3::new(self.signed(0), if flat { L::zero() } else { self.signed(1) }, self.signed(2))
            .direction_or(Vec3::east())
    }
}
