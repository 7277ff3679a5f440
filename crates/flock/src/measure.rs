//! Numbers that describe a flock as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cpu::Cpu;
use crate::random::uniform;
use crate::{Boid, Patch, Settings, Space};

/// Dispersion takes every pair up to this many, and a seeded sample of this many beyond.
const MAX_PAIRS: usize = 20_000;

/// The airborne boids of a flock at one moment. With none, every measure is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measures {
    /// How many were measured.
    pub count: usize,
    /// The length of the mean unit velocity: 1 when all fly the same way.
    pub polarisation: f64,
    /// The standard deviation of the distances between boids.
    pub dispersion: f64,
    /// The connected components of the neighbour graph. A boid on its own is one.
    pub clusters: usize,
    /// The neighbours that a boid heeds, on average.
    pub mean_neighbours: f64,
}

/// The standard deviation of each measure over a window of time. A steady flock has all three near 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stability {
    /// The standard deviation of [`Measures::polarisation`].
    pub polarisation: f64,
    /// The standard deviation of [`Measures::dispersion`].
    pub dispersion: f64,
    /// The standard deviation of [`Measures::clusters`].
    pub clusters: f64,
}

impl Stability {
    /// Over the measures taken in a window. An empty window gives zeros.
    pub fn over(window: &[Measures]) -> Self {
        let spread = |pick: fn(&Measures) -> f64| deviation(&window.iter().map(pick).collect::<Vec<_>>());
        let with_pairs = window.iter().filter(|measures| measures.count > 1);
        Self {
            polarisation: spread(|measures| measures.polarisation),
            dispersion: deviation(&with_pairs.map(|measures| measures.dispersion).collect::<Vec<_>>()),
            clusters: spread(|measures| measures.clusters as f64),
        }
    }
}

/// Takes boids in the order of their ids, so that sums and samples do not depend on the order of loading.
pub(crate) fn measure(settings: &Settings, boids: &[Boid]) -> Measures {
    if boids.is_empty() {
        return Measures::default();
    }
    let (clusters, links) = Clusters::of(settings, boids);
    Measures {
        count: boids.len(),
        polarisation: polarisation(boids),
        dispersion: dispersion(settings, boids),
        clusters: clusters.count,
        mean_neighbours: links as f64 / boids.len() as f64,
    }
}

/// A box round each cluster, in the order of the clusters' first boids.
pub(crate) fn clusters(settings: &Settings, boids: &[Boid]) -> Vec<Patch> {
    let mut clusters = Clusters::of(settings, boids).0;
    let mut patches = BTreeMap::new();
    for (member, boid) in (0..).zip(boids) {
        patches.entry(clusters.root(member)).or_insert(Patch::at(boid.position)).include(boid.position);
    }
    patches.into_values().collect()
}

fn polarisation(boids: &[Boid]) -> f64 {
    let mut sum = [0.0; 3];
    for boid in boids {
        let velocity = boid.velocity.map(f64::from);
        let speed = length(velocity).max(f64::MIN_POSITIVE);
        sum = [0, 1, 2].map(|axis| sum[axis] + velocity[axis] / speed);
    }
    (length(sum) / boids.len() as f64).min(1.0)
}

fn dispersion(settings: &Settings, boids: &[Boid]) -> f64 {
    let count = boids.len();
    let apart = |(one, other): (usize, usize)| distance(&settings.space, &boids[one], &boids[other]);
    let distances: Vec<f64> = if count.saturating_mul(count - 1) / 2 <= MAX_PAIRS {
        (0..count).flat_map(|one| (0..one).map(move |other| (one, other))).map(apart).collect()
    } else {
        let below = |limit: usize, draw: u64| (uniform(settings.seed, draw) * limit as f64) as usize;
        let pair = |index: u64| {
            let one = below(count, 2 * index);
            (one, (one + 1 + below(count - 1, 2 * index + 1)) % count)
        };
        (0..MAX_PAIRS as u64).map(pair).map(apart).collect()
    };
    deviation(&distances)
}

fn distance(space: &Space, one: &Boid, other: &Boid) -> f64 {
    length([0, 1, 2].map(|axis| {
        let apart = (f64::from(one.position[axis]) - f64::from(other.position[axis])).abs();
        if space.wraps { apart.min((f64::from(space.side(axis)) - apart).abs()) } else { apart }
    }))
}

fn length([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

fn deviation(values: &[f64]) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / values.len() as f64).sqrt()
}

/// A union-find forest.
struct Clusters {
    parents: Vec<u32>,
    count: usize,
}

impl Clusters {
    /// Also returns the number of links in the neighbour graph.
    fn of(settings: &Settings, boids: &[Boid]) -> (Self, u64) {
        let mut cpu = Cpu::new(settings);
        cpu.load(settings, (0..).zip(boids));
        let mut clusters = Self { parents: (0..boids.len() as u32).collect(), count: boids.len() };
        let mut links = 0;
        cpu.links(settings, |one, other| {
            clusters.join(one, other);
            links += 1;
        });
        (clusters, links)
    }

    #[inline]
    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            self.parents[one.max(other) as usize] = one.min(other);
            self.count -= 1;
        }
    }

    #[inline]
    fn root(&mut self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize];
            let grandparent = self.parents[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
    }
}
