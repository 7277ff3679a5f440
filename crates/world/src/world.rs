//! The world, and the order of its step.

use std::sync::Arc;

use ecotone_contract::AgentId;
use ecotone_flock::Backend;
use rustc_hash::FxHashMap;

use crate::{
    Arrival, Birth, Death, Ledger, Meal, Scenario, Terrain, WorldError,
    animal::Animal,
    clock::Clock,
    conduct::{self, Place},
    crowd::Crowd,
    dice::Dice,
    fleet::Fleet,
    founders,
    herd::{self, Herd},
    life::{BEAT_SECONDS, Dens},
    limits::MOST_ANIMALS,
    memory,
    plants::Plants,
    post::Post,
    records::Tally,
    site::Site,
    sky::{Sky, found_boids},
    species::Species,
};

/// Prey is checked for hunters that have come too near this often.
const STARTLE_SECONDS: f32 = 0.5;
/// Herds are put back in the order of their regions this often. In between, only an index of them is.
const COMPACT_BEATS: u32 = 16;
/// Leaves room for the longest action to end before the count overflows.
pub(crate) const LAST_TICK: u32 = u32::MAX / 16 * 15;

/// All that a pass may read while it changes animals.
pub(crate) struct Stage {
    pub clock: Clock,
    pub dice: Dice,
    pub terrain: Arc<Terrain>,
    pub plants: Plants,
    pub species: Vec<Species>,
    pub crowds: Vec<Crowd>,
    pub post: Post,
}

/// A running simulation. A tick is [`World::consult`] and then [`World::step`].
pub struct World {
    pub(crate) scenario: Scenario,
    pub(crate) stage: Stage,
    pub(crate) herds: Vec<Herd>,
    pub(crate) dens: Vec<Dens>,
    pub(crate) sky: Sky,
    pub(crate) site: Site,
    pub(crate) fleet: Fleet,
    pub(crate) next_id: u64,

    pub(crate) ledger: Ledger,
    pub(crate) tallies: Vec<Tally>,
    pub(crate) decisions: u64,
    pub(crate) births: Vec<Birth>,
    pub(crate) meals: Vec<Meal>,
    pub(crate) deaths: Vec<Death>,
    pub(crate) arrivals: Vec<(Arc<str>, Arrival)>,
    /// The settings that were changed just before the last step, and since.
    pub(crate) changes: Vec<String>,
    pub(crate) coming_changes: Vec<String>,

    /// Built only when an agent has to be found by its id, and kept until the next compaction.
    pub(crate) directory: Option<FxHashMap<AgentId, Place>>,
}

impl World {
    /// Builds the terrain and places the founders. `backend` computes the flock's step.
    pub fn new(scenario: &Scenario, backend: Backend) -> Result<Self, WorldError> {
        memory::check_start(scenario)?;
        let settings = &scenario.settings;
        let blame = |fault| settings.source.blame(fault);
        let terrain = Arc::new(Terrain::new(scenario).map_err(blame)?);
        let dice = Dice::new(settings.seed);
        let species = Species::all(settings, &terrain);
        let (mut herds, mut next_id) = (Vec::new(), 1);
        for one in &species {
            let mut herd = Herd::default();
            let found = if one.is_boid() { found_boids } else { founders::found };
            herd.agents = found(one, &terrain, dice, next_id).map_err(blame)?;
            next_id += u64::from(one.count);
            herds.push(herd);
        }
        let sky = Sky::new(settings, &species, &terrain, &herds, backend)?;
        let mut world = Self {
            scenario: scenario.clone(),
            site: Site::new(scenario, &terrain),
            fleet: Fleet::default(),
            arrivals: Vec::new(),
            dens: species.iter().map(|one| Dens::new(one.breeding.territory, terrain.size())).collect(),
            tallies: species
                .iter()
                .map(|one| Tally { living: one.count.into(), ..Tally::default() })
                .collect(),
            stage: Stage {
                clock: Clock { tick: 0, seconds: settings.tick as f32 },
                dice,
                plants: Plants::new(&settings.plants, &terrain, dice),
                crowds: species.iter().map(|one| Crowd::new(one.is_boid())).collect(),
                post: Post::default(),
                terrain,
                species,
            },
            herds,
            sky,
            next_id,
            ledger: Ledger::default(),
            decisions: 0,
            births: Vec::new(),
            meals: Vec::new(),
            deaths: Vec::new(),
            changes: Vec::new(),
            coming_changes: Vec::new(),
            directory: None,
        };
        world.ledger.founded = world.living_energy();
        world.regroup();
        Ok(world)
    }

    /// Advances to the next tick. After an error the world cannot go on.
    pub fn step(&mut self) -> Result<(), WorldError> {
        if self.stage.clock.tick >= LAST_TICK {
            return Err(WorldError::OutOfTicks);
        }
        if self.living() > MOST_ANIMALS {
            return Err(WorldError::Overrun);
        }
        self.births.clear();
        self.meals.clear();
        self.deaths.clear();
        self.changes = std::mem::take(&mut self.coming_changes);
        self.adopt_replies();
        self.step_boids()?;
        herd::publish(&mut self.herds, &mut self.stage.crowds);
        if let Some(fliers) = &mut self.sky.fliers {
            fliers.step(&mut self.stage, &mut self.herds)?;
        }
        self.stage.clock.tick += 1;
        self.follow_dense_crowds();
        self.bury_boids()?;
        self.act();
        self.step_avatars();
        if self.stage.clock.strikes(BEAT_SECONDS) {
            self.beat()?;
        }
        if self.stage.clock.strikes(STARTLE_SECONDS) {
            self.startle();
        }
        self.deliver_mail();
        Ok(())
    }

    fn act(&mut self) {
        let stage = &self.stage;
        let bids = herd::each_run(&mut self.herds, |mut run| {
            let mut bids = Vec::new();
            let reviews = run.reviews_by(stage.clock.tick);
            for (turn, offset) in reviews.iter().copied().map(usize::from).enumerate() {
                run.look_ahead(&reviews, turn);
                let (agent, place) =
                    (&mut run.agents[offset], Place { species: run.species, index: run.first + offset });
                bids.extend(
                    conduct::review(stage, &stage.species[run.species], agent)
                        .map(|bid| (agent.animal.id, place, bid)),
                );
                run.changed(offset);
            }
            bids
        });
        herd::publish(&mut self.herds, &mut self.stage.crowds);
        self.settle(bids.concat());
    }

    fn follow_dense_crowds(&mut self) {
        let Stage { species, crowds, terrain, clock, .. } = &mut self.stage;
        for (crowd, _) in crowds.iter_mut().zip(species).filter(|(_, species)| !species.is_boid()) {
            crowd.follow(terrain.size(), clock.tick);
        }
    }

    /// Takes in the newborn, and redraws the region map.
    pub(crate) fn regroup(&mut self) {
        let (size, clock) = (self.stage.terrain.size(), self.stage.clock);
        let compacting = (clock.tick / clock.ticks_in(BEAT_SECONDS)).is_multiple_of(COMPACT_BEATS);
        let living = self.living() as usize;
        let species = self.herds.iter_mut().zip(&mut self.stage.crowds).zip(&self.stage.species);
        herd::spread(living, species, |((herd, crowd), species)| {
            herd.enrol(crowd);
            if species.is_boid() {
                return;
            }
            let order = crowd.sort(size, clock.tick);
            if compacting {
                herd.compact(order);
                crowd.renumber();
            }
        });
        if compacting {
            self.directory = None;
        }
    }

    fn living(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.living).sum()
    }

    pub(crate) fn animal(&self, place: Place) -> &Animal {
        &self.herds[place.species].agents[place.index].animal
    }

    /// [`World::refresh`] must follow.
    pub(crate) fn animal_mut(&mut self, place: Place) -> &mut Animal {
        &mut self.herds[place.species].agents[place.index].animal
    }

    /// Brings the timers and the crowd up to date with an agent that was changed outside a pass.
    pub(crate) fn refresh(&mut self, Place { species, index }: Place) {
        self.herds[species].reschedule(index);
        self.stage.crowds[species].update(index, &self.herds[species].agents[index].animal);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_stops_when_it_is_overrun_or_out_of_ticks() {
        let scenario =
            Scenario::parse("terrain.drawing = '.'\nspecies.vole.grazes = ['grass']", &[]).unwrap();
        let mut world = World::new(&scenario, Backend::Cpu).unwrap();
        world.tallies[0].living = MOST_ANIMALS;
        world.step().unwrap();
        world.tallies[0].living += 1;
        assert!(matches!(world.step(), Err(WorldError::Overrun)));
        world.stage.clock.tick = LAST_TICK;
        assert!(matches!(world.step(), Err(WorldError::OutOfTicks)));
    }
}
