//! The structures that a world keeps its animals in, for a viewer to draw over it.

use ecotone_contract::{AgentId, SpeciesId, Vector};
use ecotone_flock::Patch;

use crate::{World, WorldError};

/// A box round some animals, in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Enclosure {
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

#[doc(hidden)]
impl World {
    /// The occupied regions of each species but boids, as of the last time that they were drawn up.
    pub fn regions(&self) -> Vec<Enclosure> {
        let [width, depth] = self.stage.terrain.size().map(|tiles| tiles as f32);
        let corner =
            |[x, z]: [f32; 2]| self.stage.terrain.origin + Vector::new(x.min(width), 0.0, z.min(depth));
        let of_species = |(species, _): (usize, _)| {
            self.stage.crowds[species].regions().occupied().map(move |([low, high], count)| Enclosure {
                low: corner(low),
                high: corner(high),
                species: species as SpeciesId,
                count,
                depth: 0,
            })
        };
        self.animal_herds().flat_map(of_species).collect()
    }

    /// What the flocks find neighbours with: the rows of a grid, or the nodes of a tree from the root down.
    pub fn searches(&self) -> Result<Vec<Enclosure>, WorldError> {
        let mut all = Vec::new();
        for flock in self.sky.flocks() {
            all.extend(flock.lock().outline()?.into_iter().map(|patch| self.enclosure(patch, 0)));
        }
        all.sort_by_key(|node| node.depth);
        Ok(all)
    }

    /// The clusters of more than one in the air, the largest first.
    pub fn clusters(&self) -> Result<Vec<Enclosure>, WorldError> {
        let mut all = Vec::new();
        for species in &self.stage.species {
            let Some(flock) = self.sky.flock_of(species) else { continue };
            let species = species.id as SpeciesId;
            let clusters = flock.lock().clusters(species)?.into_iter().filter(|cluster| cluster.count > 1);
            all.extend(clusters.map(|cluster| self.enclosure(cluster, species)));
        }
        all.sort_by_key(|cluster| std::cmp::Reverse(cluster.count));
        Ok(all)
    }

    /// Those that are held now.
    pub fn territories(&self) -> Vec<Territory> {
        let mut all = Vec::new();
        for (species, herd) in self.animal_herds() {
            let radius = self.stage.species[species].breeding.territory;
            all.extend(herd.living().filter_map(|agent| {
                let centre = self.shown_at(agent.animal.den?.centre(), false);
                Some(Territory { centre, radius, species: species as SpeciesId, holder: agent.animal.id })
            }));
        }
        all
    }

    fn enclosure(&self, Patch { low, high, count, depth, .. }: Patch, species: SpeciesId) -> Enclosure {
        let [low, high] = [low, high].map(|corner| self.stage.terrain.origin + corner.into());
        Enclosure { low, high, species, count, depth }
    }
}
