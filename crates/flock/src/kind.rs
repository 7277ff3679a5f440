//! The limits and weights that boids of one species share.

use serde::{Deserialize, Serialize};

use crate::error::{FlockError, MAX_MAGNITUDE, check_range};

/// The most that [`Kind::nearest`] may be.
pub(crate) const MAX_NEAREST: usize = 32;

/// The view threshold of a boid that sees all round: below -1, so that rounding hides nothing straight behind.
pub(crate) const ALL_ROUND: f32 = -2.0;

/// How one species flies under [`Rule::Reynolds`](crate::Rule::Reynolds). Lengths are in world units and
/// times in seconds. A boid flocks with its own kind, and predators hunt every kind that is not one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
pub struct Kind {
    /// It never flies slower.
    pub min_speed: f32,
    /// It never flies faster.
    pub max_speed: f32,
    /// The cap on the weighted sum of all forces.
    pub max_acceleration: f32,
    /// How far it sees flockmates and, if it is a predator, prey.
    pub perception: f32,
    /// The full angle of its cone of view.
    pub view_degrees: f32,
    /// Heed only this many of the nearest neighbours, and any that tie with the last; 0 heeds all. CPU only.
    pub nearest: u32,
    /// Neighbours closer than this push it away.
    pub separation_radius: f32,
    /// Weight of the push from close neighbours.
    pub separation_weight: f32,
    /// Weight of matching the neighbours' mean velocity.
    pub alignment_weight: f32,
    /// Weight of the pull to the neighbours' centroid.
    pub cohesion_weight: f32,
    /// Weight of turning to its goal.
    pub goal_weight: f32,
    /// Weight of holding level flight, midway between its two speeds.
    pub cruise_weight: f32,
    /// The sideways acceleration of the slow turns that boids without a goal make together.
    pub wheel_weight: f32,
    /// The size of a random acceleration, drawn anew each step.
    pub noise: f32,
    /// The bottom of the band above the ground in which it likes to fly.
    pub min_height: f32,
    /// The top of that band.
    pub max_height: f32,
    /// Weight of returning to that band.
    pub height_weight: f32,
    /// How far from a border of the sky it starts to turn back; at most a quarter of the sky is used.
    pub border_margin: f32,
    /// The acceleration inwards at the border itself.
    pub border_weight: f32,
    /// How far ahead it checks for ground and obstacles.
    pub look_ahead: f32,
    /// The radius of the sphere that it sweeps ahead.
    pub probe_radius: f32,
    /// The acceleration along the first clear direction.
    pub obstacle_weight: f32,
    /// How far it sees predators.
    pub flee_radius: f32,
    /// The acceleration away from the predators that it sees.
    pub flee_weight: f32,
    /// Whether it hunts, and others flee from it.
    pub predator: bool,
    /// Weight of a predator's turning to the nearest prey that it sees.
    pub attack_weight: f32,
    /// Prey closer than this to a predator is caught; 0 leaves kills to the caller.
    pub catch_distance: f32,
    /// Fatigue gained a second in flight; 0 leaves rest to the caller.
    pub fatigue_rate: f32,
    /// Fatigue lost a second at rest.
    pub recovery_rate: f32,
    /// The fatigue at which it starts down.
    pub landing_fatigue: f32,
    /// The fatigue at which it takes off again.
    pub take_off_fatigue: f32,
    /// The acceleration downwards of a landing boid.
    pub descent_weight: f32,
}

impl Default for Kind {
    /// A small flocking bird.
    fn default() -> Self {
        Self {
            min_speed: 3.0,
            max_speed: 8.0,
            max_acceleration: 12.0,
            perception: 8.0,
            view_degrees: 290.0,
            nearest: 0,
            separation_radius: 2.5,
            separation_weight: 4.0,
            alignment_weight: 1.2,
            cohesion_weight: 0.5,
            goal_weight: 0.8,
            cruise_weight: 0.5,
            wheel_weight: 2.0,
            noise: 1.5,
            min_height: 8.0,
            max_height: 22.0,
            height_weight: 4.0,
            border_margin: 40.0,
            border_weight: 8.0,
            look_ahead: 6.0,
            probe_radius: 0.4,
            obstacle_weight: 40.0,
            flee_radius: 12.0,
            flee_weight: 14.0,
            predator: false,
            attack_weight: 2.0,
            catch_distance: 0.0,
            fatigue_rate: 0.0,
            recovery_rate: 0.1,
            landing_fatigue: 0.8,
            take_off_fatigue: 0.3,
            descent_weight: 6.0,
        }
    }
}

impl Kind {
    /// A solitary predator, faster and keener than the default bird but slower to turn.
    pub fn hawk() -> Self {
        Self {
            min_speed: 4.0,
            max_speed: 10.0,
            max_acceleration: 9.0,
            perception: 24.0,
            separation_radius: 12.0,
            separation_weight: 12.0,
            alignment_weight: 0.0,
            cohesion_weight: 0.0,
            wheel_weight: 3.0,
            noise: 0.5,
            min_height: 12.0,
            max_height: 30.0,
            look_ahead: 10.0,
            predator: true,
            ..Self::default()
        }
    }

    /// Checks every value.
    ///
    /// # Errors
    /// Names the first key that is out of range, and the range.
    pub fn validate(&self) -> Result<(), FlockError> {
        check_range("max_speed", self.max_speed, 0.001..=MAX_MAGNITUDE)?;
        check_range("min_speed", self.min_speed, 0.0..=self.max_speed)?;
        check_range("perception", self.perception, 0.001..=MAX_MAGNITUDE)?;
        check_range("view_degrees", self.view_degrees, 0.0..=360.0)?;
        check_range("nearest", self.nearest as f32, 0.0..=MAX_NEAREST as f32)?;
        check_range("max_height", self.max_height, 0.0..=MAX_MAGNITUDE)?;
        check_range("min_height", self.min_height, 0.0..=self.max_height)?;
        check_range("landing_fatigue", self.landing_fatigue, 0.0..=1.0)?;
        check_range("take_off_fatigue", self.take_off_fatigue, 0.0..=self.landing_fatigue)?;
        [
            ("max_acceleration", self.max_acceleration),
            ("separation_radius", self.separation_radius),
            ("separation_weight", self.separation_weight),
            ("alignment_weight", self.alignment_weight),
            ("cohesion_weight", self.cohesion_weight),
            ("goal_weight", self.goal_weight),
            ("cruise_weight", self.cruise_weight),
            ("wheel_weight", self.wheel_weight),
            ("noise", self.noise),
            ("height_weight", self.height_weight),
            ("border_margin", self.border_margin),
            ("border_weight", self.border_weight),
            ("look_ahead", self.look_ahead),
            ("probe_radius", self.probe_radius),
            ("obstacle_weight", self.obstacle_weight),
            ("flee_radius", self.flee_radius),
            ("flee_weight", self.flee_weight),
            ("attack_weight", self.attack_weight),
            ("catch_distance", self.catch_distance),
            ("fatigue_rate", self.fatigue_rate),
            ("recovery_rate", self.recovery_rate),
            ("descent_weight", self.descent_weight),
        ]
        .into_iter()
        .try_for_each(|(key, value)| check_range(key, value, 0.0..=MAX_MAGNITUDE))
    }

    /// cos·|cos| of half the angle of view, which tests the cone without a square root.
    pub(crate) fn view_threshold(&self) -> f32 {
        if self.view_degrees >= 360.0 {
            return ALL_ROUND;
        }
        let cosine = libm::cosf(self.view_degrees.to_radians() / 2.0);
        cosine * cosine.abs()
    }
}
