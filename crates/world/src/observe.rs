//! Reading a world without changing it.

use std::{fmt, sync::Arc};

use ecotone_contract::{AgentId, Flags, SpeciesId, WorldInfo};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Birth, Cause, Control, Death, Ledger, Meal, Scenario, Statement, Terrain, World, WorldError,
    herd::{Agent, Herd},
    species::Species,
};

/// How many are alive at one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The tick.
    pub tick: u64,
    /// The number of plants.
    pub plants: u64,
    /// One count for each species.
    pub animals: Vec<u64>,
}

/// A living animal, as a researcher would measure it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Specimen {
    /// Who it is.
    pub id: AgentId,
    /// Its sex and state. Whether a boid is in the air shows only in a snapshot.
    pub flags: Flags,
    /// Seconds since its birth. Boids are born at the start.
    pub age_seconds: f32,
    /// Who decides for it.
    pub control: Control,
    /// Its energy.
    pub statement: Statement,
    traits: [f32; 6],
    trait_count: usize,
}

impl Specimen {
    /// Named by `SpeciesInfo::traits`.
    pub fn traits(&self) -> &[f32] {
        &self.traits[..self.trait_count]
    }
}

/// Stands for the whole state of a world. It is shown as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateHash(u64);

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl World {
    /// What it was built from.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The facts that hold for the whole run.
    pub fn info(&self) -> WorldInfo {
        let (settings, terrain) = (&self.scenario.settings, &self.stage.terrain);
        let mut info = WorldInfo::default();
        (info.name, info.seed, info.tick_seconds) = (settings.name.clone(), settings.seed, settings.tick);
        (info.width, info.depth) = (terrain.width() as u32, terrain.depth() as u32);
        (info.origin_x, info.origin_z) = (terrain.origin.x as i32, terrain.origin.z as i32);
        info.species = self.stage.species.iter().map(Species::info).collect();
        info.species
            .iter_mut()
            .zip(&self.scenario.minds)
            .for_each(|(species, files)| species.mind_files = files.clone());
        info
    }

    /// The map.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.stage.terrain
    }

    /// The number of steps taken.
    pub fn tick(&self) -> u64 {
        self.stage.clock.tick.into()
    }

    /// The number of decisions taken in.
    pub fn decisions(&self) -> u64 {
        self.decisions
    }

    /// Those born in the last step.
    pub fn births(&self) -> &[Birth] {
        &self.births
    }

    /// What was eaten in the last step.
    pub fn meals(&self) -> &[Meal] {
        &self.meals
    }

    /// The id that the next to be born will have.
    #[doc(hidden)]
    pub fn next_id(&self) -> AgentId {
        AgentId(self.next_id)
    }

    /// The most that the reserve of one of a species holds, in the units of [`Ledger`].
    #[doc(hidden)]
    pub fn capacity(&self, species: SpeciesId) -> Option<u32> {
        self.stage.species.get(usize::from(species)).filter(|one| !one.is_boid()).map(|one| one.capacity)
    }

    /// Those that died in the last step.
    pub fn deaths(&self) -> &[Death] {
        &self.deaths
    }

    /// What [`World::set`] changed just before the last step.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }

    /// How many of a species have been born so far.
    pub fn born(&self, species: SpeciesId) -> u64 {
        self.tallies.get(usize::from(species)).map_or(0, |tally| tally.born)
    }

    /// How many of a species have died of a cause so far.
    pub fn dead(&self, species: SpeciesId, cause: Cause) -> u64 {
        self.tallies.get(usize::from(species)).map_or(0, |tally| tally.dead[cause as usize])
    }

    /// How many are alive.
    pub fn census(&self) -> Census {
        let animals = self.tallies.iter().map(|tally| tally.living).collect();
        Census { tick: self.tick(), plants: self.stage.plants.count, animals }
    }

    /// The living animals of a species, in no particular order.
    pub fn specimens(&self, species: SpeciesId) -> impl Iterator<Item = Specimen> {
        let herd = self.herds.iter().zip(&self.stage.species).nth(species.into());
        herd.into_iter().flat_map(|(herd, species)| herd.living().map(|agent| self.specimen(species, agent)))
    }

    #[inline]
    pub(crate) fn specimen(&self, species: &Species, agent: &Agent) -> Specimen {
        let mut flags = agent.animal.flags;
        flags.set(Flags::AIRBORNE, flags.has(Flags::AIRBORNE) && !species.is_boid());
        Specimen {
            id: agent.animal.id,
            flags,
            age_seconds: if species.is_boid() { self.stage.clock.elapsed() } else { agent.animal.age },
            control: agent.attention.control,
            statement: agent.statement(),
            traits: agent.animal.genome.traits(),
            trait_count: species.trait_count(),
        }
    }

    /// The herds that are not of boids, each with its species.
    pub(crate) fn animal_herds(&self) -> impl Iterator<Item = (usize, &Herd)> {
        self.herds.iter().enumerate().filter(|&(species, _)| !self.stage.species[species].is_boid())
    }

    /// Where energy has come from and gone to.
    pub fn ledger(&self) -> Ledger {
        self.ledger
    }

    /// The energy in all plants and animals, counted afresh. It always equals [`Ledger::balance`].
    pub fn living_energy(&self) -> u64 {
        let herds = self.herds.iter().zip(&self.stage.species);
        let bodies = herds.flat_map(|(herd, species)| {
            herd.living().map(|agent| agent.animal.stored_energy() + u64::from(species.flesh))
        });
        bodies.sum::<u64>() + self.stage.plants.tiles.len() * self.stage.plants.energy
    }

    /// A hash of the whole state: every animal, boid, plant and avatar, the tick and the ledger. It leaves out who decides
    /// for whom, and when. Take it after a step and before the next consultation.
    pub fn state_hash(&self) -> Result<StateHash, WorldError> {
        let herd_hashes = self.animal_herds().map(|(_, herd)| {
            let living = herd.agents.par_iter().with_min_len(4096).filter(|agent| agent.animal.alive);
            living
                .map_init(Vec::new, |bytes, agent| hash(&agent.animal, bytes))
                .reduce(|| 0, u64::wrapping_add)
        });
        let mut herd_hashes: Vec<_> = herd_hashes.collect();
        herd_hashes.extend(self.sky.boids.as_ref().map(|boids| boids.state_hash()).transpose()?);
        let avatars = Some(&self.fleet.avatars).filter(|avatars| !avatars.is_empty());
        herd_hashes.extend(avatars.map(|avatars| hash(avatars, &mut Vec::new())));
        let (seed, plants) = (self.scenario.settings.seed, &self.stage.plants.tiles.patches);
        Ok(StateHash(hash(
            &(seed, self.tick(), self.next_id, self.ledger, herd_hashes, plants),
            &mut Vec::new(),
        )))
    }
}

pub(crate) fn hash(value: &impl Serialize, bytes: &mut Vec<u8>) -> u64 {
    bytes.clear();
    bincode::serde::encode_into_std_write(value, bytes, bincode::config::standard())
        .expect("numbers and lists always encode into memory");
    xxh3_64(bytes)
}
