//! Finding the boids near eight others, and visiting them.
//!
//! Each lane is one boid, and candidates are shown to all eight at once in the snapshot's order. Nothing is summed
//! across lanes, and a candidate out of a lane's range adds exactly nothing to it. So a boid's sums depend neither
//! on its companions nor on the search that proposed the candidates.

use super::snapshot::Snapshot;
use crate::lanes::{LANES, Lanes, Row};
use crate::record::{INFLUENCE, POSITION, SLOT, TAG, VELOCITY, tag};
use crate::vector::Vec3;

/// The words in a block.
const STRIDE: usize = LANES * LANES;

/// The words from a boid's first field to its last.
const EXTENT: usize = STRIDE - LANES + 1;

/// For each mask, the numbers of its set lanes.
static SET_LANES: [Row; 256] = {
    let mut table = [Row([0.0; LANES]); 256];
    let mut mask = 0;
    while mask < 256 {
        let (mut rest, mut index) = (mask as u32, 0);
        while rest != 0 {
            table[mask].0[index] = f32::from_bits(rest.trailing_zeros());
            (rest, index) = (rest & (rest - 1), index + 1);
        }
        mask += 1;
    }
    table
};

/// Space that one thread reuses from search to search.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The blocks to look into, as `block * STRIDE`.
    blocks: Vec<u32>,
    /// The candidates, as `block * STRIDE + lane`.
    found: Vec<u32>,
}

/// Everything within `reach` of a box.
pub(crate) struct Region {
    pub centre: [f32; 3],
    pub half: [f32; 3],
    pub reach: f32,
}

impl Region {
    #[inline(always)]
    fn extent(&self, axis: usize) -> (f32, f32) {
        let half = self.half[axis] + self.reach;
        (self.centre[axis] - half, self.centre[axis] + half)
    }
}

impl Snapshot {
    /// At least the airborne boids within `reach` of `position`. Lanes whose reach is 0 do not look.
    /// `FLAT` promises that the space is 2D, and saves the arithmetic on y.
    #[inline(always)]
    pub fn near<'a, L: Lanes, const FLAT: bool>(
        &'a self,
        position: Vec3<L>,
        reach: L,
        scratch: &'a mut Scratch,
    ) -> Near<'a, L, FLAT> {
        let looking = L::zero().lt(reach);
        let mut near = Near { snapshot: self, position, found: &[], crosses: [false; 3] };
        if !looking.any() || self.count() == 0 {
            return near;
        }
        let mut region =
            Region { centre: [0.0; 3], half: [0.0; 3], reach: reach.greatest() * 1.00001 + self.slack };
        for (axis, at) in [(0, position.x), (1, position.y), (2, position.z)] {
            if axis == 1 && (FLAT || self.space.is_flat()) {
                region.centre[1] = self.space.min[1];
                continue;
            }
            let nowhere = L::splat(f32::MIN);
            let (low, high) =
                (-looking.select(at.negated(), nowhere).greatest(), looking.select(at, nowhere).greatest());
            (region.centre[axis], region.half[axis]) = (0.5 * (low + high), 0.5 * (high - low));
            let (low, high) = region.extent(axis);
            near.crosses[axis] =
                self.space.wraps && (low < self.space.min[axis] || high > self.space.max[axis]);
        }
        near.found = if let Some(tree) = &self.tree {
            tree.search(&self.space, &region, &mut scratch.found);
            scratch.found.iter_mut().for_each(|index| *index = *index / 8 * STRIDE as u32 + *index % 8);
            &scratch.found
        } else {
            let crosses = near.crosses != [false; 3];
            L::outlined(
                #[inline(always)]
                move || {
                    let Scratch { blocks, found } = { scratch };
                    let blocks = self.blocks_in::<L, FLAT>(&region, blocks);
                    if crosses {
                        self.cull::<L, FLAT, true>(&region, blocks, found)
                    } else {
                        self.cull::<L, FLAT, false>(&region, blocks, found)
                    }
                },
            )
        };
        near
    }

    /// The blocks that hold the cells which a region touches, ascending and each once.
    #[inline(always)]
    fn blocks_in<'a, L: Lanes, const FLAT: bool>(
        &self,
        region: &Region,
        blocks: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        let span = |axis| {
            let (low, high) = region.extent(axis);
            self.grid.span(&self.space, axis, low, high)
        };
        let (xs, zs) = (span(0), span(2));
        let ys = if FLAT || self.space.is_flat() { [0..1, 0..0] } else { span(1) };
        let strides = L::load(bytemuck::cast([0_u32, 1, 2, 3, 4, 5, 6, 7])).wrapping_mul(STRIDE as u32);
        let (mut length, mut unlisted) = (0, 0);
        for z in zs[0].clone().chain(zs[1].clone()) {
            for y in ys[0].clone().chain(ys[1].clone()) {
                let row = self.grid.row_key(y, z);
                for x in &xs {
                    if x.is_empty() {
                        break;
                    }
                    let run = self.order.around(row + x.start, row + x.end - 1);
                    let mut block = (run.start / 8).max(unlisted);
                    unlisted = if run.is_empty() { unlisted } else { run.end.div_ceil(8) };
                    let end = length + unlisted.saturating_sub(block) as usize;
                    if blocks.len() < end + LANES {
                        blocks.resize(2 * end + 64, 0);
                    }
                    // Writing eight whatever the run's length spares a branch that cannot be predicted.
                    loop {
                        let eight = strides.wrapping_add(L::word(block * STRIDE as u32)).words();
                        blocks[length..][..LANES].copy_from_slice(&eight);
                        (length, block) = (length + LANES, block + 8);
                        if length >= end {
                            break;
                        }
                    }
                    length = end;
                }
            }
        }
        &blocks[..length]
    }

    /// The airborne boids of these blocks that are in the region.
    #[inline(always)]
    fn cull<'a, L: Lanes, const FLAT: bool, const WRAPS: bool>(
        &self,
        region: &Region,
        blocks: &[u32],
        found: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        if found.len() < blocks.len() * LANES {
            found.resize(blocks.len() * LANES * 2, 0);
        }
        let (found, motion, traits) = (&mut found[..], &self.motion[..], &self.traits[..]);
        let (centre, half) = (Vec3::<L>::splat(region.centre), Vec3::<L>::splat(region.half));
        let (limit, periods) = (L::splat(region.reach * region.reach), self.periods);
        let mut length = 0;
        for &first in blocks {
            let block = first as usize / STRIDE;
            let offset = Vec3::load(&motion[block][POSITION..]) - centre;
            let offset = if WRAPS { periods.shortest(offset) } else { offset };
            let gap = Vec3::new(offset.x.abs(), offset.y.abs(), offset.z.abs()) - half;
            let gap = Vec3::new(gap.x.max(L::zero()), gap.y.max(L::zero()), gap.z.max(L::zero()));
            let mut inside = if FLAT { gap.level_dot(gap) } else { gap.dot(gap) }.le(limit);
            if let Some(traits) = traits.get(block) {
                inside = inside & L::load(traits[TAG]).has(tag::GROUNDED, 0);
            }
            let bits = inside.bits();
            let eight = L::load(SET_LANES[usize::from(bits)]) | L::word(first);
            found[length..][..LANES].copy_from_slice(&eight.words());
            length += bits.count_ones() as usize;
        }
        let padding = (self.count() / LANES * STRIDE + self.count() % LANES) as u32;
        while length > 0 && found[length - 1] >= padding {
            length -= 1;
        }
        &found[..length]
    }
}

/// The candidates for the neighbours of eight boids.
#[derive(Clone, Copy)]
pub(crate) struct Near<'a, L, const FLAT: bool> {
    snapshot: &'a Snapshot,
    position: Vec3<L>,
    found: &'a [u32],
    /// For each axis, whether the way to a candidate may cross the seam of a torus.
    crosses: [bool; 3],
}

impl<L: Lanes, const FLAT: bool> Near<'_, L, FLAT> {
    /// Folds over each candidate, the offset to it, and that offset's squared length.
    #[inline(always)]
    pub fn fold<T>(self, start: T, visit: impl FnMut(&mut T, Other<'_>, Vec3<L>, L)) -> T {
        match self.crosses {
            _ if self.found.is_empty() => start,
            [false, false, false] => self.sweep::<T, false, false>(start, visit),
            [true, false, false] => self.sweep::<T, true, false>(start, visit),
            _ => self.sweep::<T, true, true>(start, visit),
        }
    }

    #[inline(always)]
    fn sweep<T, const WRAPS_X: bool, const WRAPS_YZ: bool>(
        self,
        start: T,
        visit: impl FnMut(&mut T, Other<'_>, Vec3<L>, L),
    ) -> T {
        L::outlined(
            #[inline(always)]
            move || {
                let (Self { snapshot, position, found, .. }, mut sums, mut visit) = (self, start, visit);
                let motion: &[f32] = bytemuck::cast_slice(&snapshot.motion);
                let traits: &[f32] = bytemuck::cast_slice(&snapshot.traits);
                let periods = snapshot.periods;
                for &at in found {
                    let at = at as usize;
                    let other = Other { at, motion: &motion[at..at + EXTENT], traits };
                    let mut offset = other.vector(POSITION) - position;
                    if WRAPS_X {
                        offset.x = periods.along(0, offset.x);
                    }
                    if WRAPS_YZ {
                        (offset.y, offset.z) = (periods.along(1, offset.y), periods.along(2, offset.z));
                    }
                    visit(
                        &mut sums,
                        other,
                        offset,
                        if FLAT { offset.level_dot(offset) } else { offset.dot(offset) },
                    );
                }
                sums
            },
        )
    }
}

/// One candidate, whose fields are copied to every lane.
#[derive(Clone, Copy)]
pub(crate) struct Other<'a> {
    at: usize,
    motion: &'a [f32],
    traits: &'a [f32],
}

impl Other<'_> {
    #[inline(always)]
    pub fn velocity<L: Lanes>(self) -> Vec3<L> {
        self.vector(VELOCITY)
    }

    #[inline(always)]
    pub fn slot<L: Lanes>(self) -> L {
        L::splat(self.motion[SLOT * LANES])
    }

    #[inline(always)]
    pub fn influence<L: Lanes>(self) -> L {
        L::splat(self.traits[self.at + INFLUENCE * LANES])
    }

    #[inline(always)]
    fn vector<L: Lanes>(self, field: usize) -> Vec3<L> {
        Vec3::splat([
            self.motion[field * LANES],
            self.motion[(field + 1) * LANES],
            self.motion[(field + 2) * LANES],
        ])
    }
}
