//! Settles bids, one at a time, in an order drawn from the seed.

use ecotone_contract::{AgentId, Flags, SpeciesId, Status, Stream};
use rustc_hash::FxHashSet;

use crate::{
    Cause, Meal, World,
    animal::{Animal, Phase},
    conduct::{self, Bid, Place},
    dice::Purpose,
    genes::Trait,
    life,
    terrain::Tile,
};

impl World {
    pub(crate) fn settle(&mut self, mut bids: Vec<(AgentId, Place, Bid)>) {
        let (dice, tick) = (self.stage.dice, self.stage.clock.tick);
        bids.sort_by_cached_key(|(id, ..)| (dice.stream(id.0, tick, Purpose::Precedence).bits(), *id));
        // Nobody leaves a burrow while bids are settled, and counting a heap at its mouth for each would be slow.
        let mut full_burrows = FxHashSet::default();
        for (id, bidder, bid) in bids {
            // An earlier bid may have eaten it, or mated with it.
            if !self.animal(bidder).alive || self.animal(bidder).task.is_none() {
                continue;
            }
            let random = dice.stream(id.0, tick, Purpose::Contest);
            let ended = match bid {
                Bid::Plant(tile) => Some(self.graze(bidder, tile)),
                Bid::Burrow(tile) if full_burrows.contains(&tile) || self.is_full(tile) => {
                    full_burrows.insert(tile);
                    Some(Status::Full)
                }
                Bid::Burrow(_) => {
                    self.animal_mut(bidder).flags.set(Flags::HIDDEN, true);
                    None
                }
                Bid::Pounce { prey, odds } => self.pounce(bidder, prey, odds, random),
                Bid::Mate(other) => Some(self.mate(bidder, other, random)),
            };
            self.conclude(bidder, ended);
        }
    }

    /// Ends an animal's action if there is a status for it, and shows everybody how the animal now is.
    fn conclude(&mut self, place: Place, status: Option<Status>) {
        if let Some(status) = status {
            let agent = &mut self.herds[place.species].agents[place.index];
            conduct::end(&self.stage, &self.stage.species[place.species], agent, status);
        }
        self.refresh(place);
    }

    fn feed(&mut self, place: Place, meal: u64, prey: Option<Place>) {
        let prey = prey.map(|prey| (self.animal(prey).id, prey.species as SpeciesId));
        let animal = &mut self.herds[place.species].agents[place.index].animal;
        let wasted = self.stage.species[place.species].feed(animal, meal);
        self.ledger.wasted += wasted;
        self.meals.push(Meal { agent: animal.id, prey, energy: (meal - wasted) as u32 });
    }

    fn graze(&mut self, grazer: Place, tile: Tile) -> Status {
        if !self.stage.plants.pluck(tile) {
            return Status::Gone;
        }
        self.feed(grazer, self.stage.plants.energy, None);
        Status::Done
    }

    fn is_full(&self, burrow: Tile) -> bool {
        let mut inside = 0;
        for species in self.stage.species.iter().filter(|species| species.uses_burrows) {
            self.stage.crowds[species.id].each_within(
                burrow.centre(),
                0.1,
                self.stage.clock.tick,
                |_, other| {
                    inside += u32::from(other.flags.has(Flags::HIDDEN));
                },
            );
        }
        inside >= self.scenario.settings.terrain.burrow_places
    }

    fn pounce(&mut self, hunter: Place, prey: Place, odds: f32, mut random: Stream) -> Option<Status> {
        if !self.stage.crowds[prey.species].members[prey.index].is_visible() {
            return Some(Status::Gone);
        }
        let speed = |place: Place| self.stage.species[place.species].factor(self.animal(place), Trait::Speed);
        let hunting = &self.stage.species[hunter.species].hunting;
        let (assimilation, winded) = (f64::from(hunting.assimilation), hunting.pause > 0.0);
        if !random.chance(odds * speed(hunter) / speed(prey)) {
            self.animal_mut(hunter).strain = if winded { 1.0 } else { 0.0 };
            return Some(Status::Missed);
        }
        let carcass = self.bury(prey, Cause::Eaten, Some(hunter));
        let meal = (carcass as f64 * assimilation) as u64;
        self.ledger.wasted += carcass - meal;
        self.feed(hunter, meal, Some(prey));
        let next_tick = self.stage.clock.tick + 1;
        let animal = self.animal_mut(hunter);
        animal.review = next_tick;
        animal.task.iter_mut().for_each(|task| task.phase = Phase::Carrying);
        None
    }

    fn mate(&mut self, suitor: Place, other: Place, mut random: Stream) -> Status {
        if !self.stage.crowds[other.species].members[other.index].is_visible() {
            return Status::Gone;
        }
        let (she, he) = if self.animal(suitor).is(Flags::FEMALE) { (suitor, other) } else { (other, suitor) };
        let (mut female, mut male) = (*self.animal(she), *self.animal(he));
        if !female.is(Flags::READY) || !male.is(Flags::READY) {
            return Status::NotReady;
        }
        let (species, here) = (&self.stage.species[she.species], female.leg.at(self.stage.clock.tick));
        let status = if !self.dens[she.species].is_free(here) {
            female.flags.set(Flags::READY, false);
            Status::Refused
        } else if random.chance(species.breeding.acceptance * species.factor(&male, Trait::Desirability)) {
            life::conceive(species, &mut female, &mut male, &mut random);
            female.den = self.dens[she.species].found(here);
            Status::Done
        } else {
            male.pauses_until = male.age + species.breeding.refusal_seconds;
            male.flags.set(Flags::READY, false);
            Status::Refused
        };
        (*self.animal_mut(she), *self.animal_mut(he)) = (female, male);
        let suitor_id = self.animal(suitor).id;
        let courts_back = |animal: &Animal| {
            animal.task.is_some_and(|task| {
                task.kind == ecotone_contract::ActionKind::Court && task.target == suitor_id
            })
        };
        self.conclude(other, courts_back(self.animal(other)).then_some(status));
        status
    }
}
