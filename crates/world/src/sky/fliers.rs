//! Lends the animals that are in the air to the flock's step.

use ecotone_contract::{ActionKind, Flags, Ground, Vector};
use ecotone_flock::{Backend, Boid, Flock, FlockError};

use super::{Shared, airspace};
use crate::{
    animal::{Animal, Gait},
    clock::Clock,
    herd::{Herd, each_run, publish},
    leg::Leg,
    scenario::Settings,
    species::Species,
    terrain::Terrain,
    world::Stage,
};

const LOWEST_FLIGHT: f32 = 0.3;
/// Above any sky, and within what the flock takes as a goal.
const HIGHEST_COURSE: f32 = 1e5;

pub(crate) struct Fliers {
    pub(super) flock: Shared,
    /// In one step of the flock.
    ticks: u32,
    /// As of the last step of the flock.
    pub(super) boids: Vec<Boid>,
    /// One for each run of each herd.
    loans: Vec<Loan>,
}

/// The animals of one run that are among the boids.
struct Loan {
    first_boid: usize,
    offsets: Vec<u16>,
}

impl Fliers {
    pub(super) fn new(scenario: &Settings, terrain: &Terrain, backend: Backend) -> Result<Self, FlockError> {
        let mut settings = airspace::of_animals(scenario, terrain, backend);
        let ticks = Clock { tick: 0, seconds: settings.step_seconds }.ticks_in(scenario.sky.step_seconds);
        settings.step_seconds *= ticks as f32;
        Ok(Self { flock: Shared(Flock::new(settings)?.into()), ticks, boids: Vec::new(), loans: Vec::new() })
    }

    /// If a step of the flock is due, gives those that are flocking their next legs. The others in the air are only
    /// seen by them.
    pub fn step(&mut self, stage: &mut Stage, herds: &mut [Herd]) -> Result<(), FlockError> {
        if !stage.clock.tick.is_multiple_of(self.ticks) {
            return Ok(());
        }
        let step = (stage.clock.tick / self.ticks).into();
        self.gather(stage, herds, step);
        let mut flock = self.flock.lock();
        flock.load(&self.boids)?;
        if self.boids.is_empty() {
            return Ok(());
        }
        flock.step(step)?;
        flock.read(&mut self.boids)?;
        self.scatter(stage, herds);
        publish(herds, &mut stage.crowds);
        Ok(())
    }

    fn gather(&mut self, stage: &Stage, herds: &mut [Herd], step: u64) {
        let flock = self.flock.lock();
        let air = flock.settings();
        let runs = each_run(herds, |run| {
            let species = &stage.species[run.species];
            if !species.flies() {
                return Default::default();
            }
            let members = &stage.crowds[run.species].members[run.first..][..run.agents.len()];
            let aloft = (0..).zip(members).filter(|(_, member)| member.flags.has(Flags::AIRBORNE));
            let offsets: Vec<u16> = aloft.map(|(offset, _)| offset).collect();
            let boid = |(turn, &offset)| {
                run.look_ahead(&offsets, turn);
                let boid = as_boid(stage, species, &run.agents[usize::from(offset)].animal);
                // A leg is over the ground, and a boid's velocity is through the air.
                let velocity = Vector::from(boid.velocity) - air.wind_at(boid.position, step).into();
                Boid { velocity: velocity.into(), ..boid }
            };
            let boids: Vec<_> = offsets.iter().enumerate().map(boid).collect();
            (offsets, boids)
        });
        self.boids.clear();
        self.loans.clear();
        for (offsets, boids) in runs {
            self.loans.push(Loan { first_boid: self.boids.len(), offsets });
            self.boids.extend_from_slice(&boids);
        }
    }

    fn scatter(&self, stage: &Stage, herds: &mut [Herd]) {
        let (tick, lowest) = (stage.clock.tick, stage.terrain.water_level() + LOWEST_FLIGHT);
        each_run(herds, |mut run| {
            let Loan { first_boid, offsets } = &self.loans[run.number];
            for (turn, (&offset, boid)) in offsets.iter().zip(&self.boids[*first_boid..]).enumerate() {
                run.look_ahead(offsets, turn);
                let animal = &mut run.agents[usize::from(offset)].animal;
                if let Gait::Flocking { .. } = animal.gait {
                    let mut end = stage.terrain.confine(boid.position.into());
                    end.y = end.y.max(lowest);
                    animal.set_out(Leg::between(animal.leg.at(tick), end, tick, self.ticks as f32));
                    run.changed(offset.into());
                }
            }
        });
    }
}

#[inline]
fn as_boid(stage: &Stage, species: &Species, animal: &Animal) -> Boid {
    let height = ((species.flock.min_height + species.flock.max_height) / 2.0).min(HIGHEST_COURSE);
    let course = if let Gait::Flocking { course } = animal.gait { course } else { None };
    Boid {
        id: animal.id.0,
        kind: species.id as u8,
        position: animal.leg.at(stage.clock.tick).into(),
        velocity: (animal.leg.velocity * (1.0 / stage.clock.seconds)).into(),
        goal: course.map(|tile| Vector { y: stage.terrain.level(tile) + height, ..tile.centre() }.into()),
        steering: animal
            .task
            .as_ref()
            .filter(|task| task.kind == ActionKind::Steer)
            .map(|task| task.point.into()),
        speed_factor: species.vigour(animal),
        sight_factor: species.keenness(animal),
        ..Boid::default()
    }
}
