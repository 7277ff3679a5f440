//! Lights, sky and haze.

use ecotone_contract::{Vector, internal::Light};
use glam::{Vec2, Vec3A};

use crate::{bounds::rotation_matrix, colour::hex, math::clamp_or_low, noise::noise};

const MAX_LIGHTS: usize = 8;
/// Makes FIVE's usual sun, of intensity 2, show things in about their own colours.
const EXPOSURE: f32 = 0.42;
/// The depth at which haze would hide everything, if it did not stop at [`THICKEST_HAZE`].
const HAZE_DEPTH: f32 = 560.0;
const THICKEST_HAZE: f32 = 0.88;
/// The sine of the lowest sun that casts shadows.
const LOWEST_SUN: f32 = 0.15;

struct DirectionalLight {
    towards: Vec3A,
    /// In linear colour, as all light is until it is summed.
    power: Vec3A,
}

pub(crate) struct Lighting {
    /// The strongest first.
    beams: Vec<DirectionalLight>,
    /// The light from all round, and what is added to it on a face that looks up.
    ambient: Vec3A,
    overhead: Vec3A,
    /// From 0 to 1 in each part: how much like day it is.
    day: Vec3A,
    horizon: Vec3A,
    /// Which beam casts shadows.
    sun: Option<usize>,
}

impl Lighting {
    pub(crate) fn new(lights: &[Light]) -> Self {
        let beam = |rotation, colour: [f32; 3], intensity| DirectionalLight {
            towards: -rotation_matrix(rotation).z_axis,
            power: Vec3A::from(colour.map(|part| clamp_or_low(part, 0.0, 1.0).powi(2)))
                * (clamp_or_low(intensity, 0.0, 100.0) * EXPOSURE),
        };
        let mut beams: Vec<_> =
            lights.iter().map(|light| beam(light.rotation, light.colour, light.intensity)).collect();
        if beams.is_empty() {
            beams.push(beam(Vector::new(45.0, 40.0, 0.0), [1.0, 0.97, 0.9], 2.0));
        }
        beams.sort_by(|a, b| b.power.element_sum().total_cmp(&a.power.element_sum()));
        beams.truncate(MAX_LIGHTS);
        let risen = |beam: &DirectionalLight| beam.power * clamp_or_low(0.4 + beam.towards.y * 3.0, 0.0, 1.0);
        let day =
            (beams.iter().map(risen).sum::<Vec3A>() * 1.7).clamp(Vec3A::new(0.03, 0.035, 0.06), Vec3A::ONE);
        Self {
            sun: beams.iter().position(|beam| beam.towards.y > LOWEST_SUN),
            beams,
            ambient: day * Vec3A::new(0.39, 0.41, 0.42),
            overhead: day * Vec3A::new(0.05, 0.07, 0.13),
            day: approximate_srgb(day),
            horizon: approximate_srgb(day) * hex(0xd3e6f2),
        }
    }

    /// What multiplies the colour of a face with this normal.
    #[inline]
    pub(crate) fn on(&self, normal: Vec3A) -> Vec3A {
        approximate_srgb(self.sum(normal))
    }

    /// Like [`Lighting::on`], both in the open and in the sun's shadow.
    #[inline]
    pub(crate) fn on_ground(&self, normal: Vec3A) -> [Vec3A; 2] {
        let sum = self.sum(normal);
        let sun = self.sun.map_or(Vec3A::ZERO, |sun| self.beams[sun].on(normal));
        [approximate_srgb(sum), approximate_srgb((sum - sun) * 0.8)]
    }

    /// Like [`Lighting::on`] for a fruit. Its shade is soft and a little whiter, so that its picture can be read on any
    /// side.
    #[inline]
    pub(crate) fn on_fruit(&self, normal: Vec3A) -> Vec3A {
        approximate_srgb(self.sum(normal) * 0.35 + self.day * self.day * 0.6)
    }

    #[inline]
    fn sum(&self, normal: Vec3A) -> Vec3A {
        self.beams.iter().fold(self.ambient + self.overhead * normal.y, |sum, beam| sum + beam.on(normal))
    }

    /// How far east and north a shadow falls for each unit of height, if there are shadows.
    pub(crate) fn shadow_slope(&self) -> Option<Vec2> {
        let towards = self.beams[self.sun?].towards;
        Some(Vec2::new(towards.x, towards.z) / -towards.y)
    }

    pub(crate) fn horizon(&self) -> Vec3A {
        self.horizon
    }

    #[inline]
    pub(crate) fn hazed(&self, colour: Vec3A, depth: f32) -> Vec3A {
        colour.lerp(self.horizon, clamp_or_low(depth * (1.0 / HAZE_DEPTH), 0.0, THICKEST_HAZE))
    }

    #[inline]
    pub(crate) fn sky(&self, ray: Vec3A) -> Vec3A {
        if ray.y <= 0.0 {
            return self.horizon;
        }
        let ray = ray / ray.length();
        let clear = self.horizon.lerp(self.day * hex(0x4a90dc), ray.y * 1.25 / (ray.y + 0.3));
        let over = ray * (2.6 / (ray.y + 0.14));
        let shape = noise(over.x + over.z * 0.4, over.z) + 0.4 * noise(over.z * 3.1, over.x * 2.7 - over.z);
        let cloud = clamp_or_low(shape - 0.2, 0.0, 0.8) * clamp_or_low(ray.y * 6.0, 0.0, 1.0);
        clear.lerp(self.day * 0.98, cloud)
    }
}

impl DirectionalLight {
    #[inline]
    fn on(&self, normal: Vec3A) -> Vec3A {
        self.power * self.towards.dot_into_vec(normal).max(Vec3A::ZERO)
    }
}

/// A square root is near enough to sRGB's curve, and far quicker.
#[inline]
fn approximate_srgb(linear: Vec3A) -> Vec3A {
    linear.max(Vec3A::ZERO).sqrt()
}
