//! Which open tiles are joined to which, so that an impossible route is refused without a search.

use std::collections::VecDeque;

use super::{Raster, Tile, TileSet};

const CLOSED: u16 = 0;
/// Shared by every zone too small to get a label, which keeps labels to 16 bits on any map.
const POCKET: u16 = 1;

/// A label for each set of open tiles joined by edges. No route cuts a corner, so diagonals join nothing more.
#[derive(Debug)]
pub(crate) struct Zones {
    labels: Raster<u16>,
    /// The largest zone. It answers most questions, from a sixteenth of the memory.
    pub mainland: TileSet,
}

impl Zones {
    pub fn new(open: &TileSet, width: usize, depth: usize) -> Self {
        let smallest_labelled = width * depth / usize::from(u16::MAX - POCKET - 1) + 1;
        let mut zones = Self { labels: Raster::filled(width, depth, CLOSED), mainland: TileSet::empty(0, 0) };
        let mut largest = (0, u16::MAX);
        let mut label = POCKET + 1;
        for seed in open.tiles() {
            if zones.of(seed) != CLOSED {
                continue;
            }
            let size = zones.repaint(seed, CLOSED, label, open);
            if size < smallest_labelled {
                zones.repaint(seed, label, POCKET, open);
            } else {
                largest = largest.max((size, label));
                label += 1;
            }
        }
        zones.mainland = TileSet::of(&zones.labels, |_, label| label == largest.1);
        zones
    }

    /// Returns how many tiles it painted.
    fn repaint(&mut self, seed: Tile, from: u16, to: u16, open: &TileSet) -> usize {
        self.labels.set(seed, to);
        let (mut front, mut painted) = (VecDeque::from([seed]), 0);
        while let Some(tile) = front.pop_front() {
            painted += 1;
            for next in tile.edge_neighbours() {
                if open.contains(next) && self.of(next) == from {
                    self.labels.set(next, to);
                    front.push_back(next);
                }
            }
        }
        painted
    }

    #[inline]
    fn of(&self, tile: Tile) -> u16 {
        self.labels.get(tile).unwrap_or(CLOSED)
    }

    /// False if no route joins the two. True if one does, or if both are in pockets, where a search is short.
    #[inline]
    pub fn may_join(&self, from: Tile, to: Tile) -> bool {
        if self.mainland.contains(from) {
            return self.mainland.contains(to);
        }
        let zone = self.of(from);
        zone != CLOSED && zone == self.of(to)
    }
}
