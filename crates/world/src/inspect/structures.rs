//! The structures that a world keeps its animals in, for a viewer to draw over it.

use ecotone_contract::{AgentId, SpeciesId, Vector};
use ecotone_flock::Patch;

use super::Inspector;
use crate::error::WorldError;

/// A box round some animals, in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoundingBox {
    /// Its corner with the least x, y and z.
    pub low: Vector,
    /// The opposite corner.
    pub high: Vector,
    /// Theirs, unless it is part of a flock's search.
    pub species: SpeciesId,
    /// How many it holds.
    pub count: u32,
    /// In a tree, how many nodes are above it.
    pub depth: u32,
}

/// The ground that a female holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Territory {
    /// Her den.
    pub centre: Vector,
    /// In tiles.
    pub radius: f32,
    /// Hers.
    pub species: SpeciesId,
    /// Who she is.
    pub holder: AgentId,
}

impl Inspector<'_> {
    /// The occupied regions of each species but boids, as of the last time that they were indexed.
    pub fn regions(self) -> Vec<BoundingBox> {
        let terrain = &self.world.land.terrain;
        let [width, depth] = terrain.size().map(|tiles| tiles as f32);
        let corner = |[x, z]: [f32; 2]| terrain.origin + Vector::new(x.min(width), 0.0, z.min(depth));
        let mut all = Vec::new();
        for (species, _) in self.world.ecology.without_boids() {
            for ([low, high], count) in self.world.kernel.neighbours[species.id].regions().occupied() {
                all.push(BoundingBox {
                    low: corner(low),
                    high: corner(high),
                    species: species.id as SpeciesId,
                    count,
                    depth: 0,
                });
            }
        }
        all
    }

    /// What the flocks find neighbours with: the rows of a grid, or the nodes of a tree from the root down.
    pub fn searches(self) -> Result<Vec<BoundingBox>, WorldError> {
        let mut all = Vec::new();
        for flock in self.world.sky.flocks() {
            all.extend(flock.lock().outline()?.into_iter().map(|patch| self.bounding_box(patch, 0)));
        }
        all.sort_by_key(|node| node.depth);
        Ok(all)
    }

    /// The clusters of more than one in the air, the largest first.
    pub fn clusters(self) -> Result<Vec<BoundingBox>, WorldError> {
        let mut all = Vec::new();
        for (species, settings) in (0..).zip(self.world.scenario.settings.species.values()) {
            let Some(flock) = self.world.sky.flock_of(settings) else { continue };
            let clusters = flock.lock().clusters(species)?.into_iter().filter(|cluster| cluster.count > 1);
            all.extend(clusters.map(|cluster| self.bounding_box(cluster, species)));
        }
        all.sort_by_key(|cluster| std::cmp::Reverse(cluster.count));
        Ok(all)
    }

    /// The territories that are held now.
    pub fn territories(self) -> Vec<Territory> {
        let mut all = Vec::new();
        for (species, animals) in self.world.ecology.without_boids() {
            for (_, animal) in animals.living() {
                let Some(den) = animal.life.den else { continue };
                all.push(Territory {
                    centre: self.shown_at(den.centre(), false),
                    radius: species.breeding.territory,
                    species: species.id as SpeciesId,
                    holder: animal.body.id,
                });
            }
        }
        all
    }

    fn bounding_box(self, Patch { low, high, count, depth, .. }: Patch, species: SpeciesId) -> BoundingBox {
        let [low, high] = [low, high].map(|corner| self.world.land.terrain.origin + corner.into());
        BoundingBox { low, high, species, count, depth }
    }
}
