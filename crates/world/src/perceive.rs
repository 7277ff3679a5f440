//! What one animal senses.

use ecotone_contract::{Action, Flags, Percept, Senses, Sighting, SpeciesId, Vector};

use crate::{
    animal::Animal,
    conduct::origin_of,
    crowd::{Found, Presence, widening_from},
    herd::Agent,
    species::{Link, Species},
    terrain::{Landmark, Tile},
    world::Stage,
};

/// One animal, looking round.
#[derive(Clone, Copy)]
struct Onlooker<'a> {
    stage: &'a Stage,
    species: &'a Species,
    animal: &'a Animal,
    tick: u32,
    here: Vector,
    vision: f32,
}

/// Shows `read` an agent's percept.
#[inline(always)]
pub(crate) fn perceive<T>(
    stage: &Stage,
    species: &Species,
    agent: &Agent,
    read: impl FnOnce(&Percept) -> T,
) -> T {
    let (Agent { animal, attention, .. }, tick) = (agent, stage.clock.tick);
    let onlooker =
        Onlooker { stage, species, animal, tick, here: animal.leg.at(tick), vision: species.vision(animal) };
    stage.terrain.landmarks.foresee(Tile::under(onlooker.here));
    let ((needs, need_count), traits) = (species.needs(animal), animal.genome.traits());
    let (mut percept, origin) = (Percept::default(), stage.terrain.origin);
    (percept.tick, percept.agent, percept.species) = (tick.into(), animal.id, species.id as SpeciesId);
    (percept.senses, percept.outcomes) = (&onlooker, attention.outcomes());
    if attention.has_mail
        && let Some(inbox) = stage.post.inboxes.get(&animal.id)
    {
        (percept.mail, percept.undelivered) = (&inbox.mail, &inbox.undelivered);
    }
    let body = &mut percept.body;
    (body.position, body.heading, body.flags, body.age_seconds) =
        (onlooker.here + origin, animal.facing(), animal.flags, animal.age);
    (body.needs, body.traits) = (&needs[..need_count], &traits[..species.trait_count()]);
    body.velocity = animal.leg.velocity_at(stage.clock, animal.flags);
    body.action = animal.task.map(|task| {
        let mut action = Action::at(task.kind, task.point + origin_of(task.kind, origin));
        (action.id, action.target) = (attention.action_id, task.target);
        action
    });
    body.last_drink = animal.last_drink.map(|tile| onlooker.place(tile));
    read(&percept)
}

impl Onlooker<'_> {
    /// The middle of a tile, in the world's frame.
    #[inline]
    fn place(&self, tile: Tile) -> Vector {
        tile.centre() + self.stage.terrain.origin
    }

    /// The nearest few of a species.
    fn few(
        &self,
        species: usize,
        reach: f32,
        wanted: impl Fn(&Presence) -> bool,
    ) -> impl Iterator<Item = (usize, Found)> {
        let most = self.species.senses.attention as usize;
        let found = self.stage.crowds[species].nearest_few(self.here, reach, self.tick, most, wanted);
        found.into_iter().map(move |found| (species, found))
    }

    /// The nearest of those that `search` finds along each link. Of two equally near, the earlier species wins.
    #[inline(always)]
    fn nearest_along(&self, links: &[Link], search: impl Fn(&Link) -> Option<Found>) -> Option<Sighting> {
        let mut best: Option<(usize, Found)> = None;
        for link in links {
            if let Some(found) =
                search(link).filter(|found| best.is_none_or(|(_, best)| found.distance < best.distance))
            {
                best = Some((link.species, found));
            }
        }
        best.map(|(species, found)| self.sighting(species, found))
    }

    fn sighting(&self, species: usize, Found { distance, index }: Found) -> Sighting {
        let (other, own) = (&self.stage.crowds[species].members[index], self.species);
        let link = |links: &'_ [Link], test: &dyn Fn(&Link) -> bool| {
            links.iter().any(|link| link.species == species && test(link))
        };
        let mut sighting = Sighting::default();
        (sighting.id, sighting.species, sighting.flags) = (other.id, species as SpeciesId, other.flags);
        (sighting.position, sighting.distance) =
            (other.leg.at(self.tick) + self.stage.terrain.origin, distance);
        sighting.velocity = other.leg.velocity_at(self.stage.clock, other.flags);
        sighting.threat =
            distance <= self.vision && link(&own.hunters, &|link| link.threatens(self.animal.flags));
        sighting.catchable =
            link(self.quarry(), &|link| link.reaches(other.flags) && distance <= own.detection(self.animal));
        sighting
    }

    /// A winded hunter has none.
    #[inline]
    fn quarry(&self) -> &[Link] {
        if self.animal.strain == 0.0 { &self.species.quarry } else { &[] }
    }

    fn scented(&self) -> Option<Found> {
        if !self.animal.is(Flags::FEMALE | Flags::READY) {
            return None;
        }
        let reach = self.species.senses.scent.max(self.vision);
        self.stage.crowds[self.species.id]
            .nearest_suitor(self.here, reach, self.tick, |other| !other.flags.has(Flags::AIRBORNE))
    }

    /// On an islet, a walker cannot get to all that it sees.
    #[inline]
    fn is_cut_off(&self) -> bool {
        !self.species.flies() && !self.stage.terrain.zones.mainland.contains(Tile::under(self.here))
    }

    #[inline]
    fn landmark(&self, kind: Landmark) -> Option<Vector> {
        let spot = self.stage.terrain.landmarks.nearest(kind, Tile::under(self.here))?;
        (spot.centre().ground_distance(self.here) <= self.vision).then(|| self.place(spot))
    }
}

impl Senses for Onlooker<'_> {
    fn animals(&self) -> Vec<Sighting> {
        let Self { species, animal, vision, .. } = *self;
        let mate = self.scented().map(|found| (species.id, found));
        let mut all: Vec<_> =
            self.few(species.id, vision, |other| other.id != animal.id).chain(mate).collect();
        for link in &species.hunters {
            all.extend(self.few(link.species, vision, |_| true));
        }
        for link in self.quarry() {
            all.extend(self.few(link.species, species.detection(animal), |other| link.reaches(other.flags)));
        }
        all.sort_unstable_by_key(|&(species, found)| (found.distance.to_bits(), species, found.index));
        all.dedup();
        let describe = |(species, found)| {
            let mut sighting = self.sighting(species, found);
            sighting.mate = mate == Some((species, found));
            sighting
        };
        all.into_iter().map(describe).collect()
    }

    fn plants(&self) -> Vec<Vector> {
        let (Self { species, stage, here, vision, .. }, cut_off) = (*self, self.is_cut_off());
        let Some(pasture) = (if cut_off { &species.pasture } else { &species.mainland_pasture }) else {
            return Vec::new();
        };
        let reachable = |tile| !cut_off || stage.terrain.zones.may_join(Tile::under(here), tile);
        let tiles = stage.plants.tiles.nearest_few(
            pasture,
            here,
            vision,
            species.senses.attention as usize,
            reachable,
        );
        tiles.into_iter().map(|tile| self.place(tile)).collect()
    }

    fn water(&self) -> Option<Vector> {
        (!self.species.is_boid()).then(|| self.landmark(Landmark::Water))?
    }

    fn burrow(&self) -> Option<Vector> {
        self.species.uses_burrows.then(|| self.landmark(Landmark::Burrow))?
    }

    fn nearest_plant(&self) -> Option<Vector> {
        let pasture = self.species.mainland_pasture.as_ref()?;
        if self.is_cut_off() {
            return self.plants().first().copied();
        }
        self.stage.plants.tiles.nearest(pasture, self.here, self.vision).map(|tile| self.place(tile))
    }

    fn nearest_threat(&self, within: f32) -> Option<Sighting> {
        // Written this way round, a `within` that is not a number finds nothing.
        let reach = (within >= 0.0).then(|| within.min(self.vision))?;
        self.nearest_along(&self.species.hunters, |link| {
            link.threatens(self.animal.flags)
                .then(|| self.stage.crowds[link.species].nearest_rare(self.here, reach, self.tick))?
        })
    }

    fn nearest_prey(&self) -> Option<Sighting> {
        let (crowds, detection) = (&self.stage.crowds, self.species.detection(self.animal));
        // Prey of one species that is close by saves a search through a dense crowd of another that it cannot catch.
        let is_dense = self.quarry().iter().any(|link| crowds[link.species].is_dense());
        widening_from(if is_dense { 1.0 } else { detection }, detection).find_map(|reach| {
            self.nearest_along(self.quarry(), |link| {
                crowds[link.species].nearest(self.here, reach, self.tick, |other| link.reaches(other.flags))
            })
        })
    }

    fn mate(&self) -> Option<Sighting> {
        let mut sighting = self.sighting(self.species.id, self.scented()?);
        sighting.mate = true;
        Some(sighting)
    }
}
