//! Finding a way round the ground and obstacles by sweeping a sphere along Fibonacci rays.

use std::f32::consts::PI;
use std::sync::LazyLock;

use crate::Settings;
use crate::lanes::{LANES, Lanes, Row, each_lane};
use crate::vector::Vec3;

pub(crate) const RAY_COUNT: usize = 300;

/// A sweep samples the ground once a cell, but no more often than this.
const MAX_SAMPLES: f32 = 32.0;

/// Directions as (side, up, ahead), from straight ahead outwards: a Fibonacci sphere, or in 2D a fan that
/// alternates between the sides.
pub(crate) fn ray(flat: bool, index: usize) -> [f32; 3] {
    if flat {
        let (side, ahead) = libm::sincosf(2.0 * PI * index.div_ceil(2) as f32 / RAY_COUNT as f32);
        [if index.is_multiple_of(2) { -side } else { side }, 0.0, ahead]
    } else {
        let ahead = 1.0 - 2.0 * index as f32 / RAY_COUNT as f32;
        let across = (1.0 - ahead * ahead).sqrt();
        let (up, side) = libm::sincosf(PI * (3.0 - 5f32.sqrt()) * index as f32);
        [across * side, across * up, ahead]
    }
}

/// The rays after straight ahead, eight at a time, in 3D and in 2D. The last ray fills the last eight.
static BUNDLES: LazyLock<[Vec<[Row; 3]>; 2]> = LazyLock::new(|| {
    [false, true].map(|flat| {
        let row = |first: usize, axis: usize| {
            Row(std::array::from_fn(|lane| ray(flat, (first + lane).min(RAY_COUNT - 1))[axis]))
        };
        (1..RAY_COUNT).step_by(LANES).map(|first| [0, 1, 2].map(|axis| row(first, axis))).collect()
    })
});

/// Eight spheres about to be swept: one ahead of each of eight boids, or eight from one boid.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a, L> {
    pub settings: &'a Settings,
    pub from: Vec3<L>,
    pub radius: f32,
    pub reach: L,
    /// A mask. A landing boid does not avoid the ground.
    pub avoids_ground: L,
}

impl<L: Lanes> Probe<'_, L> {
    /// For each masked boid, the first clear direction, or zero if straight ahead is clear.
    #[inline(always)]
    pub fn detour(&self, heading: Vec3<L>, mask: L) -> Vec3<L> {
        let mut detour = Vec3::zero();
        for lane in each_lane((self.is_blocked(heading) & mask).bits()) {
            let alone = Self {
                from: Vec3::splat(self.from.lane(lane)),
                reach: L::splat(self.reach.store().0[lane]),
                avoids_ground: L::splat(self.avoids_ground.store().0[lane]),
                ..*self
            };
            let direction = L::outlined(
                #[inline(always)]
                || alone.first_clear(Vec3::splat(heading.lane(lane))),
            );
            detour = Vec3::select(L::between(lane, lane + 1), direction, detour);
        }
        detour
    }

    /// The first clear direction of one boid, which fills every lane. A boid that is boxed in climbs or turns back.
    #[inline(always)]
    fn first_clear(&self, heading: Vec3<L>) -> Vec3<L> {
        let flat = self.settings.space.is_flat();
        let side = heading.sideways().direction_or(Vec3::east());
        let up = heading.cross(side);
        for bundle in &BUNDLES[usize::from(flat)] {
            let rays = Vec3::<L>::load(bundle);
            let directions = side * rays.x + up * rays.y + heading * rays.z;
            if let Some(lane) = each_lane(!self.is_blocked(directions).bits()).next() {
                return Vec3::splat(directions.lane(lane));
            }
        }
        if flat { heading.scale(-1.0) } else { Vec3::up() }
    }

    #[inline(always)]
    fn is_blocked(&self, direction: Vec3<L>) -> L {
        self.hits_obstacle(direction) | (self.hits_ground(direction) & self.avoids_ground)
    }

    #[inline(always)]
    fn hits_obstacle(&self, direction: Vec3<L>) -> L {
        let mut hits = L::zero();
        for obstacle in &self.settings.obstacles {
            let to_centre = self.settings.space.offset(self.from, Vec3::splat(obstacle.centre));
            let along = to_centre.dot(direction);
            let miss = to_centre - direction * along.min(self.reach);
            let margin = obstacle.radius + self.radius;
            hits = hits | (L::zero().lt(along) & miss.dot(miss).lt(L::splat(margin * margin)));
        }
        hits
    }

    #[inline(always)]
    fn hits_ground(&self, direction: Vec3<L>) -> L {
        let mut hits = L::zero();
        let Some(ground) = &self.settings.ground else { return hits };
        let samples = (self.reach * (-1.0 / ground.cell)).floor().negated().clamp(1.0, MAX_SAMPLES);
        let stride = direction * (self.reach / samples);
        for sample in 1..=samples.greatest() as u8 {
            let at = self.from + stride * samples.min(L::splat(f32::from(sample)));
            hits = hits | (at.y - self.radius).lt(ground.height_below(at));
        }
        hits
    }
}
