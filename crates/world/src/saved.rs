//! Saving a world, and bringing it back as it was or under other settings.

use std::borrow::Cow;

use ecotone_contract::{ActionKind, AgentId, Message, Vector};
use ecotone_flock::Backend;
use serde::{Deserialize, Serialize};

use crate::{
    Ledger, Scenario, World, WorldError,
    animal::{Animal, Gait},
    crowd::Crowd,
    dice::Purpose,
    fleet::Fleet,
    herd::{Agent, Herd},
    life::{adapt, price_of_litter},
    limits::is_moderate,
    post::Inbox,
    records::Tally,
    sky::SavedSky,
    species::Species,
    terrain::{Terrain, Tile},
    world::LAST_TICK,
};

/// No count in a real run comes near this, so those below it cannot overflow.
const LARGEST_COUNT: u64 = 1 << 60;

/// All of a world that does not follow from its scenario, who decides for whom included. Checkpoints hold it, so a
/// change to it, or to any type in it, needs a new format of recording.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedWorld<'a> {
    tick: u32,
    next_id: u64,
    decisions: u64,
    ledger: Ledger,
    plants: Cow<'a, [u64]>,
    species: Vec<SavedSpecies<'a>>,
    sky: SavedSky,
    /// By ascending id, as is `sent`.
    inboxes: Vec<(AgentId, Cow<'a, Inbox>)>,
    sent: Vec<(AgentId, u32)>,
    fleet: Cow<'a, Fleet>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedSpecies<'a> {
    /// In the order in which they are stored, which breaks ties.
    agents: Cow<'a, [Agent]>,
    dens: Cow<'a, [Vector]>,
    tally: Tally,
}

#[doc(hidden)]
impl World {
    /// Take it after a step, and before anything is submitted or consulted. It fails only if a GPU does.
    pub fn save(&self) -> Result<SavedWorld<'_>, WorldError> {
        let (post, species) = (&self.stage.post, self.herds.iter().zip(&self.dens).zip(&self.tallies));
        let mut inboxes: Vec<_> =
            post.inboxes.iter().map(|(&id, inbox)| (id, Cow::Borrowed(inbox))).collect();
        let mut sent: Vec<_> = post.sent.iter().map(|(&id, &count)| (id, count as u32)).collect();
        inboxes.sort_unstable_by_key(|&(id, _)| id);
        sent.sort_unstable();
        Ok(SavedWorld {
            tick: self.stage.clock.tick,
            next_id: self.next_id,
            decisions: self.decisions,
            ledger: self.ledger,
            plants: self.stage.plants.tiles.patches.as_slice().into(),
            species: species
                .map(|((herd, dens), &tally)| SavedSpecies {
                    agents: herd.agents.as_slice().into(),
                    dens: dens.places.as_slice().into(),
                    tally,
                })
                .collect(),
            sky: self.sky.save()?,
            inboxes,
            sent,
            fleet: Cow::Borrowed(&self.fleet),
        })
    }

    /// The world that was saved, given the scenario that it had then. `saved` may come from any file, and is checked.
    pub fn restore(scenario: &Scenario, backend: Backend, saved: SavedWorld) -> Result<Self, WorldError> {
        let mut world = Self::new(scenario, backend)?;
        world.check(&saved).map_err(|fault| WorldError::Unsound(fault.into()))?;
        world.take_in(saved)?;
        if world.living_energy() != world.ledger.balance() {
            return Err(WorldError::Unsound("its energy does not balance".into()));
        }
        Ok(world)
    }

    /// A copy that goes on under `changes`, each written `KEY=VALUE`. Take it when [`World::save`] may be. They
    /// apply to the living too. What a reserve or a womb no longer has room for is wasted.
    pub fn branch(&self, changes: &[String], backend: Backend) -> Result<Self, WorldError> {
        let (mut world, mut saved) = (Self::new(&self.scenario.branched(changes)?, backend)?, self.save()?);
        let mut boids = saved.sky.boids.iter_mut();
        for ((herd, old), new) in saved.species.iter_mut().zip(&self.stage.species).zip(&world.stage.species)
        {
            for Agent { animal, .. } in herd.agents.to_mut() {
                adapt(animal, old, new, &mut world.stage.dice.stream(animal.id.0, saved.tick, Purpose::Fork));
                if new.is_boid()
                    && let Some(boid) = boids.next()
                {
                    boid.speed_factor = new.vigour(animal);
                    boid.sight_factor = new.keenness(animal);
                }
            }
        }
        world.take_in(saved)?;
        let (living, balance) = (world.living_energy(), world.ledger.balance());
        world.ledger.founded += living.saturating_sub(balance);
        world.ledger.wasted += balance.saturating_sub(living);
        Ok(world)
    }

    fn take_in(&mut self, saved: SavedWorld) -> Result<(), WorldError> {
        let (size, stage) = (self.stage.terrain.size(), &mut self.stage);
        (stage.clock.tick, self.next_id, self.decisions, self.ledger) =
            (saved.tick, saved.next_id, saved.decisions, saved.ledger);
        self.fleet = saved.fleet.into_owned();
        stage.plants.tiles.patches = saved.plants.into_owned();
        stage.plants.count = stage.plants.tiles.len();
        stage.post.inboxes = saved.inboxes.into_iter().map(|(id, inbox)| (id, inbox.into_owned())).collect();
        stage.post.sent = saved.sent.into_iter().map(|(id, count)| (id, count as usize)).collect();
        for (id, SavedSpecies { agents, dens, tally }) in saved.species.into_iter().enumerate() {
            let is_boid = stage.species[id].is_boid();
            let (mut herd, mut crowd) = (Herd::default(), Crowd::new(is_boid));
            herd.agents = agents.into_owned();
            herd.enrol(&mut crowd);
            // What a search finds does not depend on when the region map was drawn.
            if !is_boid {
                crowd.sort(size, saved.tick);
            }
            self.dens[id].survey(&dens, size);
            (self.herds[id], stage.crowds[id], self.tallies[id]) = (herd, crowd, tally);
        }
        self.sky.restore(saved.sky, &stage.species, &self.herds)
    }

    /// Whether `saved` can stand in for this new world without breaking what the step relies on.
    fn check(&self, saved: &SavedWorld) -> Result<(), &'static str> {
        let ensure = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let Ledger { founded, sprouted, gifted, burned, wasted, corpses } = saved.ledger;
        let counts = [founded, sprouted, gifted, burned, wasted, corpses, saved.next_id, saved.decisions];
        ensure(saved.tick <= LAST_TICK && are_counts(counts), "a count is out of range")?;
        ensure(founded + sprouted + gifted >= burned + wasted + corpses, "its energy does not balance")?;
        ensure(saved.plants.len() == self.stage.plants.tiles.patches.len(), "it is of another map")?;
        ensure(saved.species.len() == self.herds.len(), "it has other species than the scenario")?;
        let fits = |(_, inbox): &(_, Cow<Inbox>)| {
            inbox.mail.len().max(inbox.undelivered.len()) <= Message::MOST_WAITING
        };
        ensure(saved.inboxes.iter().all(fits), "an inbox is too full")?;
        ensure(self.admits(&saved.fleet), "an avatar is in an impossible state")?;

        let (terrain, mut ids) = (&*self.stage.terrain, Vec::new());
        for ((saved_species, species), founders) in
            saved.species.iter().zip(&self.stage.species).zip(&self.herds)
        {
            let SavedSpecies { agents, dens, tally } = saved_species;
            let living = agents.iter().filter(|agent| agent.animal.alive).count() as u64;
            ensure(
                tally.living == living && are_counts(tally.dead) && are_counts([tally.born]),
                "a tally is wrong",
            )?;
            ensure(dens.iter().all(|&den| is_moderate(den)), "a den is off the map")?;
            let id = |agent: &Agent| agent.animal.id;
            let are_founders = || agents.iter().map(id).eq(founders.agents.iter().map(id));
            ensure(!species.is_boid() || are_founders(), "it has other boids than the scenario")?;
            let is_sound = |Agent { animal, attention, spending }: &Agent| {
                attention.is_sound()
                    && are_counts([spending.burned, spending.given_to_young])
                    && is_possible(animal, species, terrain, saved.tick)
            };
            ensure(agents.iter().all(is_sound), "an animal is in an impossible state")?;
            ids.extend(agents.iter().map(id));
        }
        ids.sort_unstable();
        ids.push(AgentId(saved.next_id));
        ensure(ids.is_sorted_by(|one, next| one < next), "two animals have one id")
    }
}

fn are_counts<const N: usize>(counts: [u64; N]) -> bool {
    counts.iter().all(|&count| count < LARGEST_COUNT)
}

fn is_possible(animal: &Animal, species: &Species, terrain: &Terrain, tick: u32) -> bool {
    let is_on_map = |tile: Tile| terrain.classes.get(tile).is_some();
    let [width, depth] = terrain.size().map(|tiles| tiles as f32);
    // A leg is reckoned back from its end, so rounding can put its start just over the edge.
    let is_over_map = |point: Vector| {
        is_moderate(point)
            && (-1.0..=width + 1.0).contains(&point.x)
            && (-1.0..=depth + 1.0).contains(&point.z)
    };
    let course = if let Gait::Flocking { course } = animal.gait { course } else { None };
    let Animal {
        leg, heading, thirst, urge, strain, fatigue, age, matures_at, dies_at, pauses_until, ..
    } = *animal;
    let is_here = species.is_boid() || !animal.alive || (is_over_map(leg.end) && is_over_map(leg.at(tick)));
    is_here
        && leg.end.is_finite()
        && leg.velocity.is_finite()
        && heading.iter().all(|part| part.abs() <= 2.0)
        && [thirst, urge, strain, fatigue, age, matures_at, dies_at, pauses_until]
            .iter()
            .all(|one| one.is_finite())
        && [animal.last_drink, animal.den, course].into_iter().flatten().all(is_on_map)
        && animal.task.is_none_or(|task| task.kind != ActionKind::Walk || task.point.length() <= 2.0)
        && animal.reserve <= species.capacity
        && animal.pregnancy.is_none_or(|one| one.womb <= price_of_litter(species, one.litter))
        && animal.task.is_none_or(|task| task.point.is_finite() && task.corners.is_sound(is_on_map))
}
