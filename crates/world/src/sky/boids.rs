//! Boids: birds with no life but the flock's rule. They stay in the flock, on a GPU if it has one, and only what
//! somebody asks for is read back.
//!
//! Each also has an agent, which holds its action and its controller. The agent's motion is a copy, refreshed only
//! for percepts, so nothing else may read it. Boids' herds are never compacted, which keeps them in the order of
//! their ids.

use std::f32::consts::TAU;

use ecotone_contract::{ActionKind, AgentId, Flags, Stream, Vector};
use ecotone_flock::{Backend, Boid, Flock, FlockError, Rule, Settings as FlockSettings};

use super::{Shared, airspace};
use crate::{
    Cause, Control, World,
    animal::Animal,
    conduct::Place,
    dice::{Dice, Purpose},
    genes::Genome,
    herd::{Agent, Herd},
    leg::Leg,
    scenario::{Fault, Settings},
    species::Species,
    terrain::{Terrain, Tile},
    torus::wrapped,
};

pub(crate) struct Boids {
    pub(super) flock: Shared,
    /// How far each heeds its flock, under a rule that has one radius for all.
    pub(super) radius: Option<f32>,
    /// The tick whose motion the agents hold.
    copied_at: Option<u32>,
}

/// The agents of one species of boids, numbered from `first_id`, each over the place where it starts.
pub(crate) fn found_boids(
    species: &Species,
    terrain: &Terrain,
    dice: Dice,
    first_id: u64,
) -> Result<Vec<Agent>, Fault> {
    let [width, depth] = terrain.size().map(|tiles| tiles as f32);
    let is_off = |Vector { x, z, .. }| x.min(z) < 0.0 || x > width || z > depth;
    if let Some([x, z]) = species.founders.at.iter().find(|&&at| is_off(terrain.local(at))) {
        let key = format!("species.{}.founders.at", species.name);
        return Err(Fault::new(key, format!("has [{x}, {z}], which is off the map")));
    }
    let founder = |number: u32| {
        let mut random = dice.stream(number.into(), species.id as u32, Purpose::Founder);
        let [x, z] = [width, depth].map(|side| random.between(0.0, side));
        let place =
            species.founders.at.get(number as usize).map_or(Vector::new(x, 0.0, z), |&at| terrain.local(at));
        let genome = Genome::of_child(Genome::AVERAGE, Genome::AVERAGE, &species.genes, &mut random);
        let (north, east) = libm::sincosf(random.between(0.0, TAU));
        let (id, heading) = (AgentId(first_id + u64::from(number)), Vector::new(east, 0.0, north));
        let mut animal = Animal::new(id, number.is_multiple_of(2), genome, place, heading);
        animal.flags.set(Flags::JUVENILE, false);
        Agent::new(animal, Control::default())
    };
    Ok((0..species.count).map(founder).collect())
}

impl Boids {
    pub(super) fn new(
        scenario: &Settings,
        species: &[Species],
        terrain: &Terrain,
        herds: &[Herd],
        backend: Backend,
    ) -> Result<Self, FlockError> {
        let (mut flock, dice) =
            (Flock::new(airspace::of_boids(scenario, terrain, backend))?, Dice::new(scenario.seed));
        let launched = members(species, herds).map(|(place, Agent { animal, .. })| {
            let random = dice.stream(place.index as u64, place.species as u32, Purpose::Launch);
            launch(&species[place.species], place.index, animal, flock.settings(), terrain, random)
        });
        let boids: Vec<_> = launched.collect();
        flock.load(&boids)?;
        Ok(Self { radius: flock.settings().common_radius(), flock: Shared(flock.into()), copied_at: None })
    }

    pub fn state_hash(&self) -> Result<u64, FlockError> {
        self.flock.lock().state_hash()
    }

    pub fn get(&self, id: AgentId) -> Result<Boid, FlockError> {
        Ok(self.flock.lock().get(&[id.0])?[0])
    }

    /// In the order of [`members`].
    pub fn read(&self) -> Result<Vec<Boid>, FlockError> {
        let mut boids = Vec::new();
        self.flock.lock().read(&mut boids)?;
        Ok(boids)
    }
}

/// The agents of all boids, the dead included, by ascending id.
pub(super) fn members<'a>(
    species: &'a [Species],
    herds: &'a [Herd],
) -> impl Iterator<Item = (Place, &'a Agent)> {
    species.iter().filter(|one| one.is_boid()).flat_map(|one| {
        herds[one.id]
            .agents
            .iter()
            .enumerate()
            .map(|(index, agent)| (Place { species: one.id, index }, agent))
    })
}

/// A boid at the start: at cruising speed, and within its band of heights if the sky has a ground.
fn launch(
    species: &Species,
    index: usize,
    animal: &Animal,
    sky: &FlockSettings,
    terrain: &Terrain,
    mut random: Stream,
) -> Boid {
    let (kind, settings) = (&species.flock, species.boid.clone().unwrap_or_default());
    let (mut position, mut direction) = (animal.leg.end, animal.facing());
    if sky.ground.is_some() {
        position.y = terrain.canopy(Tile::under(position)) + random.between(kind.min_height, kind.max_height);
    } else if sky.space.dims == 3 {
        let rise = random.between(-1.0, 1.0);
        position.y = random.between(sky.space.min[1], sky.space.max[1]);
        direction = Vector { y: rise, ..direction * (1.0 - rise * rise).sqrt() };
    }
    let speed = match sky.rule {
        Rule::Vicsek(vicsek) => vicsek.speed,
        _ => (kind.min_speed + kind.max_speed) / 2.0 * species.vigour(animal),
    };
    Boid {
        id: animal.id.0,
        kind: species.id as u8,
        position: position.into(),
        velocity: (direction * speed).into(),
        goal: own_goal(species, index),
        speed_factor: species.vigour(animal),
        sight_factor: species.keenness(animal),
        influence: if index < settings.leaders as usize { settings.leader_influence } else { 1.0 },
        fatigue: if kind.fatigue_rate > 0.0 {
            random.between(settings.fatigue[0], settings.fatigue[1])
        } else {
            0.0
        },
        ..Boid::default()
    }
}

/// The species' goal, if this boid knows it. Where there are leaders, only they do.
fn own_goal(species: &Species, index: usize) -> Option<[f32; 3]> {
    species.boid.as_ref().filter(|boid| boid.leaders == 0 || index < boid.leaders as usize)?.goal
}

impl World {
    /// Hands the flock the actions that boids have begun, which must not have been published yet, and steps it.
    pub(crate) fn step_boids(&mut self) -> Result<(), FlockError> {
        let Some(boids) = &self.sky.boids else { return Ok(()) };
        let mut flock = boids.flock.lock();
        for species in self.stage.species.iter().filter(|species| species.is_boid()) {
            let herd = &self.herds[species.id];
            let changed: Vec<_> = herd.unpublished().collect();
            if changed.is_empty() {
                continue;
            }
            let ids: Vec<_> = changed.iter().map(|&index| herd.agents[index].animal.id.0).collect();
            let mut steered = flock.get(&ids)?;
            for (boid, index) in steered.iter_mut().zip(changed) {
                let task = herd.agents[index].animal.task;
                let point = |kind| task.filter(|task| task.kind == kind).map(|task| task.point.into());
                boid.goal = point(ActionKind::Fly).or(own_goal(species, index));
                boid.steering = point(ActionKind::Steer);
            }
            flock.update(&steered)?;
        }
        flock.step(self.stage.clock.tick.into())
    }

    pub(crate) fn bury_boids(&mut self) -> Result<(), FlockError> {
        let Some(boids) = &self.sky.boids else { return Ok(()) };
        let deaths = boids.flock.lock().take_deaths()?;
        for death in deaths {
            let Some(place) = self.place_of_boid(death.boid.id) else { continue };
            let age = self.stage.clock.elapsed();
            let animal = self.animal_mut(place);
            (animal.leg, animal.age) = (Leg::standing(death.boid.position.into()), age);
            let killer = death.predator.and_then(|id| self.place_of_boid(id));
            self.bury(place, if killer.is_some() { Cause::Eaten } else { Cause::Exhaustion }, killer);
        }
        Ok(())
    }

    fn place_of_boid(&self, id: u64) -> Option<Place> {
        self.stage.species.iter().filter(|species| species.is_boid()).find_map(|species| {
            let agents = &self.herds[species.id].agents;
            let index = id.checked_sub(agents.first()?.animal.id.0)? as usize;
            (index < agents.len()).then_some(Place { species: species.id, index })
        })
    }

    /// If any boid is due for a percept, copies the motion of all into their agents and crowds.
    pub(crate) fn fetch_boids_for_percepts(&mut self) -> Result<(), FlockError> {
        let (clock, stage) = (self.stage.clock, &mut self.stage);
        let Some(boids) = self.sky.boids.as_mut().filter(|boids| boids.copied_at != Some(clock.tick)) else {
            return Ok(());
        };
        let flocking = || stage.species.iter().filter(|species| species.is_boid());
        if !flocking().any(|species| self.herds[species.id].has_due(clock.tick)) {
            return Ok(());
        }
        let (mut all, flock) = (boids.read()?.into_iter(), boids.flock.lock());
        let is_carried = flock.settings().rule == Rule::Reynolds;
        for species in flocking() {
            let crowd = &mut stage.crowds[species.id];
            for (index, (Agent { animal, .. }, boid)) in
                self.herds[species.id].agents.iter_mut().zip(&mut all).enumerate()
            {
                let mut velocity = Vector::from(boid.velocity);
                if is_carried && boid.activity.is_airborne() {
                    velocity = velocity + flock.settings().wind_at(boid.position, clock.tick.into()).into();
                }
                let heading = velocity.flat().direction().unwrap_or(Vector::new(1.0, 0.0, 0.0));
                let mut end = boid.position.into();
                if flock.settings().space.wraps {
                    end = wrapped(end, &stage.terrain);
                }
                animal.leg = Leg { end, velocity: velocity * clock.seconds, arrives: 0 };
                (animal.heading, animal.fatigue, animal.age) =
                    ([heading.x, heading.z], boid.fatigue, clock.elapsed());
                animal.flags.set(Flags::AIRBORNE, boid.activity.is_airborne());
                crowd.update(index, animal);
            }
            crowd.sort(stage.terrain.size(), clock.tick);
        }
        drop(flock);
        boids.copied_at = Some(clock.tick);
        Ok(())
    }

    /// Shows `visit` each living boid's species, agent and state.
    #[inline]
    pub(crate) fn each_boid(&self, mut visit: impl FnMut(usize, &Agent, &Boid)) -> Result<(), FlockError> {
        let boids = self.sky.boids.as_ref().map(Boids::read).transpose()?.unwrap_or_default();
        let all = members(&self.stage.species, &self.herds).zip(&boids);
        all.filter(|(_, boid)| boid.activity.is_alive())
            .for_each(|((at, agent), boid)| visit(at.species, agent, boid));
        Ok(())
    }

    /// How far it heeds its flock.
    #[inline]
    pub(crate) fn reach_of_boid(&self, species: &Species, boid: &Boid) -> f32 {
        let common = self.sky.boids.as_ref().and_then(|boids| boids.radius);
        common.unwrap_or(species.flock.perception * boid.sight_factor)
    }
}
