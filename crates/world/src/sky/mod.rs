//! The flocks, which compute how birds move. It knows birds only as the flock library's `Boid`.
//!
//! Boids live in one flock and stay there. Animals with wings come and go, so they are lent to another for each step.

mod boids;
mod fliers;
mod gauge;
mod settings;
mod torus;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ecotone_flock::{Backend, Flock, FlockError};

pub use self::gauge::{FlockGauge, FlockReading};
pub(crate) use self::{boids::BoidFlock, fliers::FlierFlock, torus::Torus};
use crate::{
    land::terrain::Terrain,
    scenario::{Settings, species::SpeciesSettings},
};

pub(crate) struct Sky {
    pub boids: Option<BoidFlock>,
    pub fliers: Option<FlierFlock>,
    /// If the sky wraps.
    pub torus: Option<Torus>,
}

/// Reading a flock back from a GPU takes exclusive use of it, and reading a world does not.
pub(crate) struct SharedFlock(Mutex<Flock>);

impl SharedFlock {
    fn new(flock: Flock) -> Self {
        Self(Mutex::new(flock))
    }

    pub fn lock(&self) -> MutexGuard<'_, Flock> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_mut(&mut self) -> &mut Flock {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sky {
    /// With no birds in it yet.
    pub fn new(scenario: &Settings, terrain: &Terrain, backend: Backend) -> Result<Self, FlockError> {
        let torus = scenario.sky.wraps.then(|| Torus::over(terrain));
        let mut sky = Self { boids: None, fliers: None, torus };
        if scenario.species.values().any(|species| species.flight.is_some()) {
            sky.fliers = Some(FlierFlock::new(scenario, terrain, backend)?);
        }
        if scenario.species.values().any(|species| species.boid.is_some()) {
            sky.boids = Some(BoidFlock::new(settings::of_boids(scenario, terrain, backend), torus)?);
        }
        Ok(sky)
    }

    /// The boids' flock comes first.
    pub fn flocks(&self) -> impl Iterator<Item = &SharedFlock> {
        let boids = self.boids.iter().map(|boids| &boids.flock);
        boids.chain(self.fliers.iter().map(|fliers| &fliers.flock))
    }

    /// The flock that a species flies in, if it flies.
    pub fn flock_of(&self, species: &SpeciesSettings) -> Option<&SharedFlock> {
        match (&self.boids, &self.fliers) {
            (Some(boids), _) if species.boid.is_some() => Some(&boids.flock),
            (_, Some(fliers)) if species.flight.is_some() => Some(&fliers.flock),
            _ => None,
        }
    }

    /// The backend that computes the flocks. It is `Auto` if only some are on a GPU.
    pub fn backend(&self) -> Backend {
        let on_gpu: Vec<_> = self.flocks().map(|flock| flock.lock().is_gpu()).collect();
        match (on_gpu.contains(&true), on_gpu.contains(&false)) {
            (false, _) => Backend::Cpu,
            (true, false) => Backend::Gpu,
            (true, true) => Backend::Auto,
        }
    }

    /// Fails if [`Sky::configure`] would. It changes nothing.
    pub fn check(&self, scenario: &Settings, terrain: &Terrain) -> Result<(), FlockError> {
        for flock in self.flocks().map(SharedFlock::lock) {
            flock.check(&settings::updated(flock.settings().clone(), scenario, terrain))?;
        }
        Ok(())
    }

    /// Takes the settings that can change during a run.
    pub fn configure(&mut self, scenario: &Settings, terrain: &Terrain) -> Result<(), FlockError> {
        for mut flock in self.flocks().map(SharedFlock::lock) {
            let settings = settings::updated(flock.settings().clone(), scenario, terrain);
            flock.configure(settings)?;
        }
        Ok(())
    }
}
