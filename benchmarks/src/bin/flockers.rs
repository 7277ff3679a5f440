//! The flockers workload in 2D on krABMaga, on one thread. Prints one JSON line.
//!
//! It uses the peer's fastest query, which takes a 3×3 block of cells unfiltered.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::time::Instant;

use ecotone_peers::{Hosted, Model, count_and_steps, model};
use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::fields::field_2d::{Field2D, Location2D, toroidal_distance, toroidal_transform};
use krabmaga::engine::location::Real2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use krabmaga::rand::rngs::SmallRng;
use krabmaga::rand::{Rng, SeedableRng};

const DENSITY: f32 = 0.1;
const RADIUS: f32 = 10.0;
const CELL: f32 = RADIUS / 1.5;
const WARM_UP_STEPS: u32 = 2;

fn main() {
    let (count, steps) = count_and_steps(30);
    let side = (count as f32 / DENSITY).sqrt();
    let field = Field2D::new(side, side, CELL, true);
    let mut sky = Hosted(Sky { field, side, random: SmallRng::seed_from_u64(1), neighbours: 0 });
    let mut schedule = Schedule::new();
    for id in 0..count {
        let [x, y] = [(); 2].map(|()| sky.0.random.random_range(0.0..side));
        let boid = Boid { id, position: Real2D { x, y }, velocity: [0.0; 2] };
        sky.0.field.set_object_location(boid, boid.position);
        schedule.schedule_repeating(Box::new(boid), 0.0, 0);
    }

    (0..WARM_UP_STEPS).for_each(|_| schedule.step(&mut sky));
    sky.0.neighbours = 0;
    let start = Instant::now();
    (0..steps).for_each(|_| schedule.step(&mut sky));
    let boid_steps = f64::from(count) * f64::from(steps);
    println!(
        r#"{{"boid_steps_per_second":{:.0},"mean_neighbours":{:.2}}}"#,
        boid_steps / start.elapsed().as_secs_f64(),
        sky.0.neighbours as f64 / boid_steps,
    );
}

struct Sky {
    field: Field2D<Boid>,
    side: f32,
    random: SmallRng,
    neighbours: u64,
}

impl Model for Sky {
    fn swap_fields(&mut self) {
        self.field.lazy_update();
    }
}

#[derive(Clone, Copy)]
struct Boid {
    id: u32,
    position: Real2D,
    velocity: [f32; 2],
}

impl Agent for Boid {
    fn step(&mut self, state: &mut dyn State) {
        let sky = model::<Sky>(state);
        let (mut pull, mut flow, mut count) = ([0.0; 2], [0.0; 2], 0_u32);
        for other in sky.field.get_neighbors_within_relax_distance(self.position, RADIUS) {
            if other.id == self.id {
                continue;
            }
            let away = [
                toroidal_distance(self.position.x, other.position.x, sky.side),
                toroidal_distance(self.position.y, other.position.y, sky.side),
            ];
            let squared = away[0] * away[0] + away[1] * away[1];
            let weight = 400.0 / (squared * squared + 1.0) - 0.08;
            for axis in 0..2 {
                pull[axis] += weight * away[axis];
                flow[axis] += other.velocity[axis];
            }
            count += 1;
        }
        sky.neighbours += u64::from(count);

        let count = count.max(1) as f32;
        let noise = with_length([(); 2].map(|()| sky.random.random_range(-1.0..1.0)), 0.055);
        let urge = |axis: usize| (pull[axis] + 0.7 * flow[axis] / count) / count;
        self.velocity = with_length([0, 1].map(|axis| self.velocity[axis] + urge(axis) + noise[axis]), 0.7);
        self.position = Real2D {
            x: toroidal_transform(self.position.x + self.velocity[0], sky.side),
            y: toroidal_transform(self.position.y + self.velocity[1], sky.side),
        };
        sky.field.set_object_location(*self, self.position);
    }
}

fn with_length([x, y]: [f32; 2], length: f32) -> [f32; 2] {
    let scale = length / (x * x + y * y).sqrt().max(1e-9);
    [x * scale, y * scale]
}

impl Location2D<Real2D> for Boid {
    fn get_location(self) -> Real2D {
        self.position
    }

    fn set_location(&mut self, location: Real2D) {
        self.position = location;
    }
}

impl PartialEq for Boid {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Boid {}

impl Hash for Boid {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl fmt::Display for Boid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "boid {}", self.id)
    }
}
