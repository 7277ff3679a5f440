//! Three-component arithmetic, spelt out so that it rounds alike on every CPU.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Sub};

/// Squared lengths below this have no direction.
pub(crate) const NEGLIGIBLE_SQUARED: f32 = 1e-12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vec3(pub [f32; 3]);

impl Vec3 {
    pub const ZERO: Self = Self([0.0; 3]);
    pub const EAST: Self = Self([1.0, 0.0, 0.0]);
    pub const UP: Self = Self([0.0, 1.0, 0.0]);

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self[0] * other[0] + self[1] * other[1] + self[2] * other[2]
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self([
            self[1] * other[2] - self[2] * other[1],
            self[2] * other[0] - self[0] * other[2],
            self[0] * other[1] - self[1] * other[0],
        ])
    }

    #[inline(always)]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn direction_or(self, fallback: Self) -> Self {
        let squared = self.dot(self);
        if squared > NEGLIGIBLE_SQUARED { self * (1.0 / squared.sqrt()) } else { fallback }
    }

    /// The directions to the side of this heading and above it.
    #[inline(always)]
    pub fn frame(self) -> (Self, Self) {
        let side = Self([self[2], 0.0, -self[0]]).direction_or(Self::EAST);
        (side, self.cross(side))
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self[0] + other[0], self[1] + other[1], self[2] + other[2]])
    }
}

impl AddAssign for Vec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([self[0] - other[0], self[1] - other[1], self[2] - other[2]])
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self([self[0] * factor, self[1] * factor, self[2] * factor])
    }
}

impl Index<usize> for Vec3 {
    type Output = f32;

    #[inline(always)]
    fn index(&self, axis: usize) -> &f32 {
        &self.0[axis]
    }
}

impl IndexMut<usize> for Vec3 {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut f32 {
        &mut self.0[axis]
    }
}
