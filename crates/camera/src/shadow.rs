//! The sun's shadows on the ground.
//!
//! A point's *place* is where the sunbeam through it meets y = 0, in texels. Each model's shadow is drawn once, as a
//! stamp. A picture presses the stamps of what is near onto a sheet, in which its ground is looked up.

use std::sync::{Arc, OnceLock};

use ecotone_contract::Vector;
use glam::{Mat3A, Vec2, Vec3A};

use crate::{
    bounds::{Bounds, Pose, turn},
    canvas::Canvas,
    frame::{Frame, GROUND},
    model::Model,
    numbers::{mix, split, within},
};

const TEXELS_PER_UNIT: f32 = 4.0;
/// Shadows fade away between these distances across the map from the eye.
const FADE: [f32; 2] = [50.0, 80.0];
/// In texels. A model whose shadow would be larger has none.
const MAX_STAMP: f32 = 400.0;
const MAX_SHEET: f32 = 1500.0;
/// A model has a stamp for every five degrees.
const HEADINGS: usize = 72;

/// A model at one scale, with its shadows.
pub(crate) struct Prop {
    pub(crate) model: Arc<Model>,
    pub(crate) scale: f32,
    stamps: Vec<OnceLock<Patch>>,
}

/// How dark some texels are.
#[derive(Default)]
struct Patch {
    /// The place of the first.
    corner: [i32; 2],
    width: usize,
    height: usize,
    shade: Vec<u8>,
}

pub(crate) struct Sheet {
    patch: Patch,
    lean: Vec2,
    eye: Vec3A,
}

impl Prop {
    pub(crate) fn new(model: Arc<Model>, scale: f32) -> Self {
        Self {
            model,
            scale: within(scale, 1e-6, 1e6),
            stamps: (0..HEADINGS).map(|_| OnceLock::new()).collect(),
        }
    }

    #[inline]
    pub(crate) fn pose(&self, position: Vec3A, turn: Mat3A) -> Pose {
        Pose { position, turn, scale: self.scale }
    }

    /// No part of it is further from its foot.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        (self.model.bounds.centre().length() + self.model.radius) * self.scale
    }

    fn stamp(&self, rotation: Vector, lean: Vec2) -> Patch {
        /// Dots along the side of a texel.
        const FINE: usize = 2;
        let turn = turn(rotation) * self.scale;
        let (low, high) = places(&self.model.bounds.placed(&turn, Vec3A::ZERO), lean);
        let (low, size) = (low.floor() - 1.0, (high - low).ceil() + 4.0);
        if !size.cmple(Vec2::splat(MAX_STAMP)).all() || low.abs().max_element() > 1e6 {
            return Patch::default();
        }
        let (width, height) = (size.x as usize, size.y as usize);
        let mut canvas = Canvas::new(width * FINE + 1, height * FINE + 1, 0.0);
        self.model.mesh(0.5 / (TEXELS_PER_UNIT * self.scale)).each_triangle(|_, corners| {
            canvas.fill(
                corners.map(|corner| {
                    ((place(turn * corner, lean) - low) * FINE as f32 + 1.0).extend(1.0).into()
                }),
                1,
            );
        });
        let texel = |x: usize, y: usize| {
            let dots =
                (0..9).map(|dot| canvas.face((y * FINE + dot / 3) * canvas.width + x * FINE + dot % 3));
            (dots.sum::<usize>() * 255 / 9) as u8
        };
        // Whole multiples of 16 are pressed much faster.
        let padded = width.next_multiple_of(16);
        let shade = (0..height)
            .flat_map(|y| (0..padded).map(move |x| if x < width { texel(x, y) } else { 0 }))
            .collect();
        Patch { corner: [low.x as i32, low.y as i32], width: padded, height, shade }
    }
}

impl Sheet {
    /// A blank one that spans the ground that a frame shows, if it shows any that can have shadows.
    pub(crate) fn new(frame: &Frame) -> Option<Self> {
        const STEP: usize = 3;
        let (lens, lean) = (&frame.lens, frame.lighting.lean()?);
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let samples = |side: usize| (0..side).step_by(STEP).chain([side - 1]);
        for row in samples(lens.height) {
            for column in
                samples(lens.width).filter(|column| frame.canvas.face(row * lens.width + column) == GROUND)
            {
                let offset = lens.ray(column, row) / frame.canvas.nearness(row * lens.width + column);
                // Further ground is pulled in, since the rows before it may have been stepped over.
                let offset = offset * (FADE[1] / offset.with_y(0.0).length()).min(1.0);
                let at = place(lens.eye + offset, lean);
                (low, high) = (low.min(at), high.max(at));
            }
        }
        let (eye, margin) = (place(lens.eye, lean), 4.0 * TEXELS_PER_UNIT);
        if !(low.is_finite() && high.is_finite() && eye.abs().max_element() < 4e6) {
            return None;
        }
        let size = (high - low + 2.0 * margin).min(Vec2::splat(MAX_SHEET));
        let corner = (low + high - size) / 2.0;
        let (width, height) = (size.x as usize, size.y as usize);
        let patch = Patch {
            corner: [corner.x as i32, corner.y as i32],
            width,
            height,
            shade: vec![0; width * height],
        };
        Some(Self { patch, lean, eye: lens.eye })
    }

    /// Whether anything in a box could shade it.
    #[inline]
    pub(crate) fn is_under(&self, bounds: &Bounds) -> bool {
        let (low, high) = places(bounds, self.lean);
        let Patch { corner: [left, top], width, height, .. } = self.patch;
        let corner = Vec2::new(left as f32, top as f32);
        high.cmpgt(corner).all() && low.cmplt(corner + Vec2::new(width as f32, height as f32)).all()
    }

    /// The same for all that is within `reach` of a point.
    #[inline]
    pub(crate) fn is_near(&self, point: Vec3A, reach: f32) -> bool {
        self.is_under(&Bounds::around(point, Vec3A::splat(reach)))
    }

    /// Adds the shadow of something that stands at `foot`.
    pub(crate) fn press(&mut self, prop: &Prop, foot: Vec3A, rotation: Vector) {
        if !self.is_near(foot, prop.reach()) {
            return;
        }
        let at = place(foot, self.lean) + 0.5;
        let at = [split(at.x).0, split(at.y).0];
        if rotation.x != 0.0 || rotation.z != 0.0 {
            return self.patch.press(&prop.stamp(rotation, self.lean), at);
        }
        let step = 360.0 / HEADINGS as f32;
        let heading = split(rotation.y / step + 0.5).0.rem_euclid(HEADINGS as i32) as usize;
        let stamp = prop.stamps[heading]
            .get_or_init(|| prop.stamp(Vector::new(0.0, heading as f32 * step, 0.0), self.lean));
        self.patch.press(stamp, at);
    }

    /// From 0 to 1, at this offset from the eye.
    #[inline]
    pub(crate) fn shade(&self, offset: Vec3A) -> f32 {
        let Patch { corner, width, height, shade } = &self.patch;
        let at = place(self.eye + offset, self.lean) - Vec2::new(corner[0] as f32, corner[1] as f32);
        let ((x, across), (y, down)) = (split(at.x), split(at.y));
        let (x, y) = (x as u32 as usize, y as u32 as usize);
        if x + 1 >= *width || y + 1 >= *height {
            return 0.0;
        }
        let four = &shade[y * width + x..][..width + 2];
        let [a, b, c, d] = [four[0], four[1], four[*width], four[width + 1]];
        if a | b | c | d == 0 {
            return 0.0;
        }
        let dark = mix(mix(a.into(), b.into(), across), mix(c.into(), d.into(), across), down);
        let square = offset.x * offset.x + offset.z * offset.z;
        dark * within((FADE[1] * FADE[1] - square) / (FADE[1] * FADE[1] - FADE[0] * FADE[0]), 0.0, 1.0)
            * (1.0 / 255.0)
    }
}

impl Patch {
    fn press(&mut self, stamp: &Self, at: [i32; 2]) {
        let overlap = |axis: usize, length: usize, room: usize| {
            let shift = i64::from(at[axis]) + i64::from(stamp.corner[axis]) - i64::from(self.corner[axis]);
            let (first, end) = (shift.max(0), (shift + length as i64).min(room as i64));
            (first < end).then(|| (first as usize, (first - shift) as usize, (end - first) as usize))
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
            old_rest.iter_mut().zip(new_rest).for_each(|(old, new)| *old = old.saturating_add(*new));
        }
    }
}

#[inline]
fn place(point: Vec3A, lean: Vec2) -> Vec2 {
    (Vec2::new(point.x, point.z) + lean * point.y) * TEXELS_PER_UNIT
}

/// The least and the greatest place of a box's points.
#[inline]
fn places(bounds: &Bounds, lean: Vec2) -> (Vec2, Vec2) {
    let (centre, half) = (place(bounds.centre(), lean), place(bounds.half(), lean.abs()));
    (centre - half, centre + half)
}
