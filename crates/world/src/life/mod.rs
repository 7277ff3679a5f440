//! The beat: once a second every body burns, thirsts and ages, and some die or give birth.

mod breeding;
mod dens;
mod forking;

use ecotone_contract::{ActionKind, Flags, SpeciesId, Status, Vector};

pub(crate) use self::{
    breeding::{conceive, price_of_litter, schedule_life},
    dens::Dens,
    forking::adapt,
};
use crate::{
    Cause, Death, World, WorldError,
    animal::{Animal, Phase, energy},
    conduct::{self, Place},
    genes::Trait,
    herd::{Agent, each_run, publish},
    species::Species,
    terrain::Tile,
};

pub(crate) const BEAT_SECONDS: f32 = 1.0;

/// What one run of a herd came to in a beat.
#[derive(Default)]
struct Vitals {
    species: usize,
    burned: u64,
    dying: Vec<(Place, Cause)>,
    mothers: Vec<Place>,
    dens: Vec<Vector>,
}

impl World {
    pub(crate) fn beat(&mut self) -> Result<(), WorldError> {
        let (stage, dens) = (&self.stage, &self.dens);
        let (clock, dice) = (stage.clock, stage.dice);
        let seconds = clock.ticks_in(BEAT_SECONDS) as f32 * clock.seconds;
        let runs = each_run(&mut self.herds, |mut run| {
            let (species, mut vitals) =
                (&stage.species[run.species], Vitals { species: run.species, ..Vitals::default() });
            for offset in 0..if species.is_boid() { 0 } else { run.agents.len() } {
                let place = Place { species: run.species, index: run.first + offset };
                let Agent { animal, spending, .. } = &mut run.agents[offset];
                if !animal.alive {
                    continue;
                }
                let flags = animal.flags;
                let burned = u64::from(live(species, animal, seconds));
                vitals.burned += burned;
                spending.burned += burned;
                if let Some(cause) = cause_of_death(species, animal) {
                    vitals.dying.push((place, cause));
                    continue;
                }
                if breeding::carry(species, animal, seconds) {
                    vitals.mothers.push(place);
                }
                let ready = breeding::is_ready(species, animal, &dens[run.species], clock.tick);
                animal.flags.set(Flags::READY, ready);
                vitals.dens.extend(animal.den.map(Tile::centre));
                if animal.flags != flags {
                    run.changed(offset);
                }
            }
            vitals
        });
        publish(&mut self.herds, &mut self.stage.crowds);
        let (mut mothers, mut held) = (Vec::new(), vec![Vec::new(); self.herds.len()]);
        for vitals in runs {
            self.ledger.burned += vitals.burned;
            for (place, cause) in vitals.dying {
                self.ledger.corpses += self.bury(place, cause, None);
            }
            mothers.extend(vitals.mothers);
            held[vitals.species].extend(vitals.dens);
        }
        for (dens, held) in self.dens.iter_mut().zip(held) {
            dens.survey(&held, self.stage.terrain.size());
        }
        mothers.sort_by_key(|&mother| self.animal(mother).id);
        for mother in mothers {
            let litter = self.animal(mother).pregnancy.map_or(0, |pregnancy| pregnancy.litter);
            self.make_room(mother.species, litter.into())?;
            self.deliver(mother);
            self.refresh(mother);
        }

        let sprouted = self.stage.plants.sprout(&self.stage.terrain, seconds, dice, clock.tick);
        self.ledger.sprouted += sprouted * self.stage.plants.energy;
        self.regroup();
        Ok(())
    }

    /// Records a death, and returns the energy in the body.
    pub(crate) fn bury(&mut self, place: Place, cause: Cause, killer: Option<Place>) -> u64 {
        let killer = killer.map(|killer| (self.animal(killer).id, killer.species as SpeciesId));
        let (species, agent) =
            (&self.stage.species[place.species], &mut self.herds[place.species].agents[place.index]);
        conduct::end(&self.stage, species, agent, Status::Died);
        agent.animal.alive = false;
        self.deaths.push(Death {
            agent: agent.animal.id,
            species: place.species as SpeciesId,
            cause,
            killer,
            age_seconds: agent.animal.age,
            position: agent.animal.leg.at(self.stage.clock.tick) + self.stage.terrain.origin,
            outcomes: agent.attention.outcomes().to_vec(),
            control: agent.attention.control,
            statement: agent.statement(),
        });
        if agent.attention.has_mail {
            self.stage.post.inboxes.remove(&agent.animal.id);
        }
        let carcass = agent.animal.stored_energy() + u64::from(species.flesh);
        self.tallies[place.species].living -= 1;
        self.tallies[place.species].dead[cause as usize] += 1;
        self.refresh(place);
        carcass
    }
}

/// Lets `seconds` pass for one body, and returns the energy that it burned.
#[inline]
fn live(species: &Species, animal: &mut Animal, seconds: f32) -> u32 {
    let mut upkeep = species.body.upkeep * animal.genome.burden(&species.genes);
    if let Some(flight) = &species.flight {
        let change = if animal.is(Flags::AIRBORNE) {
            upkeep *= flight.effort;
            seconds / flight.endurance
        } else {
            -seconds / flight.recovery
        };
        animal.fatigue = (animal.fatigue + change).clamp(0.0, 1.0);
    }
    let burned = energy(upkeep * seconds).min(animal.reserve);
    animal.reserve -= burned;

    let busy = |kind, phase| animal.task.is_some_and(|task| task.kind == kind && task.phase == phase);
    let (drinking, chasing) =
        (busy(ActionKind::Drink, Phase::Working), busy(ActionKind::Hunt, Phase::Approaching));
    if !drinking {
        animal.thirst += seconds / species.body.thirst_seconds;
    }
    if animal.strain > 0.0 && !chasing {
        animal.strain = (animal.strain - seconds / species.hunting.pause).max(0.0);
    }
    animal.age += seconds;
    animal.flags.set(Flags::JUVENILE, animal.age < animal.matures_at);
    if !animal.is(Flags::JUVENILE) && !animal.is(Flags::PREGNANT) {
        let growth = seconds * species.factor(animal, Trait::Urge) / species.breeding.urge_seconds;
        animal.urge = (animal.urge + growth).min(1.0);
    }
    burned
}

#[inline]
fn cause_of_death(species: &Species, animal: &Animal) -> Option<Cause> {
    if animal.reserve == 0 && species.body.upkeep > 0.0 {
        Some(Cause::Hunger)
    } else if animal.thirst >= 1.0 {
        Some(Cause::Thirst)
    } else if animal.age >= animal.dies_at {
        Some(Cause::Age)
    } else {
        (animal.fatigue >= 1.0).then_some(Cause::Exhaustion)
    }
}
