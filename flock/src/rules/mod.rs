//! What one boid does in one step, given what it senses. The shaders mirror these functions by name.

pub(crate) mod probe;
pub(crate) mod reynolds;

use crate::Settings;
use crate::random::step_key;

/// The period of the slow turns that flocks make together.
const WHEEL_SECONDS: f64 = 47.0;

/// All that a step takes from the seed and the tick.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub key: u32,
    pub gust_phase: f32,
    pub wheel_phase: f32,
}

impl Moment {
    pub fn new(settings: &Settings, tick: u64) -> Self {
        let seconds = tick as f64 * f64::from(settings.step_seconds);
        Self {
            key: step_key(settings.seed, tick),
            gust_phase: (seconds / f64::from(settings.wind.gust_seconds)).fract() as f32,
            wheel_phase: (seconds / WHEEL_SECONDS).fract() as f32,
        }
    }
}
