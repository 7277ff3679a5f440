//! From readiness to birth.

use ecotone_contract::{Flags, SpeciesId, Stream};

use super::Territories;
use crate::{
    ecology::{
        Animal, Birth, Body, Ecology, Genome, Pregnancy, Species, Trait, add_animal, allocation,
        animal::AnimalMut,
    },
    error::WorldError,
    kernel::{Kernel, Slot, StreamPurpose},
    land::Land,
    scenario::energy,
};

/// Sets the ages at which an animal matures and dies. Fast growth brings both nearer, and being born early, by a
/// `prematurity` above 1, puts maturity off.
pub(crate) fn schedule_life(species: &Species, animal: &mut Animal, prematurity: f32, random: &mut Stream) {
    let growth = species.factor(&animal.body, Trait::Growth);
    let [shortest, longest] = species.body.lifespan;
    animal.life.matures_at = species.body.maturity * prematurity / growth;
    animal.life.dies_at = random.between(shortest, longest) / growth;
}

/// Sets whether it is ready to mate. A female that could breed again gives up her territory.
#[inline]
pub(super) fn update_readiness(
    species: &Species,
    animal: &mut AnimalMut,
    territories: &Territories,
    tick: u32,
) {
    let AnimalMut { body, motion, life, .. } = animal;
    if body.is(Flags::PREGNANT) || body.is(Flags::JUVENILE) || body.age < life.pauses_until {
        body.flags.set(Flags::READY, false);
        return;
    }
    life.den = None;
    let is_ready = body.urge >= 1.0
        && species.hunger(body).max(body.thirst) < species.breeding.condition
        && (!body.is(Flags::FEMALE) || territories.is_free(motion.leg.at(tick)));
    body.flags.set(Flags::READY, is_ready);
}

pub(super) fn gestation_seconds(species: &Species, mother: &Body) -> f32 {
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
    mother.life.pregnancy = Some(Pregnancy {
        father: father.body.id,
        his_genome: father.body.genome,
        litter: (fewest + random.below(most - fewest + 1)) as u8,
        womb: 0,
        due_at: mother.body.age + gestation_seconds(species, &mother.body),
    });
    mother.body.flags.set(Flags::PREGNANT, true);
    for parent in [mother, father] {
        parent.body.urge = 0.0;
        parent.body.flags.set(Flags::READY, false);
    }
}

/// Pays `seconds` towards a litter, as far as the mother can afford to. Returns whether it is time for the birth.
#[inline]
pub(super) fn gestate(species: &Species, mother: &mut AnimalMut, seconds: f32) -> bool {
    let AnimalMut { body, life, .. } = mother;
    let Some(pregnancy) = &mut life.pregnancy else { return false };
    if species.breeding.paid {
        let price = price_of_litter(species, pregnancy.litter);
        let instalment = (price as f32 * seconds / gestation_seconds(species, body)) as u32;
        let kept_back = (species.capacity as f32 * (1.0 - species.breeding.funding_limit)) as u32;
        let paid = instalment
            .saturating_add(1)
            .min(price - pregnancy.womb)
            .min(body.reserve.saturating_sub(kept_back));
        body.reserve -= paid;
        pregnancy.womb += paid;
    }
    // Born in the air, a litter would have nowhere to stand.
    body.age >= pregnancy.due_at && !body.is(Flags::AIRBORNE)
}

impl Ecology {
    /// As many are born as the mother has paid for. What is left over goes back to her.
    pub(super) fn give_birth(
        &mut self,
        kernel: &mut Kernel,
        land: &Land,
        slot: Slot,
    ) -> Result<(), WorldError> {
        let species = &self.species[slot.kind];
        let animals = &mut self.animals[slot.kind];
        let ledger = &mut self.accounts.ledger;
        let tick = kernel.clock.tick;
        let mut mother = animals.get(slot.index).to_row();
        let stored_before = mother.borrowed().stored_energy();
        let Some(pregnancy) = mother.life.pregnancy.take() else { return Ok(()) };
        allocation::make_room(kernel, species, animals, pregnancy.litter.into())?;

        let cost = cost_of_newborn(species);
        let litter = if species.breeding.paid {
            ledger.wasted += species.feed(&mut mother.body, (pregnancy.womb % cost).into());
            pregnancy.womb / cost
        } else {
            ledger.gifted += u64::from(pregnancy.litter) * u64::from(cost);
            pregnancy.litter.into()
        };
        mother.life.given_to_young += stored_before - mother.borrowed().stored_energy();
        let [shortest, longest] = species.breeding.pause;
        let pause =
            kernel.streams.stream(mother.body.id.0, tick, StreamPurpose::Pause).between(shortest, longest);
        mother.life.pauses_until = mother.body.age + pause;
        mother.body.flags.set(Flags::PREGNANT, false);
        animals.set(slot.index, mother);

        let control = kernel.schedule(slot).control;
        for _ in 0..litter {
            let young = newborn(species, &mother, &pregnancy, kernel);
            add_animal(kernel, slot.kind, animals, young, control);
            self.accounts.births.push(Birth {
                agent: young.body.id,
                species: slot.kind as SpeciesId,
                mother: mother.body.id,
                father: pregnancy.father,
                female: young.body.is(Flags::FEMALE),
                position: young.motion.leg.end + land.terrain.origin,
                traits: young.body.genome.traits().into(),
                control,
                reserve: young.body.reserve,
            });
        }
        self.accounts.totals[slot.kind].living += u64::from(litter);
        self.accounts.totals[slot.kind].born += u64::from(litter);
        self.show(kernel, slot);
        Ok(())
    }
}

fn newborn(species: &Species, mother: &Animal, pregnancy: &Pregnancy, kernel: &mut Kernel) -> Animal {
    let id = kernel.new_id();
    let tick = kernel.clock.tick;
    let mut random = kernel.streams.stream(id.0, tick, StreamPurpose::Birth);
    let genome = Genome::of_child(mother.body.genome, pregnancy.his_genome, &species.genes, &mut random);
    let female = random.chance(0.5);
    let heading = mother.motion.facing().turned(random.below(8) as i32);
    let mut young = Animal::new(id, female, genome, mother.motion.leg.at(tick), heading);
    young.body.reserve = energy(species.breeding.newborn_reserve);
    young.body.last_drink = mother.body.last_drink;
    schedule_life(species, &mut young, species.factor(&mother.body, Trait::Gestation), &mut random);
    young
}
