//! Quadtrees, octrees and k-d trees, built anew each step. They differ only in how a node is split.

use std::ops::Range;

use super::search::Region;
use super::snapshot::Snapshot;
use crate::lanes::LANES;
use crate::record::{POSITION, TAG, tag};
use crate::{Patch, Search, Space};

const LEAF_SIZE: usize = 16;

/// Halving a cube this often reaches the precision of an `f32`, so what is still together is coincident.
const MAX_DEPTH: u32 = 32;

/// The airborne boids of a snapshot.
pub(crate) struct Tree {
    points: Vec<Point>,
    /// Each node comes before its descendants.
    nodes: Vec<Node>,
}

struct Point {
    at: [f32; 3],
    /// The boid's index in the snapshot.
    index: u32,
}

struct Node {
    /// The centre and the half-sizes of the smallest box round the node's points.
    centre: [f32; 3],
    half: [f32; 3],
    points: Range<usize>,
    /// The first node that is not below this one.
    after: usize,
}

impl Tree {
    pub fn new(search: Search, snapshot: &Snapshot) -> Self {
        let is_airborne = |index: &usize| {
            let traits = snapshot.traits.get(index / LANES);
            traits.is_none_or(|traits| traits[TAG].0[index % LANES].to_bits() & tag::GROUNDED == 0)
        };
        let point = |index: usize| Point {
            at: [0, 1, 2].map(|axis| snapshot.motion[index / LANES][POSITION + axis].0[index % LANES]),
            index: index as u32,
        };
        let points = (0..snapshot.count()).filter(is_airborne).map(point).collect();
        let mut tree = Self { points, nodes: Vec::new() };
        tree.grow(search, 0..tree.points.len(), 0);
        tree
    }

    fn grow(&mut self, search: Search, points: Range<usize>, depth: u32) {
        if points.is_empty() {
            return;
        }
        let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
        for point in &self.points[points.clone()] {
            low = [0, 1, 2].map(|axis| low[axis].min(point.at[axis]));
            high = [0, 1, 2].map(|axis| high[axis].max(point.at[axis]));
        }
        let centre = [0, 1, 2].map(|axis| 0.5 * (low[axis] + high[axis]));
        let half = [0, 1, 2].map(|axis| 0.5 * (high[axis] - low[axis]));
        let node = self.nodes.len();
        self.nodes.push(Node { centre, half, points: points.clone(), after: 0 });
        if points.len() > LEAF_SIZE && depth < MAX_DEPTH {
            if search == Search::KdTree {
                let middle = self.split_at_median(points.clone(), half);
                self.grow(search, points.start..middle, depth + 1);
                self.grow(search, middle..points.end, depth + 1);
            } else {
                for child in self.split_at_centre(points, centre) {
                    self.grow(search, child, depth + 1);
                }
            }
        }
        self.nodes[node].after = self.nodes.len();
    }

    /// Splits along the longest axis, and returns where the second half starts.
    fn split_at_median(&mut self, points: Range<usize>, half: [f32; 3]) -> usize {
        let axis = (0..3).fold(0, |longest, axis| if half[axis] > half[longest] { axis } else { longest });
        let middle = points.len() / 2;
        self.points[points.clone()].select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        points.start + middle
    }

    /// Splits into eight octants, of which four are empty in 2D.
    fn split_at_centre(&mut self, points: Range<usize>, centre: [f32; 3]) -> [Range<usize>; 8] {
        let octant =
            |point: &Point| (0..3).map(|axis| usize::from(point.at[axis] > centre[axis]) << axis).sum();
        let own = &mut self.points[points.clone()];
        own.sort_unstable_by_key::<usize, _>(octant);
        let start = |index: usize| points.start + own.partition_point(|point| octant(point) < index);
        std::array::from_fn(|index| start(index)..start(index + 1))
    }

    /// The boxes of the nodes, each before its descendants.
    pub fn outline(&self) -> Vec<Patch> {
        let mut open: Vec<usize> = Vec::new();
        let patch = |(place, Node { centre, half, points, after }): (usize, &Node)| {
            open.retain(|&after| after > place);
            let corner = |side: f32| [0, 1, 2].map(|axis| centre[axis] + side * half[axis]);
            open.push(*after);
            Patch {
                low: corner(-1.0),
                high: corner(1.0),
                count: points.len() as u32,
                depth: open.len() as u32 - 1,
            }
        };
        self.nodes.iter().enumerate().map(patch).collect()
    }

    /// Replaces `found` with the snapshot's indices of the boids in a region, ascending.
    pub fn search(&self, space: &Space, region: &Region, found: &mut Vec<u32>) {
        let middle = [0, 1, 2].map(|axis| 0.5 * (region.low[axis] + region.high[axis]));
        let touches = |centre: [f32; 3], half: [f32; 3]| {
            let gaps = [0, 1, 2].map(|axis| {
                let apart = (centre[axis] - middle[axis]).abs();
                let apart = if space.wraps { apart.min(space.side(axis) - apart) } else { apart };
                (apart - half[axis] - (region.high[axis] - middle[axis])).max(0.0)
            });
            gaps.iter().map(|gap| gap * gap).sum::<f32>() <= region.reach * region.reach
        };
        found.clear();
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if !touches(node.centre, node.half) {
                next = node.after;
                continue;
            }
            next += 1;
            if node.after == next {
                let points = self.points[node.points.clone()].iter();
                found.extend(points.filter(|point| touches(point.at, [0.0; 3])).map(|point| point.index));
            }
        }
        found.sort_unstable();
    }
}
