//! From readiness to birth.

use ecotone_contract::{AgentId, Flags, SpeciesId, Stream};

use super::Dens;
use crate::{
    Birth, World,
    animal::{Animal, Pregnancy, energy},
    conduct::Place,
    dice::Purpose,
    genes::{Genome, Trait},
    herd::Agent,
    species::Species,
};

/// Sets the ages at which an animal matures and dies. Fast growth brings both nearer, and being born early, by a
/// `haste` above 1, puts maturity off.
pub(crate) fn schedule_life(species: &Species, animal: &mut Animal, haste: f32, random: &mut Stream) {
    let (growth, [shortest, longest]) = (species.factor(animal, Trait::Growth), species.body.lifespan);
    animal.matures_at = species.body.maturity * haste / growth;
    animal.dies_at = random.between(shortest, longest) / growth;
}

/// Also gives up a territory that has served its turn.
#[inline]
pub(super) fn is_ready(species: &Species, animal: &mut Animal, dens: &Dens, tick: u32) -> bool {
    if animal.is(Flags::PREGNANT) || animal.is(Flags::JUVENILE) || animal.age < animal.pauses_until {
        return false;
    }
    animal.den = None;
    animal.urge >= 1.0
        && species.hunger(animal).max(animal.thirst) < species.breeding.condition
        && (!animal.is(Flags::FEMALE) || dens.is_free(animal.leg.at(tick)))
}

pub(super) fn gestation_seconds(species: &Species, mother: &Animal) -> f32 {
    species.breeding.gestation / species.factor(mother, Trait::Gestation)
}

fn cost_of_newborn(species: &Species) -> u32 {
    energy(species.breeding.newborn_reserve) + species.flesh
}

/// The most that a mother puts aside for a litter of this size.
pub(crate) fn price_of_litter(species: &Species, litter: u8) -> u32 {
    if species.breeding.paid { u32::from(litter).saturating_mul(cost_of_newborn(species)) } else { 0 }
}

pub(crate) fn conceive(species: &Species, mother: &mut Animal, father: &mut Animal, random: &mut Stream) {
    let [fewest, most] = species.breeding.litter;
    mother.pregnancy = Some(Pregnancy {
        father: father.id,
        his_genome: father.genome,
        litter: (fewest + random.below(most - fewest + 1)) as u8,
        womb: 0,
        due_at: mother.age + gestation_seconds(species, mother),
    });
    mother.flags.set(Flags::PREGNANT, true);
    for parent in [mother, father] {
        parent.urge = 0.0;
        parent.flags.set(Flags::READY, false);
    }
}

/// Pays `seconds` towards a litter, as far as the mother can afford to. Returns whether it is time for the birth.
#[inline]
pub(super) fn carry(species: &Species, mother: &mut Animal, seconds: f32) -> bool {
    let Some(mut pregnancy) = mother.pregnancy else { return false };
    if species.breeding.paid {
        let price = price_of_litter(species, pregnancy.litter);
        let instalment = (price as f32 * seconds / gestation_seconds(species, mother)) as u32;
        let kept_back = (species.capacity as f32 * (1.0 - species.breeding.funding_limit)) as u32;
        let paid = instalment
            .saturating_add(1)
            .min(price - pregnancy.womb)
            .min(mother.reserve.saturating_sub(kept_back));
        mother.reserve -= paid;
        pregnancy.womb += paid;
        mother.pregnancy = Some(pregnancy);
    }
    // Born in the air, a litter would have nowhere to stand.
    mother.age >= pregnancy.due_at && !mother.is(Flags::AIRBORNE)
}

impl World {
    /// As many are born as the mother has paid for. What is left over goes back to her.
    pub(super) fn deliver(&mut self, place: Place) {
        let (species, herd, tick) =
            (&self.stage.species[place.species], &mut self.herds[place.species], self.stage.clock.tick);
        let Agent { animal: mother, attention, spending } = &mut herd.agents[place.index];
        let stored = mother.stored_energy();
        let Some(pregnancy) = mother.pregnancy.take() else { return };
        let cost = cost_of_newborn(species);
        let litter = if species.breeding.paid {
            self.ledger.wasted += species.feed(mother, (pregnancy.womb % cost).into());
            pregnancy.womb / cost
        } else {
            self.ledger.gifted += u64::from(pregnancy.litter) * u64::from(cost);
            pregnancy.litter.into()
        };
        spending.given_to_young += stored - mother.stored_energy();
        let [shortest, longest] = species.breeding.pause;
        mother.pauses_until =
            mother.age + self.stage.dice.stream(mother.id.0, tick, Purpose::Pause).between(shortest, longest);
        mother.flags.set(Flags::PREGNANT, false);

        let (mother, control) = (*mother, attention.control);
        for _ in 0..litter {
            let id = AgentId(self.next_id);
            self.next_id += 1;
            let mut random = self.stage.dice.stream(id.0, tick, Purpose::Birth);
            let genome = Genome::of_child(mother.genome, pregnancy.his_genome, &species.genes, &mut random);
            let (female, heading) = (random.chance(0.5), mother.facing().turned(random.below(8) as i32));
            let mut animal = Animal::new(id, female, genome, mother.leg.at(tick), heading);
            (animal.reserve, animal.last_drink) = (cost - species.flesh, mother.last_drink);
            schedule_life(species, &mut animal, species.factor(&mother, Trait::Gestation), &mut random);
            let cradle = Place { index: herd.agents.len(), ..place };
            self.directory.iter_mut().for_each(|directory| _ = directory.insert(id, cradle));
            herd.agents.push(Agent::new(animal, control));
            self.births.push(Birth {
                agent: id,
                species: place.species as SpeciesId,
                mother: mother.id,
                father: pregnancy.father,
                female,
                position: animal.leg.end + self.stage.terrain.origin,
                traits: genome.traits().into(),
                control,
                reserve: animal.reserve,
            });
        }
        self.tallies[place.species].living += u64::from(litter);
        self.tallies[place.species].born += u64::from(litter);
    }
}
