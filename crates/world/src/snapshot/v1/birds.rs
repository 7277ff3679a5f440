//! Boids, and the recent measures of flocks.

use ecotone_flock as flock;
use serde::{Deserialize, Serialize};

use crate::{
    sky,
    snapshot::{Record, records},
};

records! {
    pub(crate) struct Boid for flock::Boid {
        id: u64,
        kind: u8,
        position: [f32; 3],
        velocity: [f32; 3],
        goal: Option<[f32; 3]>,
        steering: Option<[f32; 3]>,
        speed_factor: f32,
        sight_factor: f32,
        influence: f32,
        fatigue: f32,
        activity: Activity,
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Activity {
    Flying,
    Landing,
    Resting,
    Caught,
    Exhausted,
}

impl Record for Activity {
    type Live = flock::Activity;

    fn store(live: &Self::Live) -> Self {
        match live {
            flock::Activity::Flying => Self::Flying,
            flock::Activity::Landing => Self::Landing,
            flock::Activity::Resting => Self::Resting,
            flock::Activity::Caught => Self::Caught,
            flock::Activity::Exhausted => Self::Exhausted,
            _ => unreachable!("a new activity needs a new format"),
        }
    }

    fn load(self) -> Self::Live {
        match self {
            Self::Flying => flock::Activity::Flying,
            Self::Landing => flock::Activity::Landing,
            Self::Resting => flock::Activity::Resting,
            Self::Caught => flock::Activity::Caught,
            Self::Exhausted => flock::Activity::Exhausted,
        }
    }
}

/// For each species, ticks and what was measured at them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlockGauge(Vec<Vec<(u64, Measures)>>);

impl Record for FlockGauge {
    type Live = sky::FlockGauge;

    fn store(live: &Self::Live) -> Self {
        Self(live.windows.iter().map(|window| window.iter().map(Record::store).collect()).collect())
    }

    fn load(self) -> Self::Live {
        sky::FlockGauge { windows: self.0.into_iter().map(|window| window.load().into()).collect() }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Measures {
    count: u64,
    polarisation: f64,
    dispersion: f64,
    clusters: u64,
    mean_neighbours: f64,
}

impl Record for Measures {
    type Live = flock::Measures;

    fn store(live: &Self::Live) -> Self {
        let flock::Measures { count, polarisation, dispersion, clusters, mean_neighbours, .. } = *live;
        Self { count: count as u64, polarisation, dispersion, clusters: clusters as u64, mean_neighbours }
    }

    fn load(self) -> Self::Live {
        let mut live = flock::Measures::default();
        live.count = self.count as usize;
        live.polarisation = self.polarisation;
        live.dispersion = self.dispersion;
        live.clusters = self.clusters as usize;
        live.mean_neighbours = self.mean_neighbours;
        live
    }
}
