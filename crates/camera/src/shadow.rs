//! The sun's shadows on the ground.
//!
//! A point's *shadow position* is where the sunbeam through it meets y = 0, in texels. Each model's shadow is drawn
//! once, as a small image: its *stamp*. For each picture the stamps of nearby things are added to a shadow map, in
//! which the ground is looked up.

use std::sync::{Arc, OnceLock};

use ecotone_contract::Vector;
use glam::{Mat3A, Vec2, Vec3A};

use crate::{
    bounds::{Bounds, Pose, rotation_matrix},
    canvas::Canvas,
    frame::{Frame, GROUND},
    math::{clamp_or_low, floor_and_fraction, lerp},
    model::Model,
};

const TEXELS_PER_UNIT: f32 = 4.0;
/// Shadows fade away between these distances across the map from the eye.
const FADE: [f32; 2] = [50.0, 80.0];
/// The longest side of a stamp, in texels. A model whose shadow would be larger has none.
const MAX_STAMP_SIDE: f32 = 400.0;
const MAX_MAP_SIDE: f32 = 1500.0;
/// A model has a stamp for every five degrees.
const HEADINGS: usize = 72;

/// A model at one scale, with its shadows.
pub(crate) struct ScaledModel {
    pub(crate) model: Arc<Model>,
    pub(crate) scale: f32,
    stamps: Vec<OnceLock<ShadowImage>>,
}

/// How dark each texel of a rectangle is.
#[derive(Default)]
struct ShadowImage {
    /// The shadow position of the first texel.
    corner: [i32; 2],
    width: usize,
    height: usize,
    shade: Vec<u8>,
}

pub(crate) struct ShadowMap {
    image: ShadowImage,
    shadow_slope: Vec2,
    eye: Vec3A,
}

impl ScaledModel {
    pub(crate) fn new(model: Arc<Model>, scale: f32) -> Self {
        Self {
            model,
            scale: clamp_or_low(scale, 1e-6, 1e6),
            stamps: (0..HEADINGS).map(|_| OnceLock::new()).collect(),
        }
    }

    #[inline]
    pub(crate) fn pose(&self, position: Vec3A, orientation: Mat3A) -> Pose {
        Pose { position, orientation, scale: self.scale }
    }

    /// The greatest distance of any part of the model from its foot.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        (self.model.bounds.centre().length() + self.model.radius) * self.scale
    }

    fn stamp(&self, rotation: Vector, shadow_slope: Vec2) -> ShadowImage {
        /// Samples along the side of a texel.
        const SUPERSAMPLING: usize = 2;
        let orientation = rotation_matrix(rotation) * self.scale;
        let (low, high) = shadow_extent(&self.model.bounds.placed(&orientation, Vec3A::ZERO), shadow_slope);
        let size = (high - low).ceil() + 4.0;
        let low = low.floor() - 1.0;
        if !size.cmple(Vec2::splat(MAX_STAMP_SIDE)).all() || low.abs().max_element() > 1e6 {
            return ShadowImage::default();
        }
        let (width, height) = (size.x as usize, size.y as usize);
        let mut canvas = Canvas::new(width * SUPERSAMPLING + 1, height * SUPERSAMPLING + 1, 0.0);
        self.model.mesh(0.5 / (TEXELS_PER_UNIT * self.scale)).each_triangle(|_, corners| {
            canvas.fill(
                corners.map(|corner| {
                    ((shadow_position(orientation * corner, shadow_slope) - low) * SUPERSAMPLING as f32 + 1.0)
                        .extend(1.0)
                        .into()
                }),
                1,
            );
        });
        let texel = |x: usize, y: usize| {
            let dots = (0..9).map(|dot| {
                canvas.face((y * SUPERSAMPLING + dot / 3) * canvas.width + x * SUPERSAMPLING + dot % 3)
            });
            (dots.sum::<usize>() * 255 / 9) as u8
        };
        // Rows that are whole multiples of 16 are added much faster.
        let padded = width.next_multiple_of(16);
        let shade = (0..height)
            .flat_map(|y| (0..padded).map(move |x| if x < width { texel(x, y) } else { 0 }))
            .collect();
        ShadowImage { corner: [low.x as i32, low.y as i32], width: padded, height, shade }
    }
}

impl ShadowMap {
    /// A blank map that spans the ground that a frame shows, if it shows any that can have shadows.
    pub(crate) fn new(frame: &Frame) -> Option<Self> {
        const STEP: usize = 3;
        let lens = &frame.lens;
        let shadow_slope = frame.lighting.shadow_slope()?;
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let samples = |side: usize| (0..side).step_by(STEP).chain([side - 1]);
        for row in samples(lens.height) {
            for column in
                samples(lens.width).filter(|column| frame.canvas.face(row * lens.width + column) == GROUND)
            {
                let offset = lens.ray(column, row) / frame.canvas.nearness(row * lens.width + column);
                // Further ground is pulled in, since the rows before it may have been stepped over.
                let offset = offset * (FADE[1] / offset.with_y(0.0).length()).min(1.0);
                let at = shadow_position(lens.eye + offset, shadow_slope);
                low = low.min(at);
                high = high.max(at);
            }
        }
        let eye = shadow_position(lens.eye, shadow_slope);
        let margin = 4.0 * TEXELS_PER_UNIT;
        if !(low.is_finite() && high.is_finite() && eye.abs().max_element() < 4e6) {
            return None;
        }
        let size = (high - low + 2.0 * margin).min(Vec2::splat(MAX_MAP_SIDE));
        let corner = (low + high - size) / 2.0;
        let (width, height) = (size.x as usize, size.y as usize);
        let image = ShadowImage {
            corner: [corner.x as i32, corner.y as i32],
            width,
            height,
            shade: vec![0; width * height],
        };
        Some(Self { image, shadow_slope, eye: lens.eye })
    }

    /// Whether anything in a box could cast a shadow on the map.
    #[inline]
    pub(crate) fn is_shaded_by(&self, bounds: &Bounds) -> bool {
        let (low, high) = shadow_extent(bounds, self.shadow_slope);
        let ShadowImage { corner: [left, top], width, height, .. } = self.image;
        let corner = Vec2::new(left as f32, top as f32);
        high.cmpgt(corner).all() && low.cmplt(corner + Vec2::new(width as f32, height as f32)).all()
    }

    /// Whether anything within `reach` of a point could cast a shadow on the map.
    #[inline]
    pub(crate) fn is_shaded_within(&self, point: Vec3A, reach: f32) -> bool {
        self.is_shaded_by(&Bounds::around(point, Vec3A::splat(reach)))
    }

    /// Adds the shadow of something that stands at `foot`.
    pub(crate) fn add_shadow(&mut self, scaled: &ScaledModel, foot: Vec3A, rotation: Vector) {
        if !self.is_shaded_within(foot, scaled.reach()) {
            return;
        }
        let at = shadow_position(foot, self.shadow_slope) + 0.5;
        let at = [floor_and_fraction(at.x).0, floor_and_fraction(at.y).0];
        if rotation.x != 0.0 || rotation.z != 0.0 {
            return self.image.add(&scaled.stamp(rotation, self.shadow_slope), at);
        }
        let step = 360.0 / HEADINGS as f32;
        let heading = floor_and_fraction(rotation.y / step + 0.5).0.rem_euclid(HEADINGS as i32) as usize;
        let stamp = scaled.stamps[heading]
            .get_or_init(|| scaled.stamp(Vector::new(0.0, heading as f32 * step, 0.0), self.shadow_slope));
        self.image.add(stamp, at);
    }

    /// How dark the ground is at this offset from the eye, from 0 to 1.
    #[inline]
    pub(crate) fn shade(&self, offset: Vec3A) -> f32 {
        let ShadowImage { corner, width, height, shade } = &self.image;
        let at = shadow_position(self.eye + offset, self.shadow_slope)
            - Vec2::new(corner[0] as f32, corner[1] as f32);
        let (x, across) = floor_and_fraction(at.x);
        let (y, down) = floor_and_fraction(at.y);
        let (x, y) = (x as u32 as usize, y as u32 as usize);
        if x + 1 >= *width || y + 1 >= *height {
            return 0.0;
        }
        let four = &shade[y * width + x..][..width + 2];
        let [a, b, c, d] = [four[0], four[1], four[*width], four[width + 1]];
        if a | b | c | d == 0 {
            return 0.0;
        }
        let dark = lerp(lerp(a.into(), b.into(), across), lerp(c.into(), d.into(), across), down);
        let square = offset.x * offset.x + offset.z * offset.z;
        dark * clamp_or_low((FADE[1] * FADE[1] - square) / (FADE[1] * FADE[1] - FADE[0] * FADE[0]), 0.0, 1.0)
            * (1.0 / 255.0)
    }
}

impl ShadowImage {
    fn add(&mut self, stamp: &Self, at: [i32; 2]) {
        let overlap = |axis: usize, length: usize, room: usize| {
            let shift = i64::from(at[axis]) + i64::from(stamp.corner[axis]) - i64::from(self.corner[axis]);
            let (first, end) = (shift.max(0), (shift + length as i64).min(room as i64));
            if first >= end {
                return None;
            }
            Some((first as usize, (first - shift) as usize, (end - first) as usize))
        };
        let (Some((left, from_left, columns)), Some((top, from_top, rows))) =
            (overlap(0, stamp.width, self.width), overlap(1, stamp.height, self.height))
        else {
            return;
        };
        for row in 0..rows {
            let (old, old_rest) =
                self.shade[(top + row) * self.width + left..][..columns].as_chunks_mut::<16>();
            let (new, new_rest) =
                stamp.shade[(from_top + row) * stamp.width + from_left..][..columns].as_chunks::<16>();
            for (old, new) in old.iter_mut().zip(new) {
                *old = std::array::from_fn(|lane| old[lane].saturating_add(new[lane]));
            }
            for (old, new) in old_rest.iter_mut().zip(new_rest) {
                *old = old.saturating_add(*new);
            }
        }
    }
}

#[inline]
fn shadow_position(point: Vec3A, shadow_slope: Vec2) -> Vec2 {
    (Vec2::new(point.x, point.z) + shadow_slope * point.y) * TEXELS_PER_UNIT
}

/// The least and the greatest shadow position of a box's points.
#[inline]
fn shadow_extent(bounds: &Bounds, shadow_slope: Vec2) -> (Vec2, Vec2) {
    let (centre, half) =
        (shadow_position(bounds.centre(), shadow_slope), shadow_position(bounds.half(), shadow_slope.abs()));
    (centre - half, centre + half)
}
