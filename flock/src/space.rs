//! The box in which boids fly.

use crate::error::{FlockError, HUGE, check};
use crate::vector::Vec3;

/// A bounded sky or a torus. In 2D boids fly in the x-z plane, at the height `min[1]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// 2 or 3.
    pub dims: u8,
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
    /// Whether opposite faces are joined. If not, boids turn back at them.
    pub wraps: bool,
}

impl Default for Space {
    fn default() -> Self {
        Self::sky([0.0; 3], [300.0, 60.0, 300.0])
    }
}

impl Space {
    /// A bounded 3D sky between two corners.
    pub fn sky(min: [f32; 3], max: [f32; 3]) -> Self {
        Self { dims: 3, min, max, wraps: false }
    }

    /// A periodic square or cube from the origin.
    pub fn torus(dims: u8, side: f32) -> Self {
        Self { dims, min: [0.0; 3], max: [side; 3], wraps: true }
    }

    pub(crate) fn validate(&self) -> Result<(), FlockError> {
        check("dims", f32::from(self.dims), 2.0..=3.0)?;
        self.min.iter().chain(&self.max).try_for_each(|&bound| check("space", bound, -HUGE..=HUGE))?;
        self.axes().try_for_each(|axis| check("size", self.max[axis] - self.min[axis], 0.001..=2.0 * HUGE))
    }

    pub(crate) fn is_flat(&self) -> bool {
        self.dims == 2
    }

    /// The axes along which boids move.
    pub(crate) fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        (0..3).step_by(if self.is_flat() { 2 } else { 1 })
    }

    pub(crate) fn size(&self) -> Vec3 {
        Vec3(self.max) - Vec3(self.min)
    }

    /// Drops the vertical part in 2D.
    #[inline(always)]
    pub(crate) fn project(&self, mut vector: Vec3) -> Vec3 {
        if self.is_flat() {
            vector[1] = 0.0;
        }
        vector
    }

    /// The shortest way from one point to another.
    #[inline(always)]
    pub(crate) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        let mut offset = self.project(to - from);
        if self.wraps {
            for axis in self.axes() {
                let side = self.max[axis] - self.min[axis];
                offset[axis] -= side * (offset[axis] / side).round_ties_even();
            }
        }
        offset
    }

    /// Brings a boid back inside: round the torus, or onto the border and heading in.
    #[inline(always)]
    pub(crate) fn confine(&self, position: &mut Vec3, velocity: &mut Vec3) {
        if self.is_flat() {
            (position[1], velocity[1]) = (self.min[1], 0.0);
        }
        for axis in 0..3 {
            let (min, max, at) = (self.min[axis], self.max[axis], position[axis]);
            if (min..=max).contains(&at) || (axis == 1 && self.is_flat()) {
                continue;
            }
            if self.wraps {
                position[axis] = (at - (max - min) * ((at - min) / (max - min)).floor()).clamp(min, max);
            } else {
                position[axis] = at.clamp(min, max);
                velocity[axis] = velocity[axis].copysign(min - at);
            }
        }
    }
}
