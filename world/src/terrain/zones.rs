//! Which open tiles are joined to which, so that an impossible route is refused without a search.

use std::collections::VecDeque;

use super::{Raster, Tile, TileSet};

const CLOSED: u16 = 0;
/// Shared by every zone too small to get a label, which keeps labels to 16 bits on any map.
const POCKET: u16 = 1;

/// A label for each set of open tiles joined by edges. No route cuts a corner, so diagonals join nothing more.
#[derive(Debug)]
pub(crate) struct Zones(Raster<u16>);

impl Zones {
    pub fn new(open: &TileSet, width: usize, depth: usize) -> Self {
        let smallest_labelled = width * depth / usize::from(u16::MAX - POCKET - 1) + 1;
        let mut zones = Self(Raster::filled(width, depth, CLOSED));
        let mut label = POCKET + 1;
        for seed in open.tiles() {
            if zones.of(seed) != CLOSED {
                continue;
            }
            if zones.repaint(seed, CLOSED, label, open) < smallest_labelled {
                zones.repaint(seed, label, POCKET, open);
            } else {
                label += 1;
            }
        }
        zones
    }

    /// Returns how many tiles it painted.
    fn repaint(&mut self, seed: Tile, from: u16, to: u16, open: &TileSet) -> usize {
        self.0.set(seed, to);
        let (mut front, mut painted) = (VecDeque::from([seed]), 0);
        while let Some(tile) = front.pop_front() {
            painted += 1;
            for next in tile.edge_neighbours() {
                if open.contains(next) && self.of(next) == from {
                    self.0.set(next, to);
                    front.push_back(next);
                }
            }
        }
        painted
    }

    #[inline]
    fn of(&self, tile: Tile) -> u16 {
        self.0.get(tile).unwrap_or(CLOSED)
    }

    /// False if no route joins the two. True if one does, or if both are in pockets, where a search is short.
    #[inline]
    pub fn may_join(&self, from: Tile, to: Tile) -> bool {
        let zone = self.of(from);
        zone != CLOSED && zone == self.of(to)
    }
}
