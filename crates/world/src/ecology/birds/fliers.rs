//! Fliers: animals with wings. Those in the air are lent to a flock for each of its steps.

use ecotone_contract::{ActionKind, Flags, Vector, internal::Ground};
use ecotone_flock::Boid;

use crate::{
    ecology::{AnimalRef, Ecology, Gait, Species},
    kernel::{Clock, Kernel, Leg, for_each_chunk},
    land::{Land, terrain::Terrain},
};

/// Above the water.
const MIN_HEIGHT: f32 = 0.3;
/// Above any sky, and within what the flock takes as a goal.
const MAX_COURSE_HEIGHT: f32 = 1e5;

/// The animals of one chunk that are among the lent boids.
pub(crate) struct LentChunk {
    first_boid: usize,
    offsets: Vec<u16>,
}

impl Ecology {
    /// Fills `boids` with the animals that are in the air. `wind_at` gives the wind at a position.
    pub fn lend_fliers(
        &mut self,
        kernel: &mut Kernel,
        land: &Land,
        wind_at: impl Fn([f32; 3]) -> [f32; 3] + Sync,
        boids: &mut Vec<Boid>,
    ) -> Vec<LentChunk> {
        let chunks = for_each_chunk(&mut kernel.stores, &mut self.animals, |chunk, animals| {
            let species = &self.species[chunk.kind];
            if !species.flies() {
                return (Vec::new(), Vec::new());
            }
            let members = &kernel.neighbours[chunk.kind].members[chunk.first..][..chunk.len()];
            let airborne = (0..).zip(members).filter(|(_, member)| member.flags.has(Flags::AIRBORNE));
            let offsets: Vec<u16> = airborne.map(|(offset, _)| offset).collect();
            let mut boids = Vec::with_capacity(offsets.len());
            for (turn, &offset) in offsets.iter().enumerate() {
                animals.prefetch_ahead(&offsets, turn);
                let mut boid = as_boid(species, animals.get(offset.into()), kernel.clock, &land.terrain);
                // A leg is over the ground, and a boid's velocity is through the air.
                boid.velocity = (Vector::from(boid.velocity) - wind_at(boid.position).into()).into();
                boids.push(boid);
            }
            (offsets, boids)
        });
        boids.clear();
        let mut lent = Vec::with_capacity(chunks.len());
        for (offsets, of_chunk) in chunks {
            lent.push(LentChunk { first_boid: boids.len(), offsets });
            boids.extend_from_slice(&of_chunk);
        }
        lent
    }

    /// Gives each that is flocking a leg of so many `ticks` to where its boid has got to. The others in the air were lent
    /// only to be seen.
    pub fn take_back_fliers(
        &mut self,
        kernel: &mut Kernel,
        land: &Land,
        lent: &[LentChunk],
        boids: &[Boid],
        ticks: u32,
    ) {
        let tick = kernel.clock.tick;
        let lowest = land.terrain.water_level() + MIN_HEIGHT;
        for_each_chunk(&mut kernel.stores, &mut self.animals, |mut chunk, mut animals| {
            let LentChunk { first_boid, offsets } = &lent[chunk.number];
            for (turn, (&offset, boid)) in offsets.iter().zip(&boids[*first_boid..]).enumerate() {
                animals.prefetch_ahead(offsets, turn);
                let animal = animals.get_mut(offset.into());
                if let Gait::Flocking { .. } = animal.motion.gait {
                    let mut end = land.terrain.confine(boid.position.into());
                    end.y = end.y.max(lowest);
                    animal.motion.set_out(Leg::between(animal.motion.leg.at(tick), end, tick, ticks as f32));
                    chunk.show(offset.into(), animal.borrowed().as_neighbour());
                }
            }
        });
        kernel.publish();
    }
}

#[inline]
fn as_boid(species: &Species, animal: AnimalRef, clock: Clock, terrain: &Terrain) -> Boid {
    let AnimalRef { body, motion, task, .. } = animal;
    let height = ((species.flock.min_height + species.flock.max_height) / 2.0).min(MAX_COURSE_HEIGHT);
    let course = if let Gait::Flocking { course } = motion.gait { course } else { None };
    Boid {
        id: body.id.0,
        kind: species.id as u8,
        position: motion.leg.at(clock.tick).into(),
        velocity: (motion.leg.velocity * (1.0 / clock.seconds)).into(),
        goal: course.map(|tile| Vector { y: terrain.level(tile) + height, ..tile.centre() }.into()),
        steering: task.as_ref().filter(|task| task.kind == ActionKind::Steer).map(|task| task.point.into()),
        speed_factor: species.speed_factor(body),
        sight_factor: species.sight_factor(body),
        ..Boid::default()
    }
}
