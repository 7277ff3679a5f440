//! One member of a flock.

use serde::{Deserialize, Serialize};

use crate::error::{FlockError, MAX_MAGNITUDE};

/// The whole state of one boid, so loading what was read continues the same history. y is up.
///
/// The flockers and Vicsek rules use only `id`, `position` and `velocity`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boid {
    /// Unique within the flock. It keys the boid's random numbers.
    pub id: u64,
    /// An index into [`Settings::kinds`](crate::Settings::kinds).
    pub kind: u8,
    /// Where it is.
    pub position: [f32; 3],
    /// Units a second, relative to the air.
    pub velocity: [f32; 3],
    /// A place to fly to. A predator with a goal does not hunt.
    pub goal: Option<[f32; 3]>,
    /// A velocity that a mind asks for. It replaces every urge and the goal; limits, obstacles and fatigue still apply.
    pub steering: Option<[f32; 3]>,
    /// Scales its kind's speeds.
    pub speed_factor: f32,
    /// Scales its kind's perception and flee radius.
    pub sight_factor: f32,
    /// Its weight in its neighbours' alignment and cohesion. A leader has more than 1.
    pub influence: f32,
    /// From 0, fresh, to 1, dead of exhaustion.
    pub fatigue: f32,
    /// What it is doing.
    pub activity: Activity,
}

/// What a boid is doing. It stays `Flying` unless its kind tires or a predator has a catch distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// In the air.
    #[default]
    Flying,
    /// Tired, and on its way down.
    Landing,
    /// Sitting until it recovers or a predator flushes it. Other boids ignore it.
    Resting,
    /// Killed by a predator. It stays where it was, and other boids ignore it.
    Caught,
    /// Dead of fatigue before it could land.
    Exhausted,
}

impl Activity {
    /// Whether the boid is flying or landing.
    pub fn is_airborne(self) -> bool {
        matches!(self, Self::Flying | Self::Landing)
    }

    /// Whether the boid is neither caught nor exhausted.
    pub fn is_alive(self) -> bool {
        !matches!(self, Self::Caught | Self::Exhausted)
    }
}

/// A boid that a step has killed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Death {
    /// The boid, as it now lies.
    pub boid: Boid,
    /// The id of the predator that caught it, unless it died of exhaustion.
    pub predator: Option<u64>,
}

impl Default for Boid {
    fn default() -> Self {
        Self {
            id: 0,
            kind: 0,
            position: [0.0; 3],
            velocity: [0.0; 3],
            goal: None,
            steering: None,
            speed_factor: 1.0,
            sight_factor: 1.0,
            influence: 1.0,
            fatigue: 0.0,
            activity: Activity::Flying,
        }
    }
}

impl Boid {
    #[inline]
    pub(crate) fn validate(&self, kinds: usize) -> Result<(), FlockError> {
        let is_factor = |factor: f32| (0.001..=1000.0).contains(&factor);
        let problem = if !is_in_range(self.position) {
            "has a position that is not a number within a million of 0"
        } else if !is_within(self.velocity, MAX_VELOCITY) {
            "has a velocity that is not a number within ten billion of 0"
        } else if !self.goal.is_none_or(is_in_range) || !self.steering.is_none_or(is_in_range) {
            "has a goal or steering that is not a number within a million of 0"
        } else if usize::from(self.kind) >= kinds {
            "is of a kind that the flock's settings do not list"
        } else if !is_factor(self.speed_factor) || !is_factor(self.sight_factor) {
            "has a speed or sight factor outside 0.001 to 1000"
        } else if !(0.0..=1000.0).contains(&self.influence) {
            "has an influence outside 0 to 1000"
        } else if !(0.0..=1.0).contains(&self.fatigue) {
            "has a fatigue outside 0 to 1"
        } else {
            return Ok(());
        };
        Err(FlockError::BadBoid { id: self.id, problem })
    }
}

/// More than the greatest speed of a kind times the greatest speed factor, so that what is read can be loaded.
const MAX_VELOCITY: f32 = 1e10;

#[inline]
pub(crate) fn is_in_range(vector: [f32; 3]) -> bool {
    is_within(vector, MAX_MAGNITUDE)
}

/// False for NaN too.
#[inline]
fn is_within(vector: [f32; 3], limit: f32) -> bool {
    vector.iter().all(|component| component.abs() <= limit)
}
