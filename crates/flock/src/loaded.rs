//! The boids as they were loaded, and their order by id.

use crate::{Boid, FlockError, Settings, Space};

/// The most boids in a flock. Offsets into their fields must fit 32 bits.
pub(crate) const MAX_BOIDS: usize = 100_000_000;

/// Holds the fields that no step changes. Backends know a boid only by its slot, which is its rank by id, so the order
/// of loading cannot affect them.
#[derive(Default)]
pub(crate) struct LoadedBoids {
    /// The boids, in the order loaded.
    pub boids: Vec<Boid>,
    /// For each slot, an index into `boids`.
    indices: Vec<u32>,
}

impl LoadedBoids {
    /// Changes nothing if any boid is refused.
    pub fn replace(&mut self, boids: &[Boid], settings: &Settings) -> Result<(), FlockError> {
        if boids.len() > MAX_BOIDS {
            return Err(FlockError::Invalid(format!("a flock holds at most {MAX_BOIDS} boids")));
        }
        let mut ascending = true;
        let mut previous = None;
        for boid in boids {
            boid.validate(settings.kinds.len())?;
            ascending &= previous < Some(boid.id);
            previous = Some(boid.id);
        }
        if ascending {
            self.indices.clear();
            self.indices.extend(0..boids.len() as u32);
        } else {
            let mut by_id: Vec<(u64, u32)> = boids.iter().map(|boid| boid.id).zip(0..).collect();
            by_id.sort_unstable_by_key(|&(id, _)| id);
            if let Some(pair) = by_id.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(FlockError::BadBoid { id: pair[0].0, problem: "is in the flock twice" });
            }
            self.indices = by_id.into_iter().map(|(_, index)| index).collect();
        }
        self.boids.clear();
        self.boids.extend_from_slice(boids);
        for boid in &mut self.boids {
            move_inside(boid, &settings.space);
        }
        Ok(())
    }

    #[inline]
    pub fn index(&self, slot: u32) -> usize {
        self.indices[slot as usize] as usize
    }

    pub fn slot(&self, id: u64) -> Result<u32, FlockError> {
        let slot = self.indices.binary_search_by_key(&id, |&index| self.boids[index as usize].id);
        slot.map(|slot| slot as u32).map_err(|_| FlockError::UnknownBoid(id))
    }

    /// Each boid with its slot, in the order loaded.
    pub fn with_slots(&self) -> impl Iterator<Item = (u32, &Boid)> {
        let mut slots = vec![0; self.indices.len()];
        for (&index, slot) in self.indices.iter().zip(0..) {
            slots[index as usize] = slot;
        }
        slots.into_iter().zip(&self.boids)
    }
}

/// Moves a boid inside the space.
#[inline]
pub(crate) fn move_inside(boid: &mut Boid, space: &Space) {
    if space.is_flat() {
        boid.position[1] = space.min[1];
        boid.velocity[1] = 0.0;
    }
    if !(0..3).all(|axis| (space.min[axis]..=space.max[axis]).contains(&boid.position[axis])) {
        boid.position = space.bring_inside(boid.position);
    }
}
