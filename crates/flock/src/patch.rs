//! A box round some boids.

/// A cluster, a row of the grid or a node of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// Its corner with the least x, y and z.
    pub low: [f32; 3],
    /// The opposite corner.
    pub high: [f32; 3],
    /// How many boids it holds.
    pub count: u32,
    /// In a tree, how many nodes are above it.
    pub depth: u32,
}

impl Patch {
    /// An empty box at a point.
    pub(crate) fn at(point: [f32; 3]) -> Self {
        Self { low: point, high: point, count: 0, depth: 0 }
    }

    pub(crate) fn include(&mut self, boid: [f32; 3]) {
        self.low = [0, 1, 2].map(|axis| self.low[axis].min(boid[axis]));
        self.high = [0, 1, 2].map(|axis| self.high[axis].max(boid[axis]));
        self.count += 1;
    }
}
