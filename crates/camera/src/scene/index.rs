//! A tree of boxes over a map's objects. It takes linear time to build, and about 15 bytes an object.

use glam::{Vec3, Vec3A};

use crate::bounds::Bounds;

const MAX_LEAF_OBJECTS: usize = 8;

pub(super) struct ObjectIndex {
    /// The objects' numbers, along a Z-shaped curve over the map.
    order: Vec<u32>,
    /// A branch's first child follows it.
    nodes: Vec<IndexNode>,
}

pub(super) struct IndexNode {
    pub(super) bounds: Bounds,
    /// The radius of the largest object in it.
    pub(super) largest: f32,
    /// A leaf's first index in the order, or a branch's second child.
    link: u32,
    /// The number of objects in a leaf, or 0 for a branch.
    count: u32,
}

impl ObjectIndex {
    /// `bounds` gives the box of each of `count` objects, or none if it cannot be seen.
    pub(super) fn new(count: u32, bounds: impl Fn(u32) -> Option<Bounds>) -> Self {
        let centres = || (0..count).filter_map(|object| Some((object, Vec3::from(bounds(object)?.centre()))));
        let all = Bounds::of(centres().map(|(_, centre)| centre));
        let per_unit = f32::from(u16::MAX) / (all.high - all.low).max_element();
        let key = |(object, centre): (u32, Vec3)| {
            let cell = (centre - all.low) * per_unit;
            (spread_bits(cell.x as u16) | spread_bits(cell.z as u16) << 1, object)
        };
        let mut keyed = Vec::with_capacity(count as usize);
        keyed.extend(centres().map(key));
        let keyed = sorted(keyed);
        let mut index = Self { order: keyed.iter().map(|&(_, object)| object).collect(), nodes: Vec::new() };
        if !keyed.is_empty() {
            index.grow(&keyed, 0, &bounds);
        }
        index.nodes.shrink_to_fit();
        index
    }

    /// Adds the node of the objects from index `start` in the order.
    fn grow(&mut self, keyed: &[(u32, u32)], start: usize, bounds: &impl Fn(u32) -> Option<Bounds>) {
        let at = self.nodes.len();
        let mut node =
            IndexNode { bounds: Bounds::EMPTY, largest: 0.0, link: start as u32, count: keyed.len() as u32 };
        if keyed.len() <= MAX_LEAF_OBJECTS {
            for one in keyed.iter().filter_map(|&(_, object)| bounds(object)) {
                node.bounds = node.bounds.with(one);
                node.largest = node.largest.max(one.half().length());
            }
            return self.nodes.push(node);
        }
        self.nodes.push(node);
        let half = match (keyed[0].0 ^ keyed[keyed.len() - 1].0).checked_ilog2() {
            Some(bit) => keyed.partition_point(|(key, _)| key >> bit & 1 == 0),
            None => keyed.len() / 2,
        };
        self.grow(&keyed[..half], start, bounds);
        let link = self.nodes.len();
        self.grow(&keyed[half..], start + half, bounds);
        let (first, second) = (&self.nodes[at + 1], &self.nodes[link]);
        let bounds = first.bounds.with(second.bounds);
        let largest = first.largest.max(second.largest);
        self.nodes[at] = IndexNode { bounds, largest, link: link as u32, count: 0 };
    }

    /// Calls `enter` with each node, nearest to `eye` first, and with its objects if it is a leaf. A branch's
    /// children follow it only if that returns true.
    pub(super) fn visit(&self, eye: Vec3A, mut enter: impl FnMut(&IndexNode, &[u32]) -> bool) {
        let mut waiting = Vec::with_capacity(64);
        if !self.nodes.is_empty() {
            waiting.push(0);
        }
        while let Some(at) = waiting.pop() {
            let node = &self.nodes[at];
            let link = node.link as usize;
            if node.count > 0 {
                enter(node, &self.order[link..][..node.count as usize]);
            } else if enter(node, &[]) {
                let distance = |child: usize| self.nodes[child].bounds.distance(eye);
                waiting.extend(if distance(at + 1) < distance(link) {
                    [link, at + 1]
                } else {
                    [at + 1, link]
                });
            }
        }
    }
}

/// Puts a 0 above each bit, for a Morton code.
fn spread_bits(bits: u16) -> u32 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    steps.iter().fold(bits.into(), |bits: u32, (shift, mask)| (bits | bits << shift) & mask)
}

/// A radix sort by key, a byte at a time.
fn sorted(mut keyed: Vec<(u32, u32)>) -> Vec<(u32, u32)> {
    let mut spare = vec![(0, 0); keyed.len()];
    for shift in [0, 8, 16, 24] {
        let digit = |key: u32| (key >> shift & 0xff) as usize;
        let mut starts = [0; 257];
        for &(key, _) in &keyed {
            starts[digit(key) + 1] += 1;
        }
        for digit in 1..starts.len() {
            starts[digit] += starts[digit - 1];
        }
        for &entry in &keyed {
            spare[starts[digit(entry.0)]] = entry;
            starts[digit(entry.0)] += 1;
        }
        std::mem::swap(&mut keyed, &mut spare);
    }
    keyed
}
