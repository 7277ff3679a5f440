//! Measures a world's flocks from time to time.

use std::collections::VecDeque;

use ecotone_contract::SpeciesId;
use ecotone_flock::{FlockError, Measures, Stability};
use serde::{Deserialize, Serialize};

use super::Sky;
use crate::{kernel::Clock, scenario::Settings};

/// Remembers its recent readings, which is what stability is worked out from. It never changes the world.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FlockGauge {
    /// For each species, ticks and what was measured at them, oldest first.
    pub(crate) windows: Vec<VecDeque<(u64, Measures)>>,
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

#[doc(hidden)]
impl FlockReading {
    /// `figure`, if any are in the air. With none, polarisation and neighbours have no meaning.
    pub fn if_airborne(&self, figure: f64) -> Option<f64> {
        (self.measures.count > 0).then_some(figure)
    }

    /// `figure`, if two or more are in the air. Dispersion is of the distances between them.
    pub fn if_several(&self, figure: f64) -> Option<f64> {
        (self.measures.count > 1).then_some(figure)
    }
}

impl FlockGauge {
    /// One reading for each species that flies.
    pub(crate) fn measure(
        &mut self,
        sky: &Sky,
        scenario: &Settings,
        clock: Clock,
    ) -> Result<Vec<FlockReading>, FlockError> {
        let now = u64::from(clock.tick);
        let span = u64::from(clock.ticks_in(scenario.sky.stability_seconds));
        self.windows.resize_with(scenario.species.len(), VecDeque::new);
        let mut readings = Vec::new();
        for (species, (settings, window)) in (0..).zip(scenario.species.values().zip(&mut self.windows)) {
            let Some(flock) = sky.flock_of(settings) else { continue };
            let measures = flock.lock().measure(Some(species))?;
            window.retain(|&(tick, _)| tick < now && now - tick <= span);
            if measures.count > 0 {
                window.push_back((now, measures));
            }
            let recent: Vec<_> = window.iter().map(|&(_, measures)| measures).collect();
            readings.push(FlockReading { species, measures, stability: Stability::over(&recent) });
        }
        Ok(readings)
    }
}
