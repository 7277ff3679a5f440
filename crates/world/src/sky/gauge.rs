//! Measures a world's flocks from time to time.

use std::collections::VecDeque;

use ecotone_contract::SpeciesId;
use ecotone_flock::{Measures, Stability};
use serde::{Deserialize, Serialize};

use crate::{World, WorldError};

/// Remembers its recent readings, which is what stability is worked out from. It never changes the world.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FlockGauge {
    /// For each species, ticks and what was measured at them, oldest first.
    windows: Vec<VecDeque<(u64, Measures)>>,
}

/// The airborne members of one species at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlockReading {
    /// The species.
    pub species: SpeciesId,
    /// Of animals, as of their flock's last step.
    pub measures: Measures,
    /// Over this gauge's readings of the last `sky.stability_seconds`, this one included, that found any in the air.
    pub stability: Stability,
}

impl FlockReading {
    /// `figure`, if any are in the air. With none, polarisation and neighbours have no meaning.
    #[doc(hidden)]
    pub fn if_airborne(&self, figure: f64) -> Option<f64> {
        (self.measures.count > 0).then_some(figure)
    }

    /// `figure`, if two or more are in the air. Dispersion is of the distances between them.
    #[doc(hidden)]
    pub fn if_several(&self, figure: f64) -> Option<f64> {
        (self.measures.count > 1).then_some(figure)
    }
}

impl FlockGauge {
    /// One reading for each species that flies. It costs about as much as a few steps of the flock on the CPU.
    pub fn read(&mut self, world: &World) -> Result<Vec<FlockReading>, WorldError> {
        let span = u64::from(world.stage.clock.ticks_in(world.scenario.settings.sky.stability_seconds));
        self.windows.resize_with(world.stage.species.len(), VecDeque::new);
        let mut readings = Vec::new();
        for (species, window) in world.stage.species.iter().zip(&mut self.windows) {
            let Some(flock) = world.sky.flock_of(species) else { continue };
            let (species, now) = (species.id as SpeciesId, world.tick());
            let measures = flock.lock().measure(Some(species))?;
            window.retain(|&(tick, _)| tick < now && now - tick <= span);
            window.extend((measures.count > 0).then_some((now, measures)));
            let stability =
                Stability::over(&window.iter().map(|&(_, measures)| measures).collect::<Vec<_>>());
            readings.push(FlockReading { species, measures, stability });
        }
        Ok(readings)
    }
}
