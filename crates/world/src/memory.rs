//! Refuses a world that cannot get its memory, since an allocation that fails aborts the process.

use ecotone_flock::can_allocate;

use crate::{Scenario, World, WorldError, scenario::fauna::SpeciesSettings, site::Plot};

// Each is a little over the most that is in use at once, in building a world or in a step.
const BYTES_PER_TILE: u64 = 12;
/// For the ground that boids steer over.
const BYTES_PER_TILE_UNDER_BOIDS: u64 = 4;
const BYTES_PER_WALKER: u64 = 480;
const BYTES_PER_FLIER: u64 = 1000;

/// Checks for room for the terrain and the founders.
pub(crate) fn check_start(scenario: &Scenario) -> Result<(), WorldError> {
    let species = || scenario.settings.species.values();
    let tiles = match &scenario.settings.terrain.drawing {
        Some(drawing) => drawing.len() as u64,
        None => Plot::of(scenario, None).size.map(u64::from).iter().product(),
    };
    let mut bytes = tiles * BYTES_PER_TILE;
    if species().any(|one| one.boid.is_some()) {
        bytes += tiles * BYTES_PER_TILE_UNDER_BOIDS;
    }
    bytes += species().map(|one| u64::from(one.count) * bytes_for_one(one)).sum::<u64>();
    if can_allocate(bytes) {
        return Ok(());
    }
    let founders: u64 = species().map(|one| u64::from(one.count)).sum();
    let what = format!("{founders} founders and {tiles} tiles");
    Err(WorldError::OutOfMemory { what, megabytes: bytes.div_ceil(1_000_000) })
}

fn bytes_for_one(species: &SpeciesSettings) -> u64 {
    if species.boid.is_some() || species.flight.is_some() { BYTES_PER_FLIER } else { BYTES_PER_WALKER }
}

impl World {
    /// Makes room in a herd for so many newborn.
    pub(crate) fn make_room(&mut self, species: usize, newborn: usize) -> Result<(), WorldError> {
        let (agents, species) = (&mut self.herds[species].agents, &self.stage.species[species]);
        if agents.len() + newborn <= agents.capacity() {
            return Ok(());
        }
        // Doubling would ask for gigabytes at the first birth in a large world.
        let more = newborn + agents.len() / 4;
        let bytes = more as u64 * bytes_for_one(species);
        if can_allocate(bytes) && agents.try_reserve_exact(more).is_ok() {
            return Ok(());
        }
        let what = format!("the young of {} `{}`", agents.len(), species.name);
        Err(WorldError::OutOfMemory { what, megabytes: bytes.div_ceil(1_000_000) })
    }
}
