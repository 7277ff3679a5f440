//! The box in which boids fly.

use crate::error::{FlockError, MAX_MAGNITUDE, check_range};
use crate::lanes::Lanes;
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
        check_range("dims", f32::from(self.dims), 2.0..=3.0)?;
        self.min
            .iter()
            .chain(&self.max)
            .try_for_each(|&bound| check_range("space", bound, -MAX_MAGNITUDE..=MAX_MAGNITUDE))?;
        self.axes().try_for_each(|axis| {
            check_range("size", self.max[axis] - self.min[axis], 0.001..=2.0 * MAX_MAGNITUDE)
        })
    }

    #[inline(always)]
    pub(crate) fn is_flat(&self) -> bool {
        self.dims == 2
    }

    /// The axes along which boids move.
    pub(crate) fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        (0..3).step_by(if self.is_flat() { 2 } else { 1 })
    }

    #[inline(always)]
    pub(crate) fn side(&self, axis: usize) -> f32 {
        self.max[axis] - self.min[axis]
    }

    /// More than the rounding error of any distance in the space.
    pub(crate) fn tolerance(&self) -> f32 {
        self.min.iter().chain(&self.max).fold(0.0, |most: f32, bound| most.max(bound.abs())) * 2e-6
    }

    /// The same point on a torus, or the nearest one in a sky.
    #[inline]
    pub(crate) fn bring_inside(&self, mut point: [f32; 3]) -> [f32; 3] {
        for (axis, at) in point.iter_mut().enumerate() {
            let (min, max) = (self.min[axis], self.max[axis]);
            if axis == 1 && self.is_flat() {
                *at = min;
            } else if !(min..=max).contains(at) {
                *at = if self.wraps { min + (*at - min).rem_euclid(max - min) } else { *at }.clamp(min, max);
            }
        }
        point
    }

    /// Drops the vertical part in 2D.
    #[inline(always)]
    pub(crate) fn project<L: Lanes>(&self, vector: Vec3<L>) -> Vec3<L> {
        if self.is_flat() { vector.level() } else { vector }
    }

    /// The shortest way from one point to another.
    #[inline(always)]
    pub(crate) fn offset<L: Lanes>(&self, from: Vec3<L>, to: Vec3<L>) -> Vec3<L> {
        self.project(if self.wraps { Periods::new(self).shortest(to - from) } else { to - from })
    }

    /// Brings boids back inside: round the torus, or onto the border and heading in.
    #[inline(always)]
    pub(crate) fn confine<L: Lanes>(&self, position: &mut Vec3<L>, velocity: &mut Vec3<L>) {
        self.confine_along(0, &mut position.x, &mut velocity.x);
        self.confine_along(2, &mut position.z, &mut velocity.z);
        if self.is_flat() {
            position.y = L::splat(self.min[1]);
            velocity.y = L::zero();
        } else {
            self.confine_along(1, &mut position.y, &mut velocity.y);
        }
    }

    #[inline(always)]
    fn confine_along<L: Lanes>(&self, axis: usize, at: &mut L, speed: &mut L) {
        let min = self.min[axis];
        let max = self.max[axis];
        let side = self.side(axis);
        let (below, above) = (at.lt(L::splat(min)), L::splat(max).lt(*at));
        if !(below | above).any() {
            return;
        }
        if self.wraps {
            *at = *at - ((((*at - min) / L::splat(side)).floor() * side) & (below | above));
        } else {
            *speed = below.select(speed.abs(), above.select(speed.abs().negated(), *speed));
        }
        *at = at.clamp(min, max);
    }
}

/// The sides of a torus, ready for shortening offsets.
#[derive(Clone, Copy)]
pub(crate) struct Periods {
    negated: [f32; 3],
    inverse: [f32; 3],
}

impl Periods {
    #[inline(always)]
    pub fn new(space: &Space) -> Self {
        let [x, y, z] = [space.side(0), if space.is_flat() { 1.0 } else { space.side(1) }, space.side(2)];
        Self { negated: [-x, -y, -z], inverse: [1.0 / x, 1.0 / y, 1.0 / z] }
    }

    /// An offset that is already shortest keeps its exact value.
    #[inline(always)]
    pub fn shortest<L: Lanes>(&self, offset: Vec3<L>) -> Vec3<L> {
        Vec3::new(self.along(0, offset.x), self.along(1, offset.y), self.along(2, offset.z))
    }

    #[inline(always)]
    fn along<L: Lanes>(&self, axis: usize, offset: L) -> L {
        // A sum this large has no bits for a fraction, so adding it rounds to a whole number of turns.
        const WHOLE: f32 = 1.5 * (1 << 23) as f32;
        let turns = offset.mul_add(L::splat(self.inverse[axis]), L::splat(WHOLE)) - WHOLE;
        turns.mul_add(L::splat(self.negated[axis]), offset)
    }
}
