//! The boxes of the search structure, for the viewer to draw.

use std::collections::BTreeMap;

use super::{Cpu, snapshot::Snapshot};
use crate::lanes::LANES;
use crate::record::POSITION;
use crate::{Patch, Settings};

impl Cpu {
    /// For each group, the nodes of its tree, or else the occupied rows of its grid.
    pub fn outline(&mut self, settings: &Settings) -> Vec<Patch> {
        self.take_snapshots(settings);
        let outline = |snapshot: &Snapshot| match &snapshot.tree {
            Some(tree) => tree.outline(),
            None => snapshot.occupied_rows(),
        };
        self.snapshots.iter().flat_map(outline).collect()
    }
}

impl Snapshot {
    /// A box for each occupied row of the grid, from its first boid to its last.
    fn occupied_rows(&self) -> Vec<Patch> {
        let grid = &self.grid;
        let mut rows = BTreeMap::<u32, Patch>::new();
        for (index, entry) in self.order.entries.iter().enumerate() {
            let x = self.motion[index / LANES][POSITION].0[index % LANES];
            let row = entry.key >> grid.row_shift;
            let corner = |step: u32| {
                let edge = |axis: usize, division| {
                    grid.min[axis] + (division + step) as f32 / grid.divisions_per_unit[axis]
                };
                [x, edge(1, row % grid.divisions[1]), edge(2, row / grid.divisions[1])]
            };
            let patch = rows.entry(row).or_insert_with(|| Patch { high: corner(1), ..Patch::at(corner(0)) });
            patch.include([x, patch.low[1], patch.low[2]]);
        }
        rows.into_values().collect()
    }
}
