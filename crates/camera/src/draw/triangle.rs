//! Draws one triangle, clipped to the view.

use glam::{Mat3A, Vec3A, Vec4};

use crate::{frame::Frame, lens::Lens};

/// The guard band, in pixels from the picture's corner. Triangles that reach further are clipped, since floats would
/// blur their edges.
const GUARD_BAND: f32 = 4096.0;
/// The bit of [`ProjectedVertex::outside`] that calls for clipping.
const NEEDS_CLIPPING: u32 = 1 << 6;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProjectedVertex {
    /// In lens space.
    pub(crate) at: Vec3A,
    /// Column, row and nearness.
    flat: Vec3A,
    /// A bit for each side of the view that it is beyond, and [`NEEDS_CLIPPING`].
    outside: u32,
}

impl ProjectedVertex {
    #[inline]
    pub(crate) fn new(at: Vec3A, lens: &Lens) -> Self {
        let edges = Vec4::new(-1.0, -1.0, lens.width as i32 as f32, lens.height as i32 as f32) * at.z;
        let sides = (Vec4::new(at.x, at.y, edges.z, edges.w)).cmplt(Vec4::new(edges.x, edges.y, at.x, at.y));
        let flat = flatten(at);
        let is_whole = (at.z >= lens.near) & (flat.abs().cmplt(Vec3A::splat(GUARD_BAND)).all());
        let depths = u32::from(at.z < lens.near) << 4 | u32::from(at.z > lens.far) << 5;
        Self { at, flat, outside: sides.bitmask() | depths | (u32::from(!is_whole) * NEEDS_CLIPPING) }
    }

    /// Whether a triangle faces the lens, or `None` if it is out of view.
    #[inline]
    pub(crate) fn is_front_facing([a, b, c]: [&Self; 3]) -> Option<bool> {
        if a.outside & b.outside & c.outside & !NEEDS_CLIPPING != 0 {
            return None;
        }
        if (a.outside | b.outside | c.outside) & NEEDS_CLIPPING != 0 {
            return Some((b.at - a.at).cross(c.at - a.at).dot(a.at) > 0.0);
        }
        let (one, other) = (b.flat - a.flat, c.flat - a.flat);
        Some(one.x * other.y > one.y * other.x)
    }
}

#[inline]
fn flatten(at: Vec3A) -> Vec3A {
    at.with_z(1.0) / at.z
}

/// The perspective-correct weights of a triangle's corners at any pixel.
pub(crate) struct Barycentric(Mat3A);

impl Barycentric {
    /// From the corners in lens space.
    #[inline]
    pub(crate) fn new([a, b, c]: [Vec3A; 3]) -> Self {
        // Differences keep the precision of a small triangle far away.
        Self(Mat3A::from_cols(b.cross(c - b), c.cross(a - c), a.cross(b - a)).transpose())
    }

    #[inline]
    pub(crate) fn at(&self, column: usize, row: usize) -> Vec3A {
        let weights = self.0 * Vec3A::new(column as i32 as f32, row as i32 as f32, 1.0);
        (weights / weights.element_sum()).max(Vec3A::ZERO).min(Vec3A::ONE)
    }
}

impl Frame<'_> {
    /// Draws either side of a triangle, and says whether it won a pixel.
    #[inline]
    pub(crate) fn draw_triangle(
        &mut self,
        [a, b, c]: [&ProjectedVertex; 3],
        face: usize,
        is_solid: Option<&dyn Fn(usize, usize) -> bool>,
    ) -> bool {
        if (a.outside | b.outside | c.outside) & NEEDS_CLIPPING == 0 && is_solid.is_none() {
            return self.canvas.fill([a.flat, b.flat, c.flat], face);
        }
        self.draw_clipped_triangle([a.at, b.at, c.at], face, is_solid)
    }

    #[inline(never)]
    fn draw_clipped_triangle(
        &mut self,
        corners: [Vec3A; 3],
        face: usize,
        is_solid: Option<&dyn Fn(usize, usize) -> bool>,
    ) -> bool {
        if !corners.iter().all(|corner| corner.is_finite()) {
            return false;
        }
        let mut polygon = Polygon::default();
        for corner in corners {
            polygon.push(corner);
        }
        polygon = polygon.clip(|at| at.z - self.lens.near);
        for side in [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y] {
            polygon = polygon.clip(|at| at.z * GUARD_BAND - at.dot(side));
        }
        let flat = |index: usize| {
            flatten(polygon.corners[index].with_z(polygon.corners[index].z.max(self.lens.near)))
        };
        let mut won = false;
        for last in 2..polygon.count {
            let piece = [flat(0), flat(last - 1), flat(last)];
            won |= match is_solid {
                Some(is_solid) => self.canvas.fill_where(piece, face, is_solid),
                None => self.canvas.fill(piece, face),
            };
        }
        won
    }
}

/// A clipped triangle. Each of five clipping planes adds at most one corner.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [Vec3A; 8],
    count: usize,
}

impl Polygon {
    fn push(&mut self, corner: Vec3A) {
        if let Some(index) = self.corners.get_mut(self.count) {
            *index = corner;
            self.count += 1;
        }
    }

    /// The part where `margin`, which is linear, is not negative.
    #[inline]
    fn clip(self, margin: impl Fn(Vec3A) -> f32) -> Self {
        let corners = &self.corners[..self.count];
        if corners.iter().all(|&corner| margin(corner) >= 0.0) {
            return self;
        }
        let mut kept = Self::default();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let is_inside = margin(from) >= 0.0;
            if is_inside {
                kept.push(from);
            }
            if is_inside != (margin(to) >= 0.0) {
                // Always from the inner end, so that both triangles of an edge get the same point.
                let (inner, outer) = if is_inside { (from, to) } else { (to, from) };
                kept.push(inner + (outer - inner) * (margin(inner) / (margin(inner) - margin(outer))));
            }
        }
        kept
    }
}
