//! Finding the boids near eight others, and visiting them.
//!
//! Each lane is one boid, and candidates are shown to all eight at once in the snapshot's order. Nothing is summed
//! across lanes, and a candidate out of a lane's range adds exactly nothing to it. So a boid's sums depend neither
//! on its companions nor on the search that proposed the candidates.

use std::ops::Range;

use super::snapshot::Snapshot;
use crate::lanes::{LANES, Lanes, Row};
use crate::record::{INFLUENCE, POSITION, SLOT, TAG, VELOCITY, tag};

use crate::vector::Vec3;

/// The words in a block.
const STRIDE: usize = LANES * LANES;

/// The words from a boid's first field to its last.
const BOID_SPAN: usize = STRIDE - LANES + 1;

/// For each mask, the numbers of its set lanes.
const SET_LANES: &[Row; 256] = &{
    let mut table = [Row([0.0; LANES]); 256];
    let mut mask = 0;
    while mask < 256 {
        let mut rest = mask as u32;
        let mut index = 0;
        while rest != 0 {
            table[mask].0[index] = f32::from_bits(rest.trailing_zeros());
            rest &= rest - 1;
            index += 1;
        }
        mask += 1;
    }
    table
};

/// Space for candidates, which one thread reuses from search to search.
#[derive(Default)]
pub(crate) struct Scratch(Vec<u32>);

/// The points within `reach` of a box.
pub(crate) struct Region {
    pub low: [f32; 3],
    pub high: [f32; 3],
    pub reach: f32,
}

impl Snapshot {
    /// Finds candidates that include every airborne boid within `reach` of `position`. Lanes whose reach is 0 do not
    /// search. `FLAT` promises a 2D space and boids without traits, and saves the work on both.
    #[inline(always)]
    pub fn near<'a, L: Lanes, const FLAT: bool>(
        &'a self,
        position: Vec3<L>,
        reach: L,
        scratch: &'a mut Scratch,
    ) -> Candidates<'a, L, FLAT> {
        let (found, seams) = L::outlined(
            #[inline(always)]
            move || self.search::<L, FLAT>(position, reach, scratch),
        );
        Candidates { snapshot: self, position, found, seams }
    }

    #[inline(always)]
    fn search<'a, L: Lanes, const FLAT: bool>(
        &self,
        position: Vec3<L>,
        reach: L,
        scratch: &'a mut Scratch,
    ) -> (&'a mut [u32], Seams) {
        let looking = L::zero().lt(reach);
        let space = &self.space;
        if !looking.any() || self.count() == 0 {
            return (&mut [], 0);
        }
        let mut region =
            Region { low: space.min, high: space.min, reach: reach.greatest() * 1.00001 + self.tolerance };
        (region.low[0], region.high[0]) = extremes(position.x, looking);
        (region.low[2], region.high[2]) = extremes(position.z, looking);
        if !FLAT {
            (region.low[1], region.high[1]) = extremes(position.y, looking);
        }
        let crosses = |axis: usize| {
            (region.low[axis] - region.reach < space.min[axis])
                | (region.high[axis] + region.reach > space.max[axis])
        };
        let mut seams = 0;
        if space.wraps {
            seams = u8::from(crosses(0))
                | u8::from(!FLAT && !space.is_flat() && crosses(1)) << 1
                | u8::from(crosses(2)) << 2;
        }

        let found = &mut scratch.0;
        if let Some(tree) = &self.tree {
            tree.search(space, &region, found);
            for index in found.iter_mut() {
                *index = offset_of(*index);
            }
            return (found, seams);
        }
        let mut candidate_filter = CandidateFilter::<L, FLAT> {
            snapshot: self,
            low: Vec3::splat(region.low),
            high: Vec3::splat(region.high),
            limit: L::splat(region.reach * region.reach),
            found,
            length: 0,
            next_block: 0,
        };
        let stretch = |axis: usize| (region.low[axis] - region.reach, region.high[axis] + region.reach);
        if seams == 0 {
            let (x, z) = (self.grid.span(0, stretch(0)), self.grid.span(2, stretch(2)));
            let y = if FLAT { 0..1 } else { self.grid.span(1, stretch(1)) };
            for z in z {
                for y in y.clone() {
                    candidate_filter.run::<false>(self.order.around(self.grid.row_key(y, z), &x));
                }
            }
        } else {
            let spans = |axis| self.grid.wrapped_span(space, axis, stretch(axis));
            let (xs, ys, zs) = (spans(0), spans(1), spans(2));
            for z in zs[0].clone().chain(zs[1].clone()) {
                for y in ys[0].clone().chain(ys[1].clone()) {
                    for x in xs.iter().filter(|x| !x.is_empty()) {
                        candidate_filter.run::<true>(self.order.around(self.grid.row_key(y, z), x));
                    }
                }
            }
        }
        let mut length = candidate_filter.length;
        let padding = offset_of(self.count() as u32);
        while length > 0 && found[length - 1] >= padding {
            length -= 1;
        }
        (&mut found[..length], seams)
    }
}

/// Where the first field of a snapshot's boid is among the words of its blocks.
#[inline(always)]
fn offset_of(index: u32) -> u32 {
    index / 8 * STRIDE as u32 + index % 8
}

/// Picks from runs of a snapshot the airborne boids that are near a box.
struct CandidateFilter<'a, L, const FLAT: bool> {
    snapshot: &'a Snapshot,
    low: Vec3<L>,
    high: Vec3<L>,
    /// The greatest squared distance from the box.
    limit: L,
    found: &'a mut Vec<u32>,
    /// How much of `found` is filled.
    length: usize,
    /// The block after the last one scanned.
    next_block: usize,
}

impl<L: Lanes, const FLAT: bool> CandidateFilter<'_, L, FLAT> {
    /// Scans the whole blocks that hold a run, but none twice. Runs must come in ascending order.
    #[inline(always)]
    fn run<const WRAPS: bool>(&mut self, run: Range<u32>) {
        let Self { snapshot, low, high, limit, mut length, .. } = *self;
        let (first, end) =
            ((run.start as usize / LANES).max(self.next_block), (run.end as usize).div_ceil(LANES));
        if first >= end || run.is_empty() {
            return;
        }
        if self.found.len() < length + (end - first) * LANES {
            self.found.resize(2 * (length + (end - first) * LANES).max(128), 0);
        }
        let (centre, half) = ((low + high).scale(0.5), (high - low).scale(0.5));
        let found = &mut self.found[..];
        let mut offset = L::word((first * STRIDE) as u32);
        for (motion, block) in snapshot.motion[first..end].iter().zip(first..) {
            let at = Vec3::load(&motion[POSITION..]);
            let gap = if WRAPS {
                beyond(snapshot.periods.shortest(at - centre), half.scale(-1.0), half)
            } else {
                beyond(at, low, high)
            };
            let mut inside = if FLAT { gap.level_dot(gap) } else { gap.dot(gap) }.le(limit);
            if !FLAT && snapshot.has_grounded {
                inside = inside & L::load(snapshot.traits[block][TAG]).has(tag::GROUNDED, 0);
            }
            let bits = inside.bits();
            // All eight words are written, and those past the set lanes are later written over.
            let eight = L::load(SET_LANES[usize::from(bits)]) | offset;
            found[length..length + LANES].copy_from_slice(&eight.words());
            length += bits.count_ones() as usize;
            offset = offset.wrapping_add(L::word(STRIDE as u32));
        }
        self.length = length;
        self.next_block = end;
    }
}

/// The least and the greatest of the masked lanes.
#[inline(always)]
fn extremes<L: Lanes>(values: L, mask: L) -> (f32, f32) {
    let nowhere = L::splat(f32::MIN);
    (-mask.select(values.negated(), nowhere).greatest(), mask.select(values, nowhere).greatest())
}

/// The offset of points from the nearest point of a box.
#[inline(always)]
fn beyond<L: Lanes>(at: Vec3<L>, low: Vec3<L>, high: Vec3<L>) -> Vec3<L> {
    at - Vec3::new(at.x.max(low.x).min(high.x), at.y.max(low.y).min(high.y), at.z.max(low.z).min(high.z))
}

/// A bit for each axis, x lowest, along which the way to a candidate may cross the seam of a torus.
type Seams = u8;

/// The candidates for the neighbours of eight boids.
pub(crate) struct Candidates<'a, L, const FLAT: bool> {
    snapshot: &'a Snapshot,
    position: Vec3<L>,
    found: &'a mut [u32],
    seams: Seams,
}

impl<L: Lanes, const FLAT: bool> Candidates<'_, L, FLAT> {
    /// Folds over each candidate, the offset to it, and that offset's squared length.
    #[inline(always)]
    pub fn fold<T>(&mut self, start: T, mut visit: impl FnMut(&mut T, Candidate<'_>, Vec3<L>, L)) -> T {
        self.sweep::<T, false>(
            start,
            #[inline(always)]
            move |sums, other, offset, squared| {
                visit(sums, other, offset, squared);
                true
            },
        )
    }

    /// Like `fold`, but keeps only the candidates for which `visit` returns true.
    #[inline(always)]
    pub fn fold_and_retain<T>(
        &mut self,
        start: T,
        visit: impl FnMut(&mut T, Candidate<'_>, Vec3<L>, L) -> bool,
    ) -> T {
        self.sweep::<T, true>(start, visit)
    }

    #[inline(always)]
    fn sweep<T, const RETAINS: bool>(
        &mut self,
        start: T,
        visit: impl FnMut(&mut T, Candidate<'_>, Vec3<L>, L) -> bool,
    ) -> T {
        match self.seams {
            _ if self.found.is_empty() => start,
            0 => self.sweep_across::<T, RETAINS, 0>(start, visit),
            0b001 => self.sweep_across::<T, RETAINS, 0b001>(start, visit),
            0b010 if !FLAT => self.sweep_across::<T, RETAINS, 0b010>(start, visit),
            0b100 => self.sweep_across::<T, RETAINS, 0b100>(start, visit),
            _ => self.sweep_across::<T, RETAINS, 0b111>(start, visit),
        }
    }

    #[inline(always)]
    fn sweep_across<T, const RETAINS: bool, const SEAMS: Seams>(
        &mut self,
        start: T,
        visit: impl FnMut(&mut T, Candidate<'_>, Vec3<L>, L) -> bool,
    ) -> T {
        L::outlined(
            #[inline(always)]
            move || {
                let position = self.position;
                let periods = self.snapshot.periods;
                let mut sums = start;
                let mut visit = visit;
                let motion: &[f32] = bytemuck::cast_slice(&self.snapshot.motion);
                let traits: &[f32] = bytemuck::cast_slice(&self.snapshot.traits);
                let found = std::mem::take(&mut self.found);
                let mut kept = 0;
                for index in 0..found.len() {
                    let at = found[index] as usize;
                    let other = Candidate { at, motion: &motion[at..at + BOID_SPAN], traits };
                    let direct = other.vector(POSITION) - position;
                    let wrapped = periods.shortest(direct);
                    let offset = Vec3::new(
                        if SEAMS & 0b001 != 0 { wrapped.x } else { direct.x },
                        if SEAMS & 0b010 != 0 { wrapped.y } else { direct.y },
                        if SEAMS & 0b100 != 0 { wrapped.z } else { direct.z },
                    );
                    let squared = if FLAT { offset.level_dot(offset) } else { offset.dot(offset) };
                    let keep = visit(&mut sums, other, offset, squared);
                    if RETAINS {
                        found[kept] = at as u32;
                        kept += usize::from(keep);
                    }
                }
                self.found = if RETAINS { &mut found[..kept] } else { found };
                sums
            },
        )
    }
}

/// One candidate, whose fields are copied to every lane.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    at: usize,
    motion: &'a [f32],
    traits: &'a [f32],
}

impl Candidate<'_> {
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
