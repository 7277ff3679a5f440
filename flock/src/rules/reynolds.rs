//! The full rule: a weighted sum of urges, capped and integrated.

use super::Moment;
use super::probe::Probe;
use crate::random::Dice;
use crate::vector::Vec3;
use crate::{Activity, Boid, Kind, Settings};

/// A landing boid this close to the ground has landed.
const LANDING_HEIGHT: f32 = 0.5;

/// Cycles a unit of the wave that makes flocks wheel.
const WHEEL_FREQUENCY: f32 = 1.0 / 230.0;

/// What a boid makes of the boids that it sees. Every field is zero when it sees none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Senses {
    /// The sum of (own position - theirs) / distance² over close flockmates.
    pub separation: Vec3,
    /// Flockmates' mean velocity - own velocity.
    pub alignment: Vec3,
    /// Flockmates' centroid - own position.
    pub cohesion: Vec3,
    /// Whether a flockmate is on the same spot, where separation has no direction.
    pub coincident: bool,
    /// For prey, the sum of (own position - theirs) / distance² over predators.
    pub threat: Vec3,
    /// For prey, whether a predator is within its catch distance.
    pub caught: bool,
    /// For a predator, the offset to the nearest prey.
    pub prey: Vec3,
}

/// One step for the boids of one kind.
pub(crate) struct Flight<'a> {
    pub settings: &'a Settings,
    pub kind: &'a Kind,
    pub moment: Moment,
}

impl Flight<'_> {
    #[inline(always)]
    pub fn advance(&self, boid: &mut Boid, senses: &Senses, dice: Dice) {
        if !boid.activity.is_alive() {
            return;
        }
        if senses.caught {
            halt(boid, Activity::Caught);
        } else if boid.activity == Activity::Resting {
            self.rest(boid, senses, dice);
        } else {
            self.fly(boid, senses, dice);
            self.tire(boid);
        }
    }

    #[inline(always)]
    fn rest(&self, boid: &mut Boid, senses: &Senses, dice: Dice) {
        let Self { settings, kind, .. } = self;
        boid.fatigue = (boid.fatigue - kind.recovery_rate * settings.step_seconds).max(0.0);
        if boid.fatigue <= kind.take_off_fatigue || senses.threat != Vec3::ZERO {
            let away = Vec3([senses.threat[0], 0.0, senses.threat[2]]).direction_or(dice.direction(true));
            let heading = settings.space.project(away + Vec3::UP).direction_or(away);
            boid.velocity = (heading * self.cruise_speed(boid)).0;
            boid.activity = Activity::Flying;
        }
    }

    #[inline(always)]
    fn fly(&self, boid: &mut Boid, senses: &Senses, dice: Dice) {
        let Self { settings, kind, .. } = self;
        let (mut position, mut velocity) = (Vec3(boid.position), Vec3(boid.velocity));
        let random = dice.direction(settings.space.is_flat());
        let heading = velocity.direction_or(random);
        let to_goal = boid.goal.map(|goal| settings.space.offset(position, Vec3(goal)));
        // Near its goal a boid dares to fly lower, so that it can reach one on the ground.
        let daring = to_goal.map_or(f32::MAX, |offset| 0.5 * offset.length());

        let mut force = match boid.steering {
            Some(wanted) => (Vec3(wanted) - velocity) * (1.0 / settings.step_seconds),
            None => {
                self.social_urges(boid, senses, random)
                    + self.course_urges(boid, senses, heading, to_goal)
                    + Vec3::UP * self.lift(boid, daring)
            }
        };
        force += self.border_push(position);
        let probe = Probe {
            settings,
            from: position,
            radius: kind.probe_radius,
            reach: kind.look_ahead.min(daring),
            heeds_ground: boid.activity != Activity::Landing,
        };
        if let Some(direction) = probe.detour(heading) {
            force += direction * kind.obstacle_weight;
        }

        force = settings.space.project(force);
        let strength = force.length();
        if strength > kind.max_acceleration {
            force = force * (kind.max_acceleration / strength);
        }
        velocity += force * settings.step_seconds;
        let speed =
            velocity.length().clamp(kind.min_speed * boid.speed_factor, kind.max_speed * boid.speed_factor);
        velocity = velocity.direction_or(heading) * speed;
        position += (velocity + self.wind_at(position)) * settings.step_seconds;

        settings.space.confine(&mut position, &mut velocity);
        if let Some(floor) = self.floor_below(position).filter(|&floor| position[1] < floor) {
            (position[1], velocity[1]) = (floor, velocity[1].abs());
        }
        (boid.position, boid.velocity) = (position.0, velocity.0);
    }

    #[inline(always)]
    fn social_urges(&self, boid: &Boid, senses: &Senses, random: Vec3) -> Vec3 {
        let kind = self.kind;
        let jostle = if senses.coincident { kind.max_acceleration } else { 0.0 };
        let mut force = senses.separation * kind.separation_weight + random * (kind.noise + jostle);
        if boid.activity == Activity::Flying {
            force += senses.alignment * kind.alignment_weight + senses.cohesion * kind.cohesion_weight;
        }
        force + senses.threat.direction_or(Vec3::ZERO) * kind.flee_weight
    }

    /// The urge to its goal, or else to its prey, or else to wheel.
    #[inline(always)]
    fn course_urges(&self, boid: &Boid, senses: &Senses, heading: Vec3, to_goal: Option<Vec3>) -> Vec3 {
        let kind = self.kind;
        let (velocity, cruise_speed) = (Vec3(boid.velocity), self.cruise_speed(boid));
        let level = Vec3([heading[0], 0.0, heading[2]]);
        if boid.activity == Activity::Landing {
            Vec3::ZERO
        } else if let Some(offset) = to_goal {
            (offset.direction_or(heading) * cruise_speed - velocity) * kind.goal_weight
        } else if senses.prey != Vec3::ZERO {
            let top_speed = kind.max_speed * boid.speed_factor;
            (senses.prey.direction_or(heading) * top_speed - velocity) * kind.attack_weight
        } else {
            let [x, _, z] = boid.position;
            let phase = self.moment.wheel_phase;
            let turn = 0.5 * (wave(x * WHEEL_FREQUENCY + phase) + wave(z * WHEEL_FREQUENCY - 2.0 * phase));
            (level * cruise_speed - velocity) * kind.cruise_weight
                + Vec3([level[2], 0.0, -level[0]]) * (turn * kind.wheel_weight)
        }
    }

    /// The upward urge: into its band of heights, or down to land.
    #[inline(always)]
    fn lift(&self, boid: &Boid, daring: f32) -> f32 {
        let kind = self.kind;
        let Some(floor) = self.floor_below(Vec3(boid.position)) else { return 0.0 };
        if boid.activity == Activity::Landing {
            return -kind.descent_weight;
        }
        let height = boid.position[1] - floor;
        let outside = (kind.min_height.min(daring) - height).max(0.0) - (height - kind.max_height).max(0.0);
        kind.height_weight * (outside / kind.min_height.max(1.0)).max(-1.0)
    }

    /// Grows from nothing at the margin to the full weight at the border. `lift` takes care of the floor.
    #[inline(always)]
    fn border_push(&self, position: Vec3) -> Vec3 {
        let space = &self.settings.space;
        let mut push = Vec3::ZERO;
        if !space.wraps {
            for axis in 0..3 {
                let margin = self.kind.border_margin.min(0.25 * space.size()[axis]).max(1e-6);
                let low = if axis == 1 { 0.0 } else { (space.min[axis] + margin - position[axis]).max(0.0) };
                let high = (position[axis] - (space.max[axis] - margin)).max(0.0);
                push[axis] = (low - high) * (self.kind.border_weight / margin);
            }
        }
        push
    }

    #[inline(always)]
    fn wind_at(&self, position: Vec3) -> Vec3 {
        let (wind, phase) = (&self.settings.wind, self.moment.gust_phase);
        let cycles = position * (1.0 / wind.gust_size);
        Vec3(wind.velocity) + Vec3([wave(cycles[2] + phase), 0.0, wave(cycles[0] + phase)]) * wind.gust_speed
    }

    #[inline(always)]
    fn tire(&self, boid: &mut Boid) {
        let Self { settings, kind, .. } = self;
        if kind.fatigue_rate == 0.0 && boid.activity == Activity::Flying {
            return;
        }
        boid.fatigue = (boid.fatigue + kind.fatigue_rate * settings.step_seconds).min(1.0);
        // With no floor to land on, a boid rests where it is.
        let floor = self.floor_below(Vec3(boid.position)).unwrap_or(boid.position[1]);
        if boid.activity == Activity::Landing && boid.position[1] - floor <= LANDING_HEIGHT {
            boid.position[1] = floor;
            halt(boid, Activity::Resting);
        } else if boid.fatigue >= 1.0 {
            halt(boid, Activity::Exhausted);
        } else if boid.fatigue >= kind.landing_fatigue {
            boid.activity = Activity::Landing;
        }
    }

    /// The height that a boid cannot go below. There is none in 2D, nor in a torus without ground.
    #[inline(always)]
    fn floor_below(&self, position: Vec3) -> Option<f32> {
        let space = &self.settings.space;
        match &self.settings.ground {
            _ if space.is_flat() => None,
            Some(ground) => {
                Some(ground.height_at(position[0], position[2]).clamp(space.min[1], space.max[1]))
            }
            None => (!space.wraps).then_some(space.min[1]),
        }
    }

    #[inline(always)]
    fn cruise_speed(&self, boid: &Boid) -> f32 {
        0.5 * (self.kind.min_speed + self.kind.max_speed) * boid.speed_factor
    }
}

#[inline(always)]
fn halt(boid: &mut Boid, activity: Activity) {
    (boid.activity, boid.velocity) = (activity, [0.0; 3]);
}

/// Like sin(2π·cycles), but made of parabolas, which the CPU and the GPU compute alike.
#[inline(always)]
fn wave(cycles: f32) -> f32 {
    let ramp = 1.0 - 2.0 * (cycles - cycles.floor());
    4.0 * ramp * (1.0 - ramp.abs())
}
