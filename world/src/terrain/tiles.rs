//! Tiles, sets of tiles, and one value for each tile.

use ecotone_contract::Vector;
use serde::{Deserialize, Serialize};

/// A column and a row of the map. It may lie off the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Tile {
    pub x: i16,
    pub z: i16,
}

/// The four tiles that share an edge, and then the four that share only a corner.
pub(crate) const AROUND: [[i16; 2]; 8] =
    [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

impl Tile {
    #[inline]
    pub fn new(x: usize, z: usize) -> Self {
        Self { x: x as i16, z: z as i16 }
    }

    #[inline]
    pub fn under(point: Vector) -> Self {
        // `floor` is a library call on baseline x86-64, and all negative tiles are equally off the map.
        let index = |coordinate: f32| if coordinate < 0.0 { -1 } else { coordinate.min(30_000.0) as i16 };
        Self { x: index(point.x), z: index(point.z) }
    }

    /// Its middle, at height 0.
    #[inline]
    pub fn centre(self) -> Vector {
        Vector::new(f32::from(self.x) + 0.5, 0.0, f32::from(self.z) + 0.5)
    }

    #[inline]
    pub fn step(self, [east, north]: [i16; 2]) -> Self {
        Self { x: self.x + east, z: self.z + north }
    }

    pub fn edge_neighbours(self) -> impl Iterator<Item = Self> {
        AROUND[..4].iter().map(move |&offset| self.step(offset))
    }

    #[inline]
    pub fn distance_squared(self, other: Self) -> i32 {
        let (east, north) = (i32::from(self.x - other.x), i32::from(self.z - other.z));
        east * east + north * north
    }
}

/// One value for each tile of a map.
#[derive(Clone, Debug)]
pub(crate) struct Raster<T> {
    pub width: usize,
    pub depth: usize,
    /// Row after row, from the south-west corner.
    pub values: Vec<T>,
}

impl<T: Copy> Raster<T> {
    pub fn filled(width: usize, depth: usize, value: T) -> Self {
        Self { width, depth, values: vec![value; width * depth] }
    }

    /// `None` off the map.
    #[inline]
    pub fn get(&self, tile: Tile) -> Option<T> {
        let (x, z) = (tile.x as usize, tile.z as usize);
        (x < self.width && z < self.depth).then(|| self.values[z * self.width + x])
    }

    #[inline]
    pub fn set(&mut self, tile: Tile, value: T) {
        self.values[tile.z as usize * self.width + tile.x as usize] = value;
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<T> {
        let width = self.width;
        (0..self.depth).flat_map(move |z| (0..width).map(move |x| Tile::new(x, z)))
    }
}

/// A set of tiles, as one 64-bit word for each patch of 8×8, so that a neighbourhood is a few words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TileSet {
    /// Patches from west to east, and from south to north.
    across: usize,
    along: usize,
    pub patches: Vec<u64>,
}

impl TileSet {
    pub fn empty(width: usize, depth: usize) -> Self {
        let (across, along) = (width.div_ceil(8), depth.div_ceil(8));
        Self { across, along, patches: vec![0; across * along] }
    }

    /// The tiles of `raster` whose value passes `test`.
    pub fn of<T: Copy>(raster: &Raster<T>, test: impl Fn(Tile, T) -> bool) -> Self {
        let mut set = Self::empty(raster.width, raster.depth);
        for (tile, &value) in raster.tiles().zip(&raster.values) {
            if test(tile, value) {
                set.insert(tile);
            }
        }
        set
    }

    #[inline]
    fn place(&self, tile: Tile) -> Option<(usize, u64)> {
        let (x, z) = (tile.x as usize, tile.z as usize);
        (x / 8 < self.across && z / 8 < self.along)
            .then(|| (z / 8 * self.across + x / 8, 1 << (z % 8 * 8 + x % 8)))
    }

    #[inline]
    pub fn contains(&self, tile: Tile) -> bool {
        self.place(tile).is_some_and(|(patch, bit)| self.patches[patch] & bit != 0)
    }

    #[inline]
    pub fn insert(&mut self, tile: Tile) {
        if let Some((patch, bit)) = self.place(tile) {
            self.patches[patch] |= bit;
        }
    }

    /// Whether the tile was there.
    pub fn remove(&mut self, tile: Tile) -> bool {
        let held = self.contains(tile);
        if let Some((patch, bit)) = self.place(tile) {
            self.patches[patch] &= !bit;
        }
        held
    }

    pub fn len(&self) -> u64 {
        self.patches.iter().map(|patch| u64::from(patch.count_ones())).sum()
    }

    /// The tiles that `bits` stand for in one patch.
    #[inline]
    pub fn tiles_in(&self, patch: usize, bits: u64) -> impl Iterator<Item = Tile> + use<> {
        tiles_of(patch % self.across, patch / self.across, bits)
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.patches.iter().enumerate().flat_map(|(patch, &bits)| self.tiles_in(patch, bits))
    }

    /// Offers `visit` each tile of both this set and `mask` whose centre may be within `reach` of `point`, with
    /// its squared distance. `visit` returns the squared reach that is still of interest.
    #[inline]
    pub fn search(&self, mask: &Self, point: Vector, reach: f32, mut visit: impl FnMut(Tile, f32) -> f32) {
        let patch_of =
            |coordinate: f32, count: usize| ((coordinate * 0.125) as i32).clamp(0, count as i32 - 1) as usize;
        let mut limit = reach * reach;
        let mut scan = |column: usize, row: usize| {
            let patch = row * self.across + column;
            let bits = self.patches[patch] & mask.patches[patch];
            let gap = |at: f32, index: usize| ((at - (index as i32 * 8 + 4) as f32).abs() - 3.501).max(0.0);
            let (east, north) = (gap(point.x, column), gap(point.z, row));
            if bits == 0 || east * east + north * north > limit {
                return;
            }
            for tile in tiles_of(column, row, bits) {
                let offset = tile.centre() - point;
                let distance_squared = offset.x * offset.x + offset.z * offset.z;
                if distance_squared <= limit {
                    limit = limit.min(visit(tile, distance_squared));
                }
            }
        };
        // Starting at home shrinks the reach soonest.
        let home = (patch_of(point.x, self.across), patch_of(point.z, self.along));
        scan(home.0, home.1);
        for row in patch_of(point.z - reach, self.along)..patch_of(point.z + reach, self.along) + 1 {
            for column in patch_of(point.x - reach, self.across)..patch_of(point.x + reach, self.across) + 1 {
                if (column, row) != home {
                    scan(column, row);
                }
            }
        }
    }

    /// The tile of this set that passes `test` and is nearest to `point`, within `reach`.
    #[inline]
    pub fn nearest(&self, point: Vector, reach: f32, test: impl Fn(Tile) -> bool) -> Option<Tile> {
        let mut best = (f32::INFINITY, None);
        self.search(self, point, reach, |tile, distance_squared| {
            if distance_squared < best.0 && test(tile) {
                best = (distance_squared, Some(tile));
            }
            best.0
        });
        best.1
    }
}

#[inline]
fn tiles_of(column: usize, row: usize, mut bits: u64) -> impl Iterator<Item = Tile> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(Tile::new(column * 8 + bit % 8, row * 8 + bit / 8))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_search_finds_what_brute_force_finds(
            members in prop::collection::vec((0..37usize, 0..21usize), 0..120),
            (x, z, reach) in (0.0..37f32, 0.0..21f32, 0.0..45f32),
        ) {
            let mut set = TileSet::empty(37, 21);
            members.iter().for_each(|&(x, z)| set.insert(Tile::new(x, z)));
            let point = Vector::new(x, 0.0, z);
            let mut found = Vec::new();
            set.search(&set, point, reach, |tile, _| { found.push(tile); f32::INFINITY });
            let mut expected: Vec<_> = set.tiles().filter(|tile| tile.centre().ground_distance(point) <= reach).collect();
            found.sort();
            expected.sort();
            prop_assert_eq!(&found, &expected);

            let distance = |tile: &Tile| tile.centre().ground_distance(point);
            let nearest = set.nearest(point, reach, |_| true);
            prop_assert_eq!(nearest.as_ref().map(distance), expected.iter().map(distance).reduce(f32::min));
        }
    }
}
