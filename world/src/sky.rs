//! Lends the animals that are in the air to the flock's step.

use ecotone_contract::{Flags, Vector};
use ecotone_flock::{Backend, Boid, Flock, FlockError, Ground, Settings, Space};

use crate::{
    Scenario,
    animal::{Animal, Gait},
    clock::Clock,
    herd::{Herd, each_run, publish},
    leg::Leg,
    species::Species,
    terrain::Terrain,
    world::Stage,
};

/// The side, in tiles, of the blocks whose highest point birds steer over.
const GROUND_CELL: usize = 4;
const LOWEST_FLIGHT: f32 = 0.3;

pub(crate) struct Sky {
    flock: Flock,
    /// In one step of the flock.
    ticks: u32,
    boids: Vec<Boid>,
    /// One for each run of each herd.
    loans: Vec<Loan>,
}

/// The animals of one run that are among the boids.
struct Loan {
    first_boid: usize,
    offsets: Vec<u16>,
}

impl Sky {
    pub fn new(
        scenario: &Scenario,
        species: &[Species],
        terrain: &Terrain,
        backend: Backend,
    ) -> Result<Self, FlockError> {
        let (width, depth) = (terrain.width().div_ceil(GROUND_CELL), terrain.depth().div_ceil(GROUND_CELL));
        let mut heights = vec![0.0_f32; width * depth];
        for tile in terrain.classes.tiles() {
            let block = &mut heights[tile.z as usize / GROUND_CELL * width + tile.x as usize / GROUND_CELL];
            *block = block.max(terrain.canopy(tile));
        }
        let top = heights.iter().copied().fold(0.0, f32::max) + scenario.settings.sky.height;
        let clock = Clock { tick: 0, seconds: scenario.settings.tick as f32 };
        let ticks = clock.ticks_in(scenario.settings.sky.step_seconds);
        let flock = Flock::new(Settings {
            space: Space::sky([0.0; 3], [terrain.width() as f32, top, terrain.depth() as f32]),
            kinds: species.iter().map(|species| species.flock).collect(),
            ground: Some(Ground { origin: [0.0; 2], width, depth, heights, cell: GROUND_CELL as f32 }),
            seed: scenario.settings.seed,
            step_seconds: ticks as f32 * clock.seconds,
            backend,
            expected_count: species
                .iter()
                .filter(|species| species.flies())
                .map(|species| species.count as usize)
                .sum(),
            ..Settings::default()
        })?;
        Ok(Self { flock, ticks, boids: Vec::new(), loans: Vec::new() })
    }

    pub fn adapter(&self) -> &str {
        self.flock.adapter()
    }

    /// If a step of the flock is due, gives those that are flocking their next legs. The others in the air are only
    /// seen by them.
    pub fn step(&mut self, stage: &mut Stage, herds: &mut [Herd]) -> Result<(), FlockError> {
        if !stage.clock.tick.is_multiple_of(self.ticks) {
            return Ok(());
        }
        self.gather(stage, herds);
        self.flock.load(&self.boids)?;
        if self.boids.is_empty() {
            return Ok(());
        }
        self.flock.step((stage.clock.tick / self.ticks).into())?;
        self.flock.read(&mut self.boids)?;
        self.scatter(stage, herds);
        publish(herds, &mut stage.crowds);
        Ok(())
    }

    fn gather(&mut self, stage: &Stage, herds: &mut [Herd]) {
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
                as_boid(stage, species, &run.agents[usize::from(offset)].animal)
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
    let height = (species.flock.min_height + species.flock.max_height) / 2.0;
    let course = if let Gait::Flocking { course } = animal.gait { course } else { None };
    Boid {
        id: animal.id.0,
        kind: species.id as u8,
        position: animal.leg.at(stage.clock.tick).into(),
        velocity: (animal.leg.velocity * (1.0 / stage.clock.seconds)).into(),
        goal: course.map(|tile| Vector { y: stage.terrain.level(tile) + height, ..tile.centre() }.into()),
        speed_factor: species.vigour(animal),
        sight_factor: species.keenness(animal),
        ..Boid::default()
    }
}
