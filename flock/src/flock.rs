//! The flock itself.

use crate::random::{Dice, boid_key, mix64};
use crate::rules::Moment;
use crate::rules::reynolds::{Flight, Senses};
use crate::vector::Vec3;
use crate::{Backend, Boid, FlockError, Rule, Settings};

/// Boids and the means to step them.
pub struct Flock {
    settings: Settings,
    boids: Vec<Boid>,
}

impl Flock {
    /// An empty flock.
    pub fn new(settings: Settings) -> Result<Self, FlockError> {
        settings.validate()?;
        if settings.backend == Backend::Gpu || settings.rule != Rule::Reynolds {
            return Err(FlockError::Invalid("this build has only the Reynolds rule on the CPU".into()));
        }
        Ok(Self { settings, boids: Vec::new() })
    }

    /// Replaces the boids.
    pub fn load(&mut self, boids: &[Boid]) -> Result<(), FlockError> {
        boids.iter().try_for_each(|boid| boid.validate(self.settings.kinds.len()))?;
        self.boids = boids.to_vec();
        Ok(())
    }

    /// Advances every boid by one step.
    pub fn step(&mut self, tick: u64) -> Result<(), FlockError> {
        let settings = &self.settings;
        let moment = Moment::new(settings, tick);
        let mut others = self.boids.clone();
        others.sort_by(|a, b| a.position[0].total_cmp(&b.position[0]).then(a.id.cmp(&b.id)));
        for boid in &mut self.boids {
            let kind = &settings.kinds[usize::from(boid.kind)];
            let (sight, alarm) = (kind.perception * boid.sight_factor, kind.flee_radius * boid.sight_factor);
            let (reach, view) = (sight.max(alarm), kind.view_threshold());
            let heading = Vec3(boid.velocity).direction_or(Vec3::ZERO);
            let (mut senses, mut count, mut nearest) = (Senses::default(), 0.0, sight * sight);
            let first = others.partition_point(|other| other.position[0] < boid.position[0] - reach);
            for other in
                others[first..].iter().take_while(|other| other.position[0] < boid.position[0] + reach)
            {
                let offset = Vec3(other.position) - Vec3(boid.position);
                let (squared, ahead) = (offset.dot(offset).max(1e-12), offset.dot(heading));
                let hunts = settings.kinds[usize::from(other.kind)].predator;
                if other.id == boid.id || ahead * ahead.abs() < view * squared {
                    continue;
                }
                if other.kind == boid.kind && squared < sight * sight {
                    count += 1.0;
                    senses.cohesion += offset;
                    senses.alignment += Vec3(other.velocity) - Vec3(boid.velocity);
                    if squared < kind.separation_radius * kind.separation_radius {
                        senses.separation += offset * (-1.0 / squared);
                    }
                } else if hunts && !kind.predator && squared < alarm * alarm {
                    senses.threat += offset * (-1.0 / squared);
                } else if kind.predator && !hunts && squared < nearest {
                    (nearest, senses.prey) = (squared, offset);
                }
            }
            senses.cohesion = senses.cohesion * (1.0 / f32::max(count, 1.0));
            senses.alignment = senses.alignment * (1.0 / f32::max(count, 1.0));
            Flight { settings, kind, moment }.advance(
                boid,
                &senses,
                Dice::new(moment.key, boid_key(boid.id)),
            );
        }
        Ok(())
    }

    /// Replaces the contents of `boids` with the flock, in the order loaded.
    pub fn read(&mut self, boids: &mut Vec<Boid>) -> Result<(), FlockError> {
        boids.clone_from(&self.boids);
        Ok(())
    }

    /// What computes the step.
    pub fn adapter(&self) -> &str {
        "cpu"
    }

    /// Whether a GPU computes the step.
    pub fn is_gpu(&self) -> bool {
        false
    }

    /// A hash of every boid, whatever their order.
    pub fn state_hash(&mut self) -> Result<u64, FlockError> {
        let hash = |boid: &Boid| {
            let words = boid.position.iter().chain(&boid.velocity);
            words.fold(mix64(boid.id), |hash, word| mix64(hash ^ u64::from(word.to_bits())))
        };
        Ok(self.boids.iter().map(hash).fold(0, u64::wrapping_add))
    }
}
