//! Which open tiles are joined to which, so that an impossible route is refused without a search.

use std::collections::VecDeque;

use super::{Raster, Tile, TileSet};

const CLOSED: u16 = 0;
/// Shared by every zone too small to get a label, which keeps labels to 16 bits on any map.
const POCKET: u16 = 1;

/// A label for each set of open tiles joined by edges. No route cuts a corner, so diagonals join nothing more.
#[derive(Debug)]
pub(crate) struct Zones {
    /// The largest zone. It answers most questions, and its tiles need no labels.
    pub mainland: TileSet,
    /// The other open tiles.
    islands: TileSet,
    /// Their labels, patch by patch, and where each patch's start.
    labels: Vec<u16>,
    starts: Vec<u32>,
}

impl Zones {
    pub fn new(open: &TileSet, width: usize, depth: usize) -> Self {
        let smallest_labelled = width * depth / usize::from(u16::MAX - POCKET - 1) + 1;
        let mut painted = Raster::filled(width, depth, CLOSED);
        let mut largest = (0, u16::MAX);
        let mut label = POCKET + 1;
        for seed in open.tiles() {
            if painted.get(seed) != Some(CLOSED) {
                continue;
            }
            let size = repaint(&mut painted, seed, CLOSED, label, open);
            if size < smallest_labelled {
                repaint(&mut painted, seed, label, POCKET, open);
            } else {
                largest = largest.max((size, label));
                label += 1;
            }
        }
        let mainland = TileSet::of(&painted, |_, label| label == largest.1);
        let islands = open.without(&mainland);
        let mut count = 0;
        let starts = islands.patches.iter().map(|patch| {
            count += patch.count_ones();
            count - patch.count_ones()
        });
        let labels = islands.tiles().map(|tile| painted.get(tile).unwrap_or(CLOSED)).collect();
        Self { starts: starts.collect(), labels, mainland, islands }
    }

    /// Of a tile on an island.
    #[inline]
    fn label(&self, tile: Tile) -> Option<u16> {
        let (patch, rank) = self.islands.rank(tile)?;
        Some(self.labels[(self.starts[patch] + rank) as usize])
    }

    /// False if no route joins the two. True if one does, or if both are in pockets, where a search is short.
    #[inline]
    pub fn may_join(&self, from: Tile, to: Tile) -> bool {
        if self.mainland.contains(from) {
            return self.mainland.contains(to);
        }
        self.label(from).is_some_and(|zone| self.label(to) == Some(zone))
    }
}

/// Returns how many tiles it painted.
fn repaint(labels: &mut Raster<u16>, seed: Tile, from: u16, to: u16, open: &TileSet) -> usize {
    labels.set(seed, to);
    let mut front = VecDeque::from([seed]);
    let mut painted = 0;
    while let Some(tile) = front.pop_front() {
        painted += 1;
        for next in tile.edge_neighbours() {
            if open.contains(next) && labels.get(next) == Some(from) {
                labels.set(next, to);
                front.push_back(next);
            }
        }
    }
    painted
}
