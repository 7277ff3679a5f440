//! The projection from the world to pixels.
//!
//! A point in *lens space* is (column × depth, row × depth, depth). The middles of pixels are at whole numbers.

use glam::{Affine3A, Mat3A, Vec3A, Vec4};

use crate::{
    Shot,
    bounds::{self, Bounds, Pose},
    math::{ceiling, clamp_or_low},
};

const MAX_SIDE: u32 = 2048;
/// No eye is further from the origin, so that no product of coordinates overflows.
const MAX_COORDINATE: f32 = 1e7;
/// A margin in pixels for rounding, so that a box's rectangle holds all that is drawn of what is in the box.
const MARGIN: f32 = 0.05;

/// A [`Shot`] whose numbers are all in range.
pub(crate) struct Lens {
    pub(crate) eye: Vec3A,
    /// The camera's right, up and ahead.
    pub(crate) axes: Mat3A,
    /// Takes an offset from the eye to lens space.
    pub(crate) project: Mat3A,
    /// Takes (column, row, 1) to the offset from the eye at which that pixel's ray has depth 1.
    pub(crate) rays: Mat3A,
    /// The pixels that a length of 1 covers at depth 1.
    pub(crate) focal: f32,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) near: f32,
    pub(crate) far: f32,
}

/// The pixels that something may cover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScreenRect {
    pub(crate) left: usize,
    pub(crate) top: usize,
    pub(crate) right: usize,
    pub(crate) bottom: usize,
    /// The least depth of any part that is drawn.
    pub(crate) nearest: f32,
}

impl Lens {
    pub(crate) fn new(shot: &Shot) -> Self {
        let [width, height] = [shot.width, shot.height].map(|side| side.clamp(1, MAX_SIDE) as usize);
        let focal =
            height as f32 / 2.0 / (clamp_or_low(shot.field_of_view, 0.1, 179.0) / 2.0).to_radians().tan();
        let (column, row) = ((width - 1) as f32 / 2.0, (height - 1) as f32 / 2.0);
        let axes = bounds::rotation_matrix(shot.rotation);
        let to_pixels = Mat3A::from_cols(Vec3A::X * focal, Vec3A::Y * -focal, Vec3A::new(column, row, 1.0));
        let from_pixels = Mat3A::from_cols(
            Vec3A::X / focal,
            Vec3A::Y / -focal,
            Vec3A::new(-column / focal, row / focal, 1.0),
        );
        let near = clamp_or_low(shot.near, 1e-3, MAX_COORDINATE);
        Self {
            eye: bounds::point(shot.position).map(|part| clamp_or_low(part, -MAX_COORDINATE, MAX_COORDINATE)),
            axes,
            project: to_pixels * axes.transpose(),
            rays: axes * from_pixels,
            focal,
            width,
            height,
            near,
            far: clamp_or_low(shot.far, near, MAX_COORDINATE),
        }
    }

    /// Where a point of the world is in lens space.
    #[inline]
    pub(crate) fn to_lens_space(&self, point: Vec3A) -> Vec3A {
        self.project * (point - self.eye)
    }

    /// Takes a model's own points to lens space.
    #[inline]
    pub(crate) fn view(&self, pose: &Pose) -> Affine3A {
        Affine3A {
            matrix3: self.project * pose.orientation * pose.scale,
            translation: self.to_lens_space(pose.position),
        }
    }

    #[inline]
    pub(crate) fn ray(&self, column: usize, row: usize) -> Vec3A {
        self.rays * Vec3A::new(column as i32 as f32, row as i32 as f32, 1.0)
    }

    /// A quick test of whether a sphere is in view, which errs towards true.
    #[inline]
    pub(crate) fn may_see(&self, centre: Vec3A, radius: f32) -> bool {
        let at = self.to_lens_space(centre);
        let (width, height) = (self.width as f32, self.height as f32);
        let reach = radius * (self.focal + width.max(height)) + at.z.abs();
        (at.z + radius > self.near)
            & (at.z - radius < self.far)
            & (at.x.min(at.y) > -reach)
            & (at.x < at.z * width + reach)
            & (at.y < at.z * height + reach)
    }

    /// The rectangle of a box in the world's frame.
    #[inline]
    pub(crate) fn rect(&self, bounds: &Bounds) -> Option<ScreenRect> {
        self.rect_of(self.to_lens_space(bounds.centre()), &self.project, bounds.half())
    }

    /// The rectangle of a box in a model's frame.
    #[inline]
    pub(crate) fn rect_in(&self, view: &Affine3A, bounds: &Bounds) -> Option<ScreenRect> {
        self.rect_of(view.transform_point3a(bounds.centre()), &view.matrix3, bounds.half())
    }

    /// Returns `None` if the box is out of view, or slips between the middles of pixels.
    #[inline]
    fn rect_of(&self, centre: Vec3A, axes: &Mat3A, half: Vec3A) -> Option<ScreenRect> {
        let (a, b, c) = (axes.x_axis * half.x, axes.y_axis * half.y, axes.z_axis * half.z);
        let reach = a.z.abs() + b.z.abs() + c.z.abs();
        let nearest = centre.z - reach;
        if !(centre.z + reach >= self.near && nearest < self.far) {
            return None;
        }
        let corners = |axis: usize| {
            let ring = Vec4::new(1.0, 1.0, -1.0, -1.0) * a[axis] + Vec4::new(1.0, -1.0, 1.0, -1.0) * b[axis];
            [ring + (centre[axis] + c[axis]), ring + (centre[axis] - c[axis])]
        };
        let (columns, rows, depths) = (corners(0), corners(1), corners(2));
        let (width, height) = (self.width as f32, self.height as f32);
        if nearest < self.near {
            let misses = |at: [Vec4; 2], side: f32| {
                (at[0] + depths[0]).max(at[1] + depths[1]).max_element() < 0.0
                    || (at[0] - depths[0] * side).min(at[1] - depths[1] * side).min_element() > 0.0
            };
            let all =
                ScreenRect { left: 0, top: 0, right: self.width, bottom: self.height, nearest: self.near };
            return if misses(columns, width) || misses(rows, height) { None } else { Some(all) };
        }
        let shrink = [depths[0].recip(), depths[1].recip()];
        let span = |at: [Vec4; 2], side: f32| {
            let (first, second) = (at[0] * shrink[0], at[1] * shrink[1]);
            let pixel = |edge: f32| ceiling(clamp_or_low(edge, 0.0, side)) as usize;
            (pixel(first.min(second).min_element() - MARGIN), pixel(first.max(second).max_element() + MARGIN))
        };
        let (left, right) = span(columns, width);
        let (top, bottom) = span(rows, height);
        (left < right && top < bottom).then_some(ScreenRect { left, top, right, bottom, nearest })
    }
}
