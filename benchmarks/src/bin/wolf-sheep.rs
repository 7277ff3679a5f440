//! The classic wolf-sheep-grass model on krABMaga, on one thread. Prints one JSON line.
//!
//! An animal takes a random step on a torus, eats what shares its cell, starves or breeds. It perceives
//! nothing beyond its cell and plans no route, so a step here is far simpler than a decision in Ecotone.

use std::time::Instant;

use ecotone_peers::{Hosted, Model, count_and_steps, model};
use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::dense_object_grid_2d::DenseGrid2D;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::location::Int2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use krabmaga::rand::rngs::SmallRng;
use krabmaga::rand::{Rng, SeedableRng};

/// About the density at which these rules settle, so that the count stays near the one asked for.
const ANIMALS_PER_CELL: f32 = 0.09;
const REGROWTH_STEPS: u64 = 30;
const WARM_UP_STEPS: u32 = 2;

fn main() {
    let (count, steps) = count_and_steps(50);
    let mut pasture = Hosted(Pasture::new((count as f32 / ANIMALS_PER_CELL).sqrt().ceil() as i32));
    let mut schedule = Schedule::new();
    for index in 0..count {
        let species = if index % 3 == 0 { Species::Wolf } else { Species::Sheep };
        let Pasture { random, side, .. } = &mut pasture.0;
        let cell = Int2D { x: random.random_range(0..*side), y: random.random_range(0..*side) };
        let energy = random.random_range(1.0..2.0 * species.meal());
        pasture.0.bear(species, cell, energy);
    }
    pasture.0.schedule_newborn(&mut schedule, 0.0);

    (0..WARM_UP_STEPS).for_each(|_| schedule.step(&mut pasture));
    pasture.0.animal_steps = [0; 2];
    let start = Instant::now();
    (0..steps).for_each(|_| schedule.step(&mut pasture));
    let [sheep, wolves] = pasture.0.animal_steps.map(|total| total as f64);
    println!(
        r#"{{"animal_steps_per_second":{:.0},"mean_sheep":{:.0},"mean_wolves":{:.0}}}"#,
        (sheep + wolves) / start.elapsed().as_secs_f64(),
        sheep / f64::from(steps),
        wolves / f64::from(steps),
    );
}

#[derive(Clone, Copy, PartialEq)]
enum Species {
    Sheep,
    Wolf,
}

impl Species {
    fn meal(self) -> f32 {
        if self == Self::Wolf { 20.0 } else { 4.0 }
    }

    fn birth_chance(self) -> f64 {
        if self == Self::Wolf { 0.05 } else { 0.04 }
    }
}

struct Pasture {
    side: i32,
    step: u64,
    /// For each cell, the step at which its grass can be eaten. No pass over the map is needed to regrow it.
    grown_at: Vec<u64>,
    sheep: DenseGrid2D<usize>,
    /// By id.
    alive: Vec<bool>,
    newborn: Vec<Animal>,
    random: SmallRng,
    /// By species.
    animal_steps: [u64; 2],
}

impl Pasture {
    fn new(side: i32) -> Self {
        let mut random = SmallRng::seed_from_u64(1);
        let mut grass = || random.random_range(0..REGROWTH_STEPS * 3 / 2).saturating_sub(REGROWTH_STEPS / 2);
        Self {
            side,
            step: 0,
            grown_at: (0..side * side).map(|_| grass()).collect(),
            sheep: DenseGrid2D::new(side, side),
            alive: Vec::new(),
            newborn: Vec::new(),
            random,
            animal_steps: [0; 2],
        }
    }

    fn bear(&mut self, species: Species, cell: Int2D, energy: f32) {
        self.newborn.push(Animal { id: self.alive.len(), species, cell, energy });
        self.alive.push(true);
    }

    fn schedule_newborn(&mut self, schedule: &mut Schedule, time: f32) {
        for animal in self.newborn.drain(..) {
            schedule.schedule_repeating(Box::new(animal), time, animal.species as i32);
        }
    }

    fn graze(&mut self, cell: Int2D) -> bool {
        let grown_at = &mut self.grown_at[(cell.x * self.side + cell.y) as usize];
        let grown = *grown_at <= self.step;
        if grown {
            *grown_at = self.step + REGROWTH_STEPS;
        }
        grown
    }

    fn hunt(&mut self, cell: Int2D) -> bool {
        let prey = self.sheep.get_objects(&cell).into_iter().flatten().find(|&id| self.alive[id]);
        prey.map(|id| self.alive[id] = false).is_some()
    }
}

impl Model for Pasture {
    fn end_step(&mut self, schedule: &mut Schedule) {
        self.step += 1;
        self.schedule_newborn(schedule, schedule.time + 1.0);
    }

    fn swap_fields(&mut self) {
        self.sheep.lazy_update();
    }
}

#[derive(Clone, Copy)]
struct Animal {
    id: usize,
    species: Species,
    cell: Int2D,
    energy: f32,
}

impl Agent for Animal {
    fn step(&mut self, state: &mut dyn State) {
        let pasture = model::<Pasture>(state);
        if !pasture.alive[self.id] {
            return;
        }
        pasture.animal_steps[self.species as usize] += 1;
        for at in [&mut self.cell.x, &mut self.cell.y] {
            *at = (*at + pasture.random.random_range(-1..=1)).rem_euclid(pasture.side);
        }
        let fed = match self.species {
            Species::Sheep => pasture.graze(self.cell),
            Species::Wolf => pasture.hunt(self.cell),
        };
        self.energy += if fed { self.species.meal() - 1.0 } else { -1.0 };
        if self.energy < 0.0 {
            pasture.alive[self.id] = false;
            return;
        }
        if pasture.random.random_bool(self.species.birth_chance()) {
            self.energy /= 2.0;
            pasture.bear(self.species, self.cell, self.energy);
        }
        if self.species == Species::Sheep {
            pasture.sheep.set_object_location(self.id, &self.cell);
        }
    }

    fn is_stopped(&mut self, state: &mut dyn State) -> bool {
        !model::<Pasture>(state).alive[self.id]
    }
}
