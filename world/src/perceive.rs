//! What one animal senses.

use ecotone_contract::{Action, Flags, Percept, Sighting, SpeciesId, Vector};

use crate::{
    animal::Animal, crowd::Presence, herd::Agent, scenario::fauna::WIDEST_ATTENTION, species::Species,
    terrain::Tile, world::Stage,
};

/// The nearest few of whatever is offered, nearest first. Of two equally near, the first offered wins.
struct Nearest<T> {
    /// Squared distances and things.
    kept: [(f32, T); WIDEST_ATTENTION],
    count: usize,
    room: usize,
    /// Anything this far or further is of no interest.
    limit: f32,
}

impl<T: Copy + Default> Nearest<T> {
    #[inline]
    fn new(room: u32) -> Self {
        Self { kept: Default::default(), count: 0, room: room as usize, limit: f32::INFINITY }
    }

    /// The caller has checked `distance_squared` against `limit`.
    #[inline]
    fn keep(&mut self, distance_squared: f32, thing: T) {
        self.count = (self.count + 1).min(self.room);
        let mut place = self.count - 1;
        while place > 0 && self.kept[place - 1].0 > distance_squared {
            self.kept[place] = self.kept[place - 1];
            place -= 1;
        }
        self.kept[place] = (distance_squared, thing);
        if self.count == self.room {
            self.limit = self.kept[self.count - 1].0;
        }
    }

    #[inline]
    fn found(&self) -> &[(f32, T)] {
        &self.kept[..self.count]
    }
}

/// One animal, looking round.
struct Onlooker<'a> {
    stage: &'a Stage,
    species: &'a Species,
    animal: &'a Animal,
    here: Vector,
    vision: f32,
}

/// Overwrites `percept`, whose lists are reused.
pub(crate) fn perceive(
    stage: &Stage,
    species: &Species,
    Agent { animal, attention }: &Agent,
    percept: &mut Percept,
) {
    let here = animal.leg.at(stage.clock.tick);
    let onlooker = Onlooker { stage, species, animal, here, vision: species.vision(animal) };
    percept.tick = stage.clock.tick.into();
    percept.agent = animal.id;
    percept.species = species.id as SpeciesId;
    percept.outcomes.clear();
    percept.outcomes.extend_from_slice(attention.outcomes());

    let body = &mut percept.body;
    (body.position, body.heading, body.flags, body.age_seconds) =
        (here, animal.facing(), animal.flags, animal.age);
    species.write_needs(animal, &mut body.needs);
    body.traits.clear();
    body.traits.extend_from_slice(&animal.genome.traits());
    body.action = animal.task.map(|task| {
        let mut action = Action::at(task.kind, task.point);
        (action.id, action.target) = (attention.action_id, task.target);
        action
    });
    body.last_drink = animal.last_drink.map(|tile| onlooker.middle_of(tile));

    onlooker.animals(&mut percept.animals);
    onlooker.plants(&mut percept.plants);
    percept.water = onlooker.water();
    percept.burrow = onlooker.burrow();
}

impl Onlooker<'_> {
    #[inline]
    fn middle_of(&self, tile: Tile) -> Vector {
        Vector { y: self.stage.terrain.level(tile), ..tile.centre() }
    }

    #[inline]
    fn can_get_to(&self, tile: Tile) -> bool {
        self.species.flies() || self.stage.terrain.zones.may_join(Tile::under(self.here), tile)
    }

    fn animals(&self, seen: &mut Vec<Sighting>) {
        let Self { species, animal, vision, .. } = *self;
        let attention = species.senses.attention;
        seen.clear();
        self.sight(species.id, vision, attention, seen, |other| other.id != animal.id, |_| ());
        if animal.is(Flags::FEMALE | Flags::READY) {
            let suitor = |other: &Presence| {
                other.flags.has(Flags::READY)
                    && !other.flags.has(Flags::FEMALE)
                    && !other.flags.has(Flags::AIRBORNE)
            };
            self.sight(species.id, species.senses.scent.max(vision), 1, seen, suitor, |_| ());
        }
        for link in &species.hunters {
            let threat = link.odds_on(animal.flags) > 0.0;
            self.sight(link.species, vision, attention, seen, |_| true, |sighting| sighting.threat = threat);
        }
        if animal.strain == 0.0 {
            for link in &species.quarry {
                let (reach, catchable) =
                    (species.detection(animal), |other: &Presence| link.reaches(other.flags));
                self.sight(link.species, reach, attention, seen, catchable, |sighting| {
                    sighting.catchable = true
                });
            }
        }
    }

    /// Merges the nearest `most` wanted animals of one species into `seen`, and lets `mark` add to each.
    #[inline]
    fn sight(
        &self,
        species: usize,
        reach: f32,
        most: u32,
        seen: &mut Vec<Sighting>,
        wanted: impl Fn(&Presence) -> bool,
        mark: impl Fn(&mut Sighting),
    ) {
        let (crowd, tick) = (&self.stage.crowds[species], self.stage.clock.tick);
        let mut nearest = Nearest::new(most);
        crowd.each_within(self.here, reach, tick, |index, other, distance_squared| {
            if distance_squared < nearest.limit && other.visible && wanted(other) {
                nearest.keep(distance_squared, index as u32);
            }
        });
        for &(distance_squared, index) in nearest.found() {
            let other = &crowd.members[index as usize];
            if let Some(known) = seen.iter_mut().find(|known| known.id == other.id) {
                mark(known);
                continue;
            }
            let mut sighting = Sighting::default();
            (sighting.id, sighting.species, sighting.flags) = (other.id, species as SpeciesId, other.flags);
            (sighting.position, sighting.distance) = (other.leg.at(tick), distance_squared.sqrt());
            mark(&mut sighting);
            seen.push(sighting);
            let mut place = seen.len() - 1;
            while place > 0 && seen[place - 1].distance > sighting.distance {
                seen.swap(place - 1, place);
                place -= 1;
            }
        }
    }

    fn plants(&self, seen: &mut Vec<Vector>) {
        seen.clear();
        let Some(pasture) = &self.species.pasture else { return };
        let mut nearest = Nearest::new(self.species.senses.attention);
        self.stage.plants.tiles.search(pasture, self.here, self.vision, |tile, distance_squared| {
            if distance_squared < nearest.limit && self.can_get_to(tile) {
                nearest.keep(distance_squared, tile);
            }
            nearest.limit
        });
        seen.extend(nearest.found().iter().map(|&(_, tile)| self.middle_of(tile)));
    }

    fn water(&self) -> Option<Vector> {
        let spot = self.stage.terrain.water.from(Tile::under(self.here))?;
        (spot.centre().ground_distance(self.here) <= self.vision).then(|| self.middle_of(spot))
    }

    fn burrow(&self) -> Option<Vector> {
        if !self.species.uses_burrows {
            return None;
        }
        let nearest =
            self.stage.terrain.burrows.nearest(self.here, self.vision, |tile| self.can_get_to(tile));
        nearest.map(|tile| self.middle_of(tile))
    }
}
