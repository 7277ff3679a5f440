//! Positions and directions.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// A position or a direction. One unit is the side of a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    /// East.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// North.
    pub z: f32,
}

impl Vector {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// A vector from its parts.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The same vector seen from above: its `y` is 0.
    #[inline]
    pub fn flat(self) -> Self {
        Self { y: 0.0, ..self }
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }

    /// The distance to `other` on the map, ignoring height.
    #[inline]
    pub fn ground_distance(self, other: Self) -> f32 {
        let east = other.x - self.x;
        let north = other.z - self.z;
        (east * east + north * north).sqrt()
    }

    /// The vector of length 1 that points the same way, unless this one has no usable length.
    #[inline]
    pub fn direction(self) -> Option<Self> {
        let length = self.length();
        if length > 1e-6 && length.is_finite() { Some(self * (1.0 / length)) } else { None }
    }

    /// This vector turned about the vertical by `eighths` of a full turn, from east towards north.
    #[inline]
    pub fn turned(self, eighths: i32) -> Self {
        const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
        const COSINES: [f32; 8] = [1.0, HALF, 0.0, -HALF, -1.0, -HALF, 0.0, HALF];
        let cos = COSINES[(eighths & 7) as usize];
        let sin = COSINES[(eighths.wrapping_sub(2) & 7) as usize];
        Self { x: self.x * cos - self.z * sin, y: self.y, z: self.x * sin + self.z * cos }
    }

    /// Whether no part is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl From<[f32; 3]> for Vector {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vector> for [f32; 3] {
    #[inline]
    fn from(vector: Vector) -> Self {
        [vector.x, vector.y, vector.z]
    }
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn a_quarter_turn_takes_east_to_north() {
        let east = Vector::new(1.0, 0.0, 0.0);
        assert_eq!(east.turned(2), Vector::new(0.0, 0.0, 1.0));
        assert_eq!(east.turned(-2), Vector::new(0.0, 0.0, -1.0));
    }

    #[test]
    fn nothing_and_infinity_have_no_direction() {
        assert_eq!(Vector::ZERO.direction(), None);
        assert_eq!(Vector::new(f32::MAX, 0.0, f32::MAX).direction(), None);
    }
}
