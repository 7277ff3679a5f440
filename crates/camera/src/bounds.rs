//! Bounding boxes, poses and rotations.

use ecotone_contract::Vector;
use glam::{Mat3A, Vec3, Vec3A};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) low: Vec3,
    pub(crate) high: Vec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };

    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.with(Self { low: point, high: point }))
    }

    #[inline]
    pub(crate) fn around(centre: Vec3A, half: Vec3A) -> Self {
        Self { low: (centre - half).into(), high: (centre + half).into() }
    }

    #[inline]
    pub(crate) fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    #[inline]
    pub(crate) fn centre(&self) -> Vec3A {
        (Vec3A::from(self.low) + Vec3A::from(self.high)) * 0.5
    }

    #[inline]
    pub(crate) fn half(&self) -> Vec3A {
        (Vec3A::from(self.high) - Vec3A::from(self.low)) * 0.5
    }

    /// The bounding box of this one, once it is rotated and moved.
    #[inline]
    pub(crate) fn placed(&self, orientation: &Mat3A, position: Vec3A) -> Self {
        Self::around(*orientation * self.centre() + position, orientation.abs() * self.half())
    }

    /// The distance from `point` to the nearest point of the box.
    #[inline]
    pub(crate) fn distance(&self, point: Vec3A) -> f32 {
        ((point - self.centre()).abs() - self.half()).max(Vec3A::ZERO).length()
    }
}

/// Where a model stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub(crate) position: Vec3A,
    pub(crate) orientation: Mat3A,
    pub(crate) scale: f32,
}

#[inline]
pub(crate) fn point(vector: Vector) -> Vec3A {
    Vec3A::new(vector.x, vector.y, vector.z)
}

/// The rotation by these degrees about z, then x, then y.
#[inline]
pub(crate) fn rotation_matrix(degrees: Vector) -> Mat3A {
    if degrees == Vector::ZERO {
        return Mat3A::IDENTITY;
    }
    let radians = |angle: f32| if angle.is_finite() { (angle % 360.0).to_radians() } else { 0.0 };
    let yaw = Mat3A::from_rotation_y(radians(degrees.y));
    if degrees.x == 0.0 && degrees.z == 0.0 {
        return yaw;
    }
    yaw * Mat3A::from_rotation_x(radians(degrees.x)) * Mat3A::from_rotation_z(radians(degrees.z))
}

/// The rotation about y that takes north to this direction, or none if the direction has no length.
#[inline]
pub(crate) fn facing(east: f32, north: f32) -> Mat3A {
    let ahead = Vec3A::new(east, 0.0, north).normalize_or(Vec3A::Z);
    Mat3A::from_cols(Vec3A::new(ahead.z, 0.0, -ahead.x), Vec3A::Y, ahead)
}
