//! One group of boids as it was at the start of a step, sorted along the grid into blocks of eight.

use rayon::prelude::*;

use super::sort::{Entry, SortedOrder};
use super::tree::Tree;
use super::{BLOCKS_PER_TASK, Group};
use crate::grid::Grid;
use crate::lanes::{Job, LANES, Lanes, Row, dispatch};
use crate::record::{Block, TAG, store_transposed, tag};
use crate::space::Periods;
use crate::{Search, Settings, Space};

pub(crate) struct Snapshot {
    pub space: Space,
    pub periods: Periods,
    pub tolerance: f32,
    pub grid: Grid,
    pub order: SortedOrder,
    /// The last block is filled up with copies of the last boid.
    pub motion: Vec<Block>,
    /// Empty if the rule has no traits.
    pub traits: Vec<Block>,
    /// Whether any boid is resting or dead.
    pub has_grounded: bool,
    pub tree: Option<Tree>,
}

impl Snapshot {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            periods: Periods::new(&space),
            tolerance: space.tolerance(),
            grid: Grid::default(),
            order: SortedOrder::default(),
            motion: Vec::new(),
            traits: Vec::new(),
            has_grounded: false,
            tree: None,
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.order.entries.len()
    }

    pub(super) fn take(&mut self, group: &Group, settings: &Settings) {
        self.grid = group.grid;
        self.order.sort(&group.grid, &group.keys[..group.count], &group.motion);
        for (rows, blocks) in [(&group.motion, &mut self.motion), (&group.traits, &mut self.traits)] {
            blocks.resize(rows.len() / LANES, Block::default());
            let gather = |(blocks, entries)| dispatch(settings.simd, Gather { rows, entries, blocks });
            if blocks.len() <= BLOCKS_PER_TASK {
                gather((blocks, &self.order.entries));
            } else {
                let entries = self.order.entries.par_chunks(BLOCKS_PER_TASK * LANES);
                blocks.par_chunks_mut(BLOCKS_PER_TASK).zip(entries).for_each(gather);
            }
        }
        let tags = self.traits.iter().flat_map(|block| block[TAG].0);
        self.has_grounded = tags.fold(0, |all, tag| all | tag.to_bits()) & tag::GROUNDED != 0;
        self.tree =
            if settings.search == Search::Grid { None } else { Some(Tree::new(settings.search, self)) };
    }

    /// The boids of a block, in runs that share a row of the grid and so lie close together.
    #[inline(always)]
    pub fn runs(&self, block: usize) -> Runs<'_> {
        let entries = &self.order.entries[block * LANES..self.count().min((block + 1) * LANES)];
        Runs { entries, row_shift: self.grid.row_shift, next: 0 }
    }
}

pub(crate) struct Runs<'a> {
    entries: &'a [Entry],
    row_shift: u32,
    next: usize,
}

impl Runs<'_> {
    /// A mask of the next run's lanes.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self) -> Option<L> {
        let first = self.next;
        let row = self.entries.get(first)?.key >> self.row_shift;
        self.next = self.entries.len();
        while self.entries[self.next - 1].key >> self.row_shift != row {
            self.next -= 1;
        }
        Some(L::between(first, self.next))
    }
}

/// Copies boids' rows into blocks, in sorted order.
struct Gather<'a> {
    rows: &'a [Row],
    entries: &'a [Entry],
    blocks: &'a mut [Block],
}

impl Job for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (whole, rest) = self.entries.as_chunks::<LANES>();
        let padded =
            rest.last().map(|&last| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(last)));
        for (block, entries) in self.blocks.iter_mut().zip(whole.iter().chain(&padded)) {
            let mut rows = [L::zero(); LANES];
            for (row, entry) in rows.iter_mut().zip(entries) {
                *row = L::load(self.rows[entry.source as usize]);
            }
            store_transposed(rows, block);
        }
    }
}
