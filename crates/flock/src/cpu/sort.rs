//! A threaded counting sort of boids by their grid keys.

use std::ops::Range;

use rayon::prelude::*;

use crate::grid::Grid;
use crate::lanes::Row;
use crate::record::slot_of;

/// Every band reads every key, so more bands than this gain little.
const MAX_BANDS: usize = 8;
const MIN_BOIDS_PER_BAND: usize = 8192;

/// The most boids in a cell that is sorted by insertion and searched as a whole.
const MAX_SMALL_CELL: u32 = 24;

/// Boids ordered by key and then by slot. The order depends on their state alone, not on the previous order.
#[derive(Default)]
pub(crate) struct SortedOrder {
    pub entries: Vec<Entry>,
    /// For each cell, the index of its first entry; then the number of entries.
    starts: Vec<u32>,
    cell_shift: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(crate) struct Entry {
    pub key: u32,
    /// The boid's index before sorting.
    pub source: u32,
}

/// The cells that one thread sorts.
struct SortBand<'a> {
    first_cell: u32,
    /// For each cell, first the count of its boids, and in the end the index after its last.
    ends: &'a mut [u32],
}

impl SortedOrder {
    pub fn sort(&mut self, grid: &Grid, keys: &[u32], motion: &[Row]) {
        let shift = grid.cell_shift;
        self.cell_shift = shift;
        self.entries.resize(keys.len(), Entry::default());
        self.starts.resize(grid.cells() + 1, 0);
        let wanted = (keys.len() / MIN_BOIDS_PER_BAND).min(MAX_BANDS);
        if wanted < 2 || rayon::current_num_threads() == 1 {
            let mut band = SortBand { first_cell: 0, ends: &mut self.starts[1..] };
            band.count(keys, shift);
            return band.place(keys, shift, motion, 0, &mut self.entries);
        }

        let mut bands =
            SortBand::split(&mut self.starts[1..], keys, shift, wanted.min(rayon::current_num_threads()));
        let totals: Vec<usize> = bands.par_iter_mut().map(|band| band.count(keys, shift)).collect();
        let mut rest = &mut self.entries[..];
        let mut first = 0;
        let mut shares = Vec::new();
        for total in totals {
            let (share, after) = rest.split_at_mut(total);
            shares.push((first, share));
            rest = after;
            first += total as u32;
        }
        bands.par_iter_mut().zip(shares).for_each(|(band, (first, share))| {
            band.place(keys, shift, motion, first, share);
        });
    }

    /// A range of entries that includes all within these divisions of a row, and few others.
    #[inline(always)]
    pub fn around(&self, row_key: u32, divisions: &Range<u32>) -> Range<u32> {
        let (low, high) = (row_key + divisions.start, row_key + divisions.end - 1);
        let (mut first, mut last) = (self.cell_of(low), self.cell_of(high));
        if first.end - first.start > MAX_SMALL_CELL {
            first.start += self.count_below(first.clone(), low);
        }
        if last.end - last.start > MAX_SMALL_CELL {
            last.end = last.start + self.count_below(last.clone(), high + 1);
        }
        first.start..last.end
    }

    #[inline(always)]
    fn cell_of(&self, key: u32) -> Range<u32> {
        let bounds = &self.starts[(key >> self.cell_shift) as usize..][..2];
        bounds[0]..bounds[1]
    }

    #[inline(never)]
    fn count_below(&self, cell: Range<u32>, key: u32) -> u32 {
        self.entries[cell.start as usize..cell.end as usize].partition_point(|entry| entry.key < key) as u32
    }
}

impl<'a> SortBand<'a> {
    /// Splits the cells into bands with about as many boids each, going by a sample.
    fn split(mut ends: &'a mut [u32], keys: &[u32], shift: u32, count: usize) -> Vec<Self> {
        let mut sample: Vec<u32> = keys.iter().step_by(keys.len() / 128).map(|key| key >> shift).collect();
        sample.sort_unstable();
        let mut bands = Vec::new();
        for index in (0..count).rev() {
            let first_cell = if index == 0 { 0 } else { sample[index * sample.len() / count] };
            let (before, own) = ends.split_at_mut(first_cell as usize);
            bands.push(SortBand { first_cell, ends: own });
            ends = before;
        }
        bands.reverse();
        bands
    }

    #[inline(always)]
    fn end_for(&mut self, key: u32, shift: u32) -> Option<&mut u32> {
        self.ends.get_mut((key >> shift).wrapping_sub(self.first_cell) as usize)
    }

    fn count(&mut self, keys: &[u32], shift: u32) -> usize {
        self.ends.fill(0);
        let mut total = 0;
        for &key in keys {
            if let Some(count) = self.end_for(key, shift) {
                *count += 1;
                total += 1;
            }
        }
        total
    }

    /// Fills `share`, which starts at index `first` of the whole order.
    fn place(&mut self, keys: &[u32], shift: u32, motion: &[Row], first: u32, share: &mut [Entry]) {
        let mut large_cells = Vec::new();
        let mut next = first;
        for end in self.ends.iter_mut() {
            let count = std::mem::replace(end, next);
            if count > MAX_SMALL_CELL {
                large_cells.push((next - first) as usize..(next + count - first) as usize);
            }
            next += count;
        }
        for (&key, source) in keys.iter().zip(0..) {
            if let Some(end) = self.end_for(key, shift) {
                share[(*end - first) as usize] = Entry { key, source };
                *end += 1;
            }
        }

        let slot = |entry: &Entry| slot_of(&motion[entry.source as usize]);
        let compare = |a: &Entry, b: &Entry| a.key.cmp(&b.key).then_with(|| slot(a).cmp(&slot(b)));
        for cell in large_cells {
            share[cell].sort_unstable_by(compare);
        }
        // What is left out of order is within small cells, and mostly kept its order from the last step.
        for index in 1..share.len() {
            let entry = share[index];
            if share[index - 1].key < entry.key {
                continue;
            }
            let mut at = index;
            while at > 0 && compare(&share[at - 1], &entry).is_gt() {
                share[at] = share[at - 1];
                at -= 1;
            }
            share[at] = entry;
        }
    }
}
