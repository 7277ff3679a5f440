//! Eight three-component vectors at a time.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::lanes::{Lanes, Row};

/// Squared lengths below this have no direction.
pub(crate) const NEGLIGIBLE_SQUARED: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(crate) struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vec3<L> {
    #[inline(always)]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat([x, y, z]: [f32; 3]) -> Self {
        Self::new(L::splat(x), L::splat(y), L::splat(z))
    }

    /// From the first three rows.
    #[inline(always)]
    pub fn load(rows: &[Row]) -> Self {
        Self::new(L::load(rows[0]), L::load(rows[1]), L::load(rows[2]))
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat([0.0; 3])
    }

    #[inline(always)]
    pub fn east() -> Self {
        Self::splat([1.0, 0.0, 0.0])
    }

    #[inline(always)]
    pub fn up() -> Self {
        Self::splat([0.0, 1.0, 0.0])
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> [f32; 3] {
        [self.x.store().0[lane], self.y.store().0[lane], self.z.store().0[lane]]
    }

    /// The vector without its vertical part.
    #[inline(always)]
    pub fn level(self) -> Self {
        Self { y: L::zero(), ..self }
    }

    /// The level vector that is a quarter turn about the vertical from this one.
    #[inline(always)]
    pub fn sideways(self) -> Self {
        Self::new(self.z, L::zero(), self.x.negated())
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.y.mul_add(other.y, self.level_dot(other))
    }

    #[inline(always)]
    pub fn level_dot(self, other: Self) -> L {
        self.z.mul_add(other.z, self.x * other.x)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// A mask of the lanes that are long enough to point somewhere.
    #[inline(always)]
    pub fn has_direction(self) -> L {
        L::splat(NEGLIGIBLE_SQUARED).lt(self.dot(self))
    }

    #[inline(always)]
    pub fn direction_or(self, fallback: Self) -> Self {
        Self::select(self.has_direction(), self * self.length().reciprocal(), fallback)
    }

    #[inline(always)]
    pub fn scale(self, factor: f32) -> Self {
        self * L::splat(factor)
    }

    /// `self * factor + term`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: L, term: Self) -> Self {
        Self::new(
            self.x.mul_add(factor, term.x),
            self.y.mul_add(factor, term.y),
            self.z.mul_add(factor, term.z),
        )
    }

    /// Zero where the mask is clear.
    #[inline(always)]
    pub fn only(self, mask: L) -> Self {
        Self::new(self.x & mask, self.y & mask, self.z & mask)
    }

    #[inline(always)]
    pub fn select(mask: L, if_set: Self, if_clear: Self) -> Self {
        Self::new(
            mask.select(if_set.x, if_clear.x),
            mask.select(if_set.y, if_clear.y),
            mask.select(if_set.z, if_clear.z),
        )
    }
}

impl<L: Lanes> Add for Vec3<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lanes> AddAssign for Vec3<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lanes> Sub for Vec3<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lanes> Mul<L> for Vec3<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
