//! Wakes prey that a hunter has come too near.

use crate::{
    World,
    crowd::{Crowd, Presence},
    herd,
    species::Link,
    world::Stage,
};

/// The members that one thread takes at a time.
const BATCH: usize = 512;

impl World {
    /// Makes prey due when a hunter that could get at it is within its alarm distance.
    pub(crate) fn startle(&mut self) {
        let Stage { species, crowds, clock, .. } = &self.stage;
        let mut batches = Vec::new();
        for hunter in species.iter().filter(|hunter| !hunter.is_boid()) {
            for link in &hunter.quarry {
                let search = Search {
                    link,
                    hunters: &crowds[hunter.id],
                    prey: &crowds[link.species],
                    alarm: species[link.species].senses.alarm,
                    tick: clock.tick,
                };
                let seekers = if search.prey.is_dense() { search.prey } else { search.hunters };
                batches.extend(seekers.members.chunks(BATCH).enumerate().map(|batch| (search, batch)));
            }
        }
        let animals = herd::headcount(&self.herds);
        let startled = herd::spread(animals, batches.into_iter(), |(search, (number, batch))| {
            let indices = if search.prey.is_dense() {
                search.among_prey(number * BATCH, batch)
            } else {
                search.round_hunters(batch)
            };
            (search.link.species, indices)
        });
        for (species, indices) in startled {
            for index in indices {
                self.herds[species].agents[index].attention.wake_by(0);
                self.herds[species].reschedule(index);
            }
        }
    }
}

/// For the prey of one species that is startled by one species of hunter. Both ways of searching find the same.
#[derive(Clone, Copy)]
struct Search<'a> {
    link: &'a Link,
    hunters: &'a Crowd,
    prey: &'a Crowd,
    alarm: f32,
    tick: u32,
}

impl Search<'_> {
    /// Hunters are usually few, so it is they that look round.
    fn round_hunters(&self, hunters: &[Presence]) -> Vec<usize> {
        let mut startled = Vec::new();
        for hunter in hunters.iter().filter(|hunter| hunter.is_visible()) {
            self.prey.each_within(hunter.leg.at(self.tick), self.alarm, self.tick, |found, prey| {
                if self.is_unwary(prey) {
                    startled.push(found.index);
                }
            });
        }
        startled
    }

    /// In a dense crowd many hunters would find each one, so the prey looks for one hunter instead.
    fn among_prey(&self, first_index: usize, prey: &[Presence]) -> Vec<usize> {
        let mut startled = Vec::new();
        for (index, prey) in (first_index..).zip(prey).filter(|(_, prey)| self.is_unwary(prey)) {
            if self.hunters.nearest_rare(prey.leg.at(self.tick), self.alarm, self.tick).is_some() {
                startled.push(index);
            }
        }
        startled
    }

    #[inline]
    fn is_unwary(&self, prey: &Presence) -> bool {
        prey.alive && !prey.alarmed && self.link.reaches(prey.flags)
    }
}
