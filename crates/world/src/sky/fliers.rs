//! The flock that animals with wings are lent to. One of its steps may span several ticks.

use ecotone_flock::{Backend, Boid, Flock, FlockError};

use super::{SharedFlock, settings};
use crate::{kernel::Clock, land::terrain::Terrain, scenario::Settings};

pub(crate) struct FlierFlock {
    pub(super) flock: SharedFlock,
    pub ticks_per_step: u32,
    /// As of its last step. Only measures read them later, since each step loads the flock afresh.
    pub boids: Vec<Boid>,
}

impl FlierFlock {
    pub(super) fn new(scenario: &Settings, terrain: &Terrain, backend: Backend) -> Result<Self, FlockError> {
        let mut settings = settings::of_fliers(scenario, terrain, backend);
        let ticks_per_step =
            Clock { tick: 0, seconds: settings.step_seconds }.ticks_in(scenario.sky.step_seconds);
        settings.step_seconds *= ticks_per_step as f32;
        Ok(Self { flock: SharedFlock::new(Flock::new(settings)?), ticks_per_step, boids: Vec::new() })
    }

    /// Whether one of its steps starts at this tick.
    pub fn is_due(&self, tick: u32) -> bool {
        tick.is_multiple_of(self.ticks_per_step)
    }

    /// The wind at each position, in the step that starts at this tick.
    pub fn wind(&mut self, tick: u32) -> impl Fn([f32; 3]) -> [f32; 3] + Sync {
        let step = (tick / self.ticks_per_step).into();
        let settings = self.flock.get_mut().settings();
        move |position| settings.wind_at(position, step)
    }

    /// Replaces all the boids.
    pub fn load(&mut self, boids: Vec<Boid>) -> Result<(), FlockError> {
        self.boids = boids;
        self.flock.get_mut().load(&self.boids)
    }

    /// Moves [`FlierFlock::boids`] through the step that starts at this tick.
    pub fn step(&mut self, tick: u32) -> Result<(), FlockError> {
        if self.boids.is_empty() {
            return Ok(());
        }
        let flock = self.flock.get_mut();
        flock.step((tick / self.ticks_per_step).into())?;
        flock.read(&mut self.boids)
    }
}
