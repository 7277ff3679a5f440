//! The shape of the uniform grid, which both backends share.
//!
//! A row runs along x and is at least one radius thick in y and z. Rows are cut into many short cells, so a
//! neighbourhood is 3 or 9 runs of adjacent cells.

use std::ops::Range;

use crate::Space;
use crate::lanes::Lanes;
use crate::vector::Vec3;

/// Rows are thickened until they average this many boids. That bounds the grid by the flock and not by the map,
/// and keeps eight adjacent boids of a thin flock in one row.
const BOIDS_PER_ROW: usize = 32;

/// The grid depends only on the space, the radius and the count, so the order of boids within it does too.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    pub min: [f32; 3],
    /// The number of divisions along each axis. Along y and z they are rows. Along x they order the boids within a row,
    /// and there are many to a cell.
    pub divisions: [u32; 3],
    pub divisions_per_unit: [f32; 3],
    /// A key is a row number above this many bits of x.
    pub row_shift: u32,
    /// A key is a cell number above this many bits of x.
    pub cell_shift: u32,
}

impl Grid {
    pub fn new(space: &Space, radius: f32, count: usize) -> Self {
        let sides = [space.side(0), if space.is_flat() { 1e-3 } else { space.side(1) }, space.side(2)];
        let rows_across =
            |thickness: f32| [sides[1], sides[2]].map(|side| ((side / thickness) as u64).max(1));
        let max_rows = (count / BOIDS_PER_ROW).max(1);
        let mut thickness = radius.max(sides[1].max(sides[2]) / max_rows as f32);
        while rows_across(thickness).iter().product::<u64>() > max_rows as u64 {
            thickness *= 1.125;
        }
        let [high, deep] = rows_across(thickness).map(|rows| rows as u32);
        let bits_for = |values: usize| values.next_power_of_two().ilog2();
        let row_shift = (31 - bits_for((high * deep) as usize)).min(24);
        let divisions = [1 << row_shift, high, deep];
        Self {
            min: space.min,
            divisions,
            divisions_per_unit: [0, 1, 2].map(|axis| divisions[axis] as f32 / sides[axis]),
            row_shift,
            cell_shift: row_shift.saturating_sub(bits_for(count / (high * deep) as usize)),
        }
    }

    pub fn cells(&self) -> usize {
        ((self.divisions[1] * self.divisions[2]) as usize) << (self.row_shift - self.cell_shift)
    }

    /// Integers that sort boids by row, and by x within a row.
    #[inline(always)]
    pub fn keys<L: Lanes>(&self, at: Vec3<L>) -> L {
        let row = self
            .divisions_at(2, at.z)
            .wrapping_mul(self.divisions[1])
            .wrapping_add(self.divisions_at(1, at.y));
        row.wrapping_mul(self.divisions[0]) | self.divisions_at(0, at.x)
    }

    /// The first key of a row.
    #[inline(always)]
    pub fn row_key(&self, y: u32, z: u32) -> u32 {
        (z * self.divisions[1] + y) << self.row_shift
    }

    #[inline(always)]
    fn divisions_at<L: Lanes>(&self, axis: usize, at: L) -> L {
        let last = (self.divisions[axis] - 1) as f32;
        ((at - self.min[axis]) * self.divisions_per_unit[axis]).clamp(0.0, last).to_integer()
    }

    /// The divisions that cover a stretch of an axis, as far as it is inside the space.
    #[inline(always)]
    pub fn span(&self, axis: usize, (low, high): (f32, f32)) -> Range<u32> {
        let division = |at: f32| {
            (((at - self.min[axis]) * self.divisions_per_unit[axis]) as u32).min(self.divisions[axis] - 1)
        };
        division(low)..division(high) + 1
    }

    /// Like `span` on a torus, ascending and each division once. The second range is empty unless the stretch crosses
    /// the seam.
    #[inline(always)]
    pub fn wrapped_span(&self, space: &Space, axis: usize, (low, high): (f32, f32)) -> [Range<u32>; 2] {
        let divisions = self.divisions[axis];
        let side = space.side(axis);
        let Range { start, end } = match (low < space.min[axis], high > space.max[axis]) {
            (false, false) => return [self.span(axis, (low, high)), 0..0],
            (true, false) => self.span(axis, (low + side, high)),
            (false, true) => self.span(axis, (low, high - side)),
            (true, true) => divisions..divisions,
        };
        [0..end, start.max(end)..divisions]
    }
}
