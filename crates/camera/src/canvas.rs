//! The rasteriser's visibility buffer: which face each pixel shows, and how near it is.

use glam::{Vec3A, Vec4};

use crate::{
    lens::ScreenRect,
    math::{ceiling, clamp_or_low},
};

const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// A corner of a triangle is (column, row, nearness), where nearness is linear across the picture: for a lens it is
/// 1 ÷ depth. The nearer face wins a pixel.
pub(crate) struct Canvas {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Both lists end with spare pixels, so that four can be read from any index.
    nearness: Vec<f32>,
    /// Face numbers, stored as the bits of floats so that one SIMD mask selects both them and the nearness.
    faces: Vec<f32>,
}

/// One row of a triangle.
struct Span {
    row: usize,
    left: usize,
    right: usize,
    /// The nearness at `left`, its change for each column, and its limits.
    start: f32,
    slope: f32,
    least: f32,
    most: f32,
}

impl Canvas {
    /// A canvas on which every pixel shows face 0 at this nearness.
    pub(crate) fn new(width: usize, height: usize, nearness: f32) -> Self {
        let count = width * height + 4;
        Self { width, height, nearness: vec![nearness; count], faces: vec![0.0; count] }
    }

    #[inline]
    pub(crate) fn nearness(&self, pixel: usize) -> f32 {
        self.nearness[pixel]
    }

    #[inline]
    pub(crate) fn face(&self, pixel: usize) -> usize {
        self.faces[pixel].to_bits() as usize
    }

    /// The bits of every pixel's face.
    pub(crate) fn faces(&self) -> &[f32] {
        &self.faces
    }

    #[inline]
    pub(crate) fn set(&mut self, pixel: usize, nearness: f32, face: usize) {
        self.nearness[pixel] = nearness;
        self.faces[pixel] = f32::from_bits(face as u32);
    }

    /// Whether something nearer already covers every pixel of the rectangle.
    #[inline]
    pub(crate) fn hides(&self, rect: &ScreenRect) -> bool {
        let limit = Vec4::splat(1.001 / rect.nearest);
        let count = rect.right - rect.left;
        let whole = count & !3;
        let rest = LANES.cmplt(Vec4::splat((count & 3) as f32));
        (rect.top..rect.bottom).all(|row| {
            let (fours, last) = self.nearness[row * self.width + rect.left..][..whole + 4].split_at(whole);
            let open = fours
                .as_chunks::<4>()
                .0
                .iter()
                .fold(Vec4::from_slice(last).cmplt(limit) & rest, |open, four| {
                    open | Vec4::from_array(*four).cmplt(limit)
                });
            !open.any()
        })
    }

    /// Draws a triangle, and returns whether it won a pixel. Its corners must be within some thousands of pixels.
    #[inline]
    pub(crate) fn fill(&mut self, corners: [Vec3A; 3], face: usize) -> bool {
        let mut won = false;
        spans(corners, self.width, self.height, |span| won |= self.fill_span(&span, face));
        won
    }

    /// Like [`Canvas::fill`], but only at the columns and rows where the triangle `is_solid`.
    pub(crate) fn fill_where(
        &mut self,
        corners: [Vec3A; 3],
        face: usize,
        is_solid: &dyn Fn(usize, usize) -> bool,
    ) -> bool {
        let mut won = false;
        spans(corners, self.width, self.height, |span| {
            for column in span.left..span.right {
                let nearness = span.start + span.slope * (column - span.left) as f32;
                let nearness = clamp_or_low(nearness, span.least, span.most);
                let pixel = span.row * self.width + column;
                if nearness > self.nearness[pixel] && is_solid(column, span.row) {
                    self.set(pixel, nearness, face);
                    won = true;
                }
            }
        });
        won
    }

    /// Draws an endless plane, whose nearness is its product with (column, row, 1), up to the nearness `most`.
    pub(crate) fn fill_plane(&mut self, plane: Vec3A, most: f32, face: usize) {
        let face = f32::from_bits(face as u32);
        let rows = self.nearness.chunks_exact_mut(self.width).zip(self.faces.chunks_exact_mut(self.width));
        for (row, (nearness, faces)) in rows.take(self.height).enumerate() {
            let start = plane.z + plane.y * row as f32;
            for (column, (old, old_face)) in nearness.iter_mut().zip(faces).enumerate() {
                let new = start + plane.x * column as i32 as f32;
                let wins = (new > *old) & (new <= most);
                *old = if wins { new } else { *old };
                *old_face = if wins { face } else { *old_face };
            }
        }
    }

    #[inline(always)]
    fn fill_span(&mut self, span: &Span, face: usize) -> bool {
        let count = span.right - span.left;
        let first = span.row * self.width + span.left;
        let pixels = first..first + count.next_multiple_of(4);
        let nearness = self.nearness[pixels.clone()].as_chunks_mut::<4>().0;
        let faces = self.faces[pixels].as_chunks_mut::<4>().0;
        let face = Vec4::splat(f32::from_bits(face as u32));
        let end = Vec4::splat(count as i32 as f32);
        let mut columns = LANES;
        let mut won = 0;
        for (nearness, faces) in nearness.iter_mut().zip(faces) {
            let new =
                (columns * span.slope + span.start).max(Vec4::splat(span.least)).min(Vec4::splat(span.most));
            let old = Vec4::from_array(*nearness);
            let wins = new.cmpgt(old) & columns.cmplt(end);
            *nearness = Vec4::select(wins, new, old).to_array();
            *faces = Vec4::select(wins, face, Vec4::from_array(*faces)).to_array();
            won |= wins.bitmask();
            columns += 4.0;
        }
        won != 0
    }
}

/// Calls `each` with every row of a triangle. Each edge is followed from its upper end, so two triangles that share one
/// leave no gap and do not overlap.
#[inline(always)]
fn spans([a, b, c]: [Vec3A; 3], width: usize, height: usize, mut each: impl FnMut(Span)) {
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let column = |x: f32| ceiling(clamp_or_low(x, 0.0, width as i32 as f32)) as usize;
    let row = |y: f32| ceiling(clamp_or_low(y, 0.0, height as i32 as f32)) as usize;
    let (first, last) = (row(low.y), row(high.y));
    if (first >= last) | (column(low.x) >= column(high.x)) {
        return;
    }
    let order = |p: Vec3A, q: Vec3A| {
        let swap = Vec3A::splat(q.y).cmplt(Vec3A::splat(p.y));
        (Vec3A::select(swap, q, p), Vec3A::select(swap, p, q))
    };
    let (a, b) = order(a, b);
    let (b, bottom) = order(b, c);
    let (top, middle) = order(a, b);
    let normal = (middle - top).cross(bottom - top);
    let gradient = normal / -normal.z;
    let x_per_row = |from: Vec3A, to: Vec3A| (to.x - from.x) / (to.y - from.y);
    let long = x_per_row(top, bottom);
    let short = [(top, x_per_row(top, middle)), (middle, x_per_row(middle, bottom))];
    for row in first..last {
        let y = row as i32 as f32;
        let (from, x_per_row) = short[usize::from(y >= middle.y)];
        let (one, other) = (column(top.x + (y - top.y) * long), column(from.x + (y - from.y) * x_per_row));
        let (left, right) = (one.min(other), one.max(other));
        let start = top.z + gradient.x * (left as i32 as f32 - top.x) + gradient.y * (y - top.y);
        each(Span { row, left, right, start, slope: gradient.x, least: low.z, most: high.z });
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use ecotone_contract::Stream;
    use glam::Vec3A;

    use super::Canvas;

    #[test]
    fn a_fan_of_triangles_covers_each_pixel_once() {
        for seed in 0..300 {
            let mut random = Stream::keyed(seed, 0, 0, 0);
            // Halves put many corners and edges exactly on the middles of pixels.
            let mut near = |x: f32, y: f32| {
                Vec3A::new(x + random.below(24) as f32 / 2.0, y + random.below(24) as f32 / 2.0, 1.0)
            };
            let rim = [near(-30.0, -30.0), near(30.0, -30.0), near(30.0, 30.0), near(-30.0, 30.0)];
            let hub = near(0.0, 0.0);
            let counts = RefCell::new([0; 13 * 11]);
            for side in 0..4 {
                Canvas::new(13, 11, 0.0).fill_where(
                    [hub, rim[side], rim[(side + 1) % 4]],
                    1,
                    &|column, row| {
                        counts.borrow_mut()[row * 13 + column] += 1;
                        true
                    },
                );
            }
            assert_eq!(counts.into_inner(), [1; 13 * 11], "seed {seed}");
        }
    }
}
