//! Lends the animals that are in the air to the flock's step.

use ecotone_contract::{Flags, Vector};
use ecotone_flock::{Backend, Boid, Flock, FlockError, Ground, Settings, Space};

use crate::{
    Scenario, animal::Gait, clock::Clock, conduct::Place, herd::Herd, leg::Leg, species::Species,
    terrain::Terrain, world::Stage,
};

/// The side, in tiles, of the blocks whose highest point birds steer over.
const GROUND_CELL: usize = 4;
const LOWEST_FLIGHT: f32 = 0.3;

pub(crate) struct Sky {
    flock: Flock,
    /// In one step of the flock.
    ticks: u32,
    boids: Vec<Boid>,
    /// Of each of `boids`.
    places: Vec<Place>,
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
        Ok(Self { flock, ticks, boids: Vec::new(), places: Vec::new() })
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
        if self.boids.is_empty() {
            return Ok(());
        }
        self.flock.load(&self.boids)?;
        self.flock.step(stage.clock.tick.into())?;
        self.flock.read(&mut self.boids)?;
        for (boid, &Place { species, index }) in self.boids.iter().zip(&self.places) {
            let animal = &mut herds[species].agents[index].animal;
            if let Gait::Flocking { .. } = animal.gait {
                let (mut end, tick) = (stage.terrain.confine(boid.position.into()), stage.clock.tick);
                end.y = end.y.max(stage.terrain.water_level() + LOWEST_FLIGHT);
                animal.set_out(Leg::between(animal.leg.at(tick), end, tick, self.ticks as f32));
                stage.crowds[species].update(index, animal);
            }
        }
        Ok(())
    }

    fn gather(&mut self, stage: &Stage, herds: &[Herd]) {
        self.boids.clear();
        self.places.clear();
        for species in stage.species.iter().filter(|species| species.flies()) {
            let height = (species.flock.min_height + species.flock.max_height) / 2.0;
            let members = stage.crowds[species.id].members.iter().enumerate();
            for (index, _) in members.filter(|(_, member)| member.flags.has(Flags::AIRBORNE)) {
                let animal = &herds[species.id].agents[index].animal;
                let course = if let Gait::Flocking { course } = animal.gait { course } else { None };
                self.places.push(Place { species: species.id, index });
                self.boids.push(Boid {
                    id: animal.id.0,
                    kind: species.id as u8,
                    position: animal.leg.at(stage.clock.tick).into(),
                    velocity: (animal.leg.velocity * (1.0 / stage.clock.seconds)).into(),
                    goal: course
                        .map(|tile| Vector { y: stage.terrain.level(tile) + height, ..tile.centre() }.into()),
                    speed_factor: species.vigour(animal),
                    sight_factor: species.keenness(animal),
                    ..Boid::default()
                });
            }
        }
    }
}
