//! Finding a way round the ground and obstacles by sweeping a sphere along Fibonacci rays.

use std::f32::consts::PI;
use std::sync::LazyLock;

use crate::Settings;
use crate::vector::Vec3;

pub(crate) const RAY_COUNT: usize = 300;

/// A sweep samples the ground once a cell, but no more often than this.
const MAX_SAMPLES: f32 = 32.0;

/// Directions as (side, up, ahead), from straight ahead outwards: a Fibonacci sphere, or in 2D a fan that
/// alternates between the sides.
pub(crate) fn rays(flat: bool) -> &'static [Vec3; RAY_COUNT] {
    static SPHERE: LazyLock<[Vec3; RAY_COUNT]> = LazyLock::new(|| {
        std::array::from_fn(|index| {
            let ahead = 1.0 - 2.0 * index as f32 / RAY_COUNT as f32;
            let across = (1.0 - ahead * ahead).sqrt();
            let (up, side) = libm::sincosf(PI * (3.0 - 5f32.sqrt()) * index as f32);
            Vec3([across * side, across * up, ahead])
        })
    });
    static FAN: LazyLock<[Vec3; RAY_COUNT]> = LazyLock::new(|| {
        std::array::from_fn(|index| {
            let (side, ahead) = libm::sincosf(2.0 * PI * index.div_ceil(2) as f32 / RAY_COUNT as f32);
            Vec3([if index % 2 == 0 { -side } else { side }, 0.0, ahead])
        })
    });
    if flat { &FAN } else { &SPHERE }
}

/// A sphere about to be swept from a boid's position.
pub(crate) struct Probe<'a> {
    pub settings: &'a Settings,
    pub from: Vec3,
    pub radius: f32,
    pub reach: f32,
    /// A landing boid does not avoid the ground.
    pub heeds_ground: bool,
}

impl Probe<'_> {
    /// The first clear direction, or nothing if straight ahead is clear. Boxed in, it climbs or turns back.
    #[inline(always)]
    pub fn detour(&self, heading: Vec3) -> Option<Vec3> {
        if self.is_clear(heading) {
            return None;
        }
        let flat = self.settings.space.is_flat();
        let (side, up) = heading.frame();
        for ray in &rays(flat)[1..] {
            let direction = side * ray[0] + up * ray[1] + heading * ray[2];
            if self.is_clear(direction) {
                return Some(direction);
            }
        }
        Some(if flat { heading * -1.0 } else { Vec3::UP })
    }

    #[inline(always)]
    fn is_clear(&self, direction: Vec3) -> bool {
        self.clears_obstacles(direction) && (!self.heeds_ground || self.clears_ground(direction))
    }

    #[inline(always)]
    fn clears_obstacles(&self, direction: Vec3) -> bool {
        self.settings.obstacles.iter().all(|obstacle| {
            let to_centre = self.settings.space.offset(self.from, Vec3(obstacle.centre));
            let along = to_centre.dot(direction);
            let miss = to_centre - direction * along.min(self.reach);
            let margin = obstacle.radius + self.radius;
            along <= 0.0 || miss.dot(miss) >= margin * margin
        })
    }

    #[inline(always)]
    fn clears_ground(&self, direction: Vec3) -> bool {
        let Some(ground) = &self.settings.ground else { return true };
        let samples = (self.reach / ground.cell).ceil().clamp(1.0, MAX_SAMPLES);
        let stride = direction * (self.reach / samples);
        // From the far end, where a blocked ray is most often blocked.
        (1..=samples as u32).rev().all(|sample| {
            let at = self.from + stride * sample as f32;
            at[1] - self.radius >= ground.height_at(at[0], at[2])
        })
    }
}
