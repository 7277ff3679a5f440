//! All that flies. Animals are lent to a flock for each of its steps; boids live in another, and stay there.

mod airspace;
mod boids;
mod fliers;
mod gauge;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ecotone_flock::{Backend, Boid, Flock, FlockError};
use serde::{Deserialize, Serialize};

pub(crate) use self::boids::found_boids;
pub use self::gauge::{FlockGauge, FlockReading};
use self::{boids::Boids, fliers::Fliers};
use crate::{
    Scenario, World, WorldError, herd::Herd, scenario::Settings, species::Species, terrain::Terrain,
};

pub(crate) struct Sky {
    pub fliers: Option<Fliers>,
    pub boids: Option<Boids>,
}

/// What the two flocks hold.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedSky {
    pub boids: Vec<Boid>,
    /// Only measures read these, since each step of their flock loads it afresh.
    fliers: Vec<Boid>,
}

/// Reading a flock back from a GPU takes exclusive use of it, and reading a world does not.
pub(crate) struct Shared(Mutex<Flock>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Flock> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sky {
    pub fn new(
        scenario: &Settings,
        species: &[Species],
        terrain: &Terrain,
        herds: &[Herd],
        backend: Backend,
    ) -> Result<Self, FlockError> {
        let fliers = species.iter().any(Species::flies).then(|| Fliers::new(scenario, terrain, backend));
        let boids = species
            .iter()
            .any(Species::is_boid)
            .then(|| Boids::new(scenario, species, terrain, herds, backend));
        Ok(Self { fliers: fliers.transpose()?, boids: boids.transpose()? })
    }

    pub fn save(&self) -> Result<SavedSky, FlockError> {
        Ok(SavedSky {
            boids: self.boids.as_ref().map(Boids::read).transpose()?.unwrap_or_default(),
            fliers: self.fliers.as_ref().map(|fliers| fliers.boids.clone()).unwrap_or_default(),
        })
    }

    /// `herds` must have been restored already.
    pub fn restore(
        &mut self,
        saved: SavedSky,
        species: &[Species],
        herds: &[Herd],
    ) -> Result<(), WorldError> {
        let agents = boids::members(species, herds)
            .map(|(place, agent)| (agent.animal.id.0, place.species, agent.animal.alive));
        if !agents.eq(saved.boids.iter().map(|boid| (boid.id, boid.kind.into(), boid.activity.is_alive()))) {
            return Err(WorldError::Unsound("its flock and its boids' agents disagree".into()));
        }
        self.boids.iter().try_for_each(|boids| boids.flock.lock().load(&saved.boids))?;
        if let Some(fliers) = &mut self.fliers {
            fliers.flock.lock().load(&saved.fliers)?;
            fliers.boids = saved.fliers;
        }
        Ok(())
    }

    /// That of the boids first.
    pub fn flocks(&self) -> impl Iterator<Item = &Shared> {
        let boids = self.boids.iter().map(|boids| &boids.flock);
        boids.chain(self.fliers.iter().map(|fliers| &fliers.flock))
    }

    /// The flock that a species flies in, if it flies.
    pub fn flock_of(&self, species: &Species) -> Option<&Shared> {
        match (&self.boids, &self.fliers) {
            (Some(boids), _) if species.is_boid() => Some(&boids.flock),
            (_, Some(fliers)) if species.flies() => Some(&fliers.flock),
            _ => None,
        }
    }

    fn configure(&mut self, scenario: &Settings, terrain: &Terrain) -> Result<(), FlockError> {
        self.flocks().map(Shared::lock).try_for_each(|mut flock| {
            let settings = airspace::weathered(flock.settings().clone(), scenario, terrain);
            flock.configure(settings)
        })?;
        if let Some(boids) = &mut self.boids {
            boids.radius = boids.flock.lock().settings().common_radius();
        }
        Ok(())
    }
}

impl World {
    /// What computes the flock's step, if anything flies: `cpu`, or the name of a GPU adapter.
    pub fn adapter(&self) -> Option<String> {
        self.sky.flocks().next().map(|flock| flock.lock().adapter().into())
    }

    /// The name and version of the driver, if a GPU computes a flock's step.
    pub fn driver(&self) -> Option<String> {
        self.sky.flocks().find_map(|flock| flock.lock().driver().map(String::from))
    }

    /// Why [`Backend::Auto`] left the flock that [`World::adapter`] speaks of on the CPU, if it did.
    pub fn fallback_reason(&self) -> Option<String> {
        self.sky.flocks().next()?.lock().fallback_reason().map(String::from)
    }

    /// The backend that computes the flocks as they are computed now. It is `Auto` if only some are on a GPU.
    pub fn backend(&self) -> Backend {
        let on_gpu: Vec<_> = self.sky.flocks().map(|flock| flock.lock().is_gpu()).collect();
        match (on_gpu.contains(&true), on_gpu.contains(&false)) {
            (false, _) => Backend::Cpu,
            (true, false) => Backend::Gpu,
            (true, true) => Backend::Auto,
        }
    }

    /// What [`World::set`] would make of the scenario `before`, or why it would refuse. It changes nothing.
    #[doc(hidden)]
    pub fn check_set(&self, before: &Scenario, changes: &[String]) -> Result<Scenario, WorldError> {
        let scenario = before.changed_in_flight(changes)?;
        for flock in self.sky.flocks().map(Shared::lock) {
            flock.check(&airspace::weathered(
                flock.settings().clone(),
                &scenario.settings,
                &self.stage.terrain,
            ))?;
        }
        Ok(scenario)
    }

    /// Changes how things fly from the next step on. Each change is written `KEY=VALUE`, and if one is refused none
    /// is made. Call it after a step and before the next consultation.
    pub fn set(&mut self, changes: &[String]) -> Result<(), WorldError> {
        let scenario = self.scenario.changed_in_flight(changes)?;
        if let Err(error) = self.sky.configure(&scenario.settings, &self.stage.terrain) {
            self.sky.configure(&self.scenario.settings, &self.stage.terrain)?;
            return Err(error.into());
        }
        for (species, settings) in self.stage.species.iter_mut().zip(scenario.settings.species.values()) {
            species.set_flock(settings.flock);
        }
        self.scenario = scenario;
        self.coming_changes.extend(changes.iter().map(|change| change.trim().to_owned()));
        Ok(())
    }
}
