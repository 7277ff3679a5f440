//! An index of some members of a crowd, by where they were when it was drawn up.

use ecotone_contract::Vector;
use rayon::prelude::*;
use wide::f32x8;

use crate::{
    herd::SHARE,
    regions::{Regions, spacing},
};

const LANES: usize = 8;

/// A member's index in its crowd, and how far east and north it is.
pub(crate) type Spot = (u32, [f32; 2]);

#[derive(Debug, Default)]
pub(crate) struct Locator {
    pub regions: Regions,
    /// The members' indices, region by region.
    pub order: Vec<u32>,
    /// The place of each of `order`, and then [`LANES`] of padding.
    east: Vec<f32>,
    north: Vec<f32>,
    /// If its regions are fine, how far a search for the nearest looks first.
    pub first_reach: Option<f32>,
}

impl Locator {
    /// Starts afresh, on a map of `[width, depth]` tiles.
    pub fn draw_up(&mut self, size: [usize; 2], spots: &[Spot]) {
        self.regions.resize(size, spots.len());
        self.first_reach = None;
        self.fill(spots);
    }

    /// The same with regions as small as it takes to hold about one member each.
    pub fn draw_up_finely(&mut self, size: [usize; 2], spots: &[Spot]) {
        let side = spacing(size, spots.len());
        self.regions.lay_out(size, side);
        self.first_reach = Some(side / 2.0);
        self.fill(spots);
    }

    fn fill(&mut self, spots: &[Spot]) {
        let key = |&(_, [x, z]): &Spot| self.regions.key(Vector::new(x, 0.0, z));
        let keys: Vec<_> = spots.par_iter().with_min_len(SHARE).map(key).collect();
        self.order = self.regions.sort(&keys);
        let places = self.order.par_iter_mut().with_min_len(SHARE).map(|index| {
            let (member, [x, z]) = spots[*index as usize];
            *index = member;
            (x, z)
        });
        places.unzip_into_vecs(&mut self.east, &mut self.north);
        self.east.extend([0.0; LANES]);
        self.north.extend([0.0; LANES]);
    }

    /// Shows `visit` the index of each member that may be within `reach`, if none has moved more than `drift`
    /// along an axis.
    #[inline(always)]
    pub fn each_near(&self, point: Vector, reach: f32, drift: f32, mut visit: impl FnMut(usize)) {
        let gaps = |all: &[f32], first: usize, from: f32| {
            let eight = f32x8::from_array(std::array::from_fn(|lane| all[first..first + LANES][lane]));
            ((eight - from).abs() - drift).fast_max(f32x8::ZERO)
        };
        for stretch in self.regions.around(point, reach + drift) {
            let mut first = stretch.start;
            // An empty stretch gets one round too, which is cheaper than a branch that guesses wrong.
            loop {
                let (east, north) = (gaps(&self.east, first, point.x), gaps(&self.north, first, point.z));
                let near = (east * east + north * north).simd_le(f32x8::splat(reach * reach)).to_bitmask();
                let mut lanes = near & ((1 << (stretch.end - first).min(LANES)) - 1);
                while lanes != 0 {
                    visit(self.order[first + lanes.trailing_zeros() as usize] as usize);
                    lanes &= lanes - 1;
                }
                first += LANES;
                if first >= stretch.end {
                    break;
                }
            }
        }
    }
}
