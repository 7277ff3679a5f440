//! The full rule: a weighted sum of urges, capped and integrated.
//!
//! Where the shader branches, this computes both sides and chooses by a mask.

use super::probe::Probe;
use super::senses::{Observers, Senses, ViewCones};
use super::{Kernel, StepContext, StepReport, TickParams};
use crate::cpu::search::Scratch;
use crate::lanes::{LANES, Lanes, each_lane};
use crate::random::RandomStream;
use crate::record::{Block, Motion, Traits, store_transposed, tag};
use crate::vector::Vec3;
use crate::{Kind, Settings, Wind};

/// A landing boid this close to the ground has landed.
const LANDING_HEIGHT: f32 = 0.5;

/// The cosine below which a wanted direction counts as straight behind.
const ABOUT_TURN: f32 = -0.99;

/// Cycles a unit of the wave that makes flocks wheel.
const WHEEL_FREQUENCY: f32 = 1.0 / 230.0;

#[derive(Clone, Copy)]
pub(crate) struct ReynoldsKernel {
    view_threshold: f32,
}

impl ReynoldsKernel {
    pub fn new(kind: &Kind) -> Self {
        Self { view_threshold: kind.view_threshold() }
    }
}

impl Kernel for ReynoldsKernel {
    #[inline(always)]
    fn advance<L: Lanes>(
        &self,
        context: &StepContext<'_>,
        block: usize,
        motion: &mut Motion<L>,
        trait_rows: Option<&mut Block>,
        scratch: &mut Scratch,
        report: &mut StepReport,
    ) {
        let StepContext { settings, tick_params, .. } = *context;
        let traits = Traits::load(&context.own_snapshot().traits[block]);
        let cones = ViewCones::new(motion, self.view_threshold);
        let senses = Observers { context, block, motion, traits: &traits, cones }.sense(scratch);
        let random = RandomStream::new(tick_params.key, motion.key).direction(settings.space.is_flat());
        let kind = &settings.kinds[context.group];
        let mut flight = FlightStep { settings, kind, tick_params, senses, random, motion: *motion, traits };

        let flying = traits.is_airborne().unless(senses.caught);
        let resting = traits.is(tag::RESTING);
        flight.stop_with(senses.caught, tag::CAUGHT);
        flight.fly(flying);
        flight.update_fatigue(flying);
        if resting.any() {
            flight.rest(resting);
        }
        *motion = flight.motion;
        if let Some(rows) = trait_rows {
            store_transposed(flight.traits.fields(), rows);
        }
        let died = each_lane(flight.traits.is_dead().unless(traits.is_dead()).bits());
        for lane in died.filter(|lane| block * LANES + lane < context.own_snapshot().count()) {
            report.deaths.push([motion.slot.words()[lane], senses.catcher.words()[lane]]);
        }
    }
}

/// One step of eight boids of one kind. Methods that take a mask leave the other boids as they are.
struct FlightStep<'a, L> {
    settings: &'a Settings,
    kind: &'a Kind,
    tick_params: TickParams,
    senses: Senses<L>,
    random: Vec3<L>,
    motion: Motion<L>,
    traits: Traits<L>,
}

impl<L: Lanes> FlightStep<'_, L> {
    #[inline(always)]
    fn rest(&mut self, mask: L) {
        let Self { settings, kind, senses, .. } = *self;
        let fatigue = (self.traits.fatigue - kind.recovery_rate * settings.step_seconds).max(L::zero());
        self.traits.fatigue = mask.select(fatigue, self.traits.fatigue);
        let rising = mask & (fatigue.le(L::splat(kind.take_off_fatigue)) | senses.threat.has_direction());
        let away = senses.threat.level().direction_or(self.random.level().direction_or(Vec3::east()));
        let heading = settings.space.project(away + Vec3::up()).direction_or(away);
        self.motion.velocity = Vec3::select(rising, heading * self.cruise_speed(), self.motion.velocity);
        self.traits.set_activity(rising, tag::FLYING);
    }

    #[inline(always)]
    fn fly(&mut self, mask: L) {
        let Self { settings, kind, traits, motion: Motion { position, velocity, .. }, .. } = *self;
        let heading = velocity.direction_or(self.random);
        let to_goal = settings.space.offset(position, traits.aim);
        // Near its goal a boid keeps less distance from the ground and obstacles, so that it can reach a goal on the
        // ground.
        let max_clearance = self.has_goal().select(to_goal.length() * 0.5, L::splat(f32::MAX));

        let mut urges = self.social_urges() + self.course_urges(heading, to_goal);
        urges.y = urges.y + self.lift(max_clearance);
        urges += self.border_push();
        let probe = Probe {
            settings,
            from: position,
            radius: kind.probe_radius,
            reach: max_clearance.min(L::splat(kind.look_ahead)),
            avoids_ground: traits.is(tag::FLYING),
        };
        let detour = probe.detour(heading, mask);
        let steered = traits.tag.has(tag::STEERED | tag::ACTIVITY, tag::STEERED | tag::FLYING);
        if steered.any() {
            // Steering is ignored while a boid is going round an obstacle.
            let steering = Vec3::select(detour.has_direction(), Vec3::zero(), self.steering(heading));
            urges = Vec3::select(steered, steering, urges);
        }
        let force = self.capped(settings.space.project(urges + detour.scale(kind.obstacle_weight)));
        let wanted = velocity + force.scale(settings.step_seconds);
        let speed = wanted
            .length()
            .max(traits.speed_factor * kind.min_speed)
            .min(traits.speed_factor * kind.max_speed);
        let mut moving = wanted.direction_or(heading) * speed;
        let wind = wind_at(&settings.wind, position, self.tick_params);
        let mut moved = position + (moving + wind).scale(settings.step_seconds);

        settings.space.confine(&mut moved, &mut moving);
        if let Some(floor) = self.floor_below(moved) {
            moving.y = moved.y.lt(floor).select(moving.y.abs(), moving.y);
            moved.y = moved.y.max(floor);
        }
        self.motion.position = Vec3::select(mask, moved, position);
        self.motion.velocity = Vec3::select(mask, moving, velocity);
    }

    #[inline(always)]
    fn capped(&self, force: Vec3<L>) -> Vec3<L> {
        let strength = force.length();
        let most = L::splat(self.kind.max_acceleration);
        Vec3::select(most.lt(strength), force * (most / strength), force)
    }

    /// The urge to the velocity that a mind asks for.
    #[inline(always)]
    fn steering(&self, heading: Vec3<L>) -> Vec3<L> {
        let Self { settings, kind, traits, motion, .. } = self;
        let urge = self.capped((traits.aim - motion.velocity).scale(1.0 / settings.step_seconds));
        // Braking never takes a boid below its least speed, so a random push starts the about-turn.
        let reverses = traits.aim.direction_or(heading).dot(heading).lt(L::splat(ABOUT_TURN));
        urge + self.random.scale(kind.max_acceleration).only(reverses)
    }

    #[inline(always)]
    fn social_urges(&self) -> Vec3<L> {
        let Self { kind, senses, .. } = self;
        let overlap_push = L::splat(kind.max_acceleration) & senses.coincident;
        let flocking =
            senses.alignment.scale(kind.alignment_weight) + senses.cohesion.scale(kind.cohesion_weight);
        senses.separation.scale(kind.separation_weight)
            + self.random * (overlap_push + kind.noise)
            + flocking.only(self.traits.is(tag::FLYING))
            + senses.threat.direction_or(Vec3::zero()).scale(kind.flee_weight)
    }

    /// The urge to its goal, or else to its prey, or else to wheel. A landing boid has none.
    #[inline(always)]
    fn course_urges(&self, heading: Vec3<L>, to_goal: Vec3<L>) -> Vec3<L> {
        let Self { kind, senses, traits, motion: Motion { position, velocity, .. }, .. } = *self;
        let phase = self.tick_params.wheel_phase;
        let turn =
            wave(position.x * WHEEL_FREQUENCY + phase) + wave(position.z * WHEEL_FREQUENCY - 2.0 * phase);
        let mut urge = (heading.level() * self.cruise_speed() - velocity).scale(kind.cruise_weight)
            + heading.sideways() * (turn * (0.5 * kind.wheel_weight));
        if kind.predator {
            let attack =
                senses.prey.direction_or(heading) * (traits.speed_factor * kind.max_speed) - velocity;
            urge = Vec3::select(senses.prey.has_direction(), attack.scale(kind.attack_weight), urge);
        }
        let homing = (to_goal.direction_or(heading) * self.cruise_speed() - velocity).scale(kind.goal_weight);
        Vec3::select(self.has_goal(), homing, urge).only(traits.is(tag::FLYING))
    }

    /// The upward urge: into its band of heights, or down to land.
    #[inline(always)]
    fn lift(&self, max_clearance: L) -> L {
        let kind = self.kind;
        let position = self.motion.position;
        let Some(floor) = self.floor_below(position) else { return L::zero() };
        let height = position.y - floor;
        let outside = (max_clearance.min(L::splat(kind.min_height)) - height).max(L::zero())
            - (height - kind.max_height).max(L::zero());
        let lift = (outside * (1.0 / kind.min_height.max(1.0))).max(L::splat(-1.0)) * kind.height_weight;
        self.traits.is(tag::LANDING).select(L::splat(-kind.descent_weight), lift)
    }

    #[inline(always)]
    fn border_push(&self) -> Vec3<L> {
        if self.settings.space.wraps {
            return Vec3::zero();
        }
        let Vec3 { x, y, z } = self.motion.position;
        Vec3::new(self.border_push_along(0, x), self.border_push_along(1, y), self.border_push_along(2, z))
    }

    /// Grows from nothing at the margin to the full weight at the border. `lift` takes care of the floor.
    #[inline(always)]
    fn border_push_along(&self, axis: usize, at: L) -> L {
        let space = &self.settings.space;
        let margin = self.kind.border_margin.min(0.25 * space.side(axis)).max(1e-6);
        let low =
            if axis == 1 { L::zero() } else { (L::splat(space.min[axis] + margin) - at).max(L::zero()) };
        let high = (at - (space.max[axis] - margin)).max(L::zero());
        (low - high) * (self.kind.border_weight / margin)
    }

    #[inline(always)]
    fn update_fatigue(&mut self, mask: L) {
        let Self { settings, kind, traits, motion: Motion { position, .. }, .. } = *self;
        let landing = mask & traits.is(tag::LANDING);
        let mask = if kind.fatigue_rate == 0.0 { landing } else { mask };
        let fatigue = (traits.fatigue + kind.fatigue_rate * settings.step_seconds).min(L::splat(1.0));
        self.traits.fatigue = mask.select(fatigue, traits.fatigue);
        let mut landed = L::zero();
        if landing.any() {
            // With no floor to land on, a boid rests where it is.
            let floor = self.floor_below(position).unwrap_or(position.y);
            landed = landing & (position.y - floor).le(L::splat(LANDING_HEIGHT));
            self.motion.position.y = landed.select(floor, position.y);
        }
        self.traits.set_activity(mask & L::splat(kind.landing_fatigue).le(fatigue), tag::LANDING);
        self.stop_with(mask & L::splat(1.0).le(fatigue), tag::EXHAUSTED);
        self.stop_with(landed, tag::RESTING);
    }

    #[inline(always)]
    fn stop_with(&mut self, mask: L, activity: u32) {
        self.traits.set_activity(mask, activity);
        self.motion.velocity = Vec3::select(mask, Vec3::zero(), self.motion.velocity);
    }

    /// The height that a boid cannot go below. There is none in 2D, nor in a torus without ground.
    #[inline(always)]
    fn floor_below(&self, position: Vec3<L>) -> Option<L> {
        let space = &self.settings.space;
        match &self.settings.ground {
            _ if space.is_flat() => None,
            Some(ground) => Some(ground.height_below(position).clamp(space.min[1], space.max[1])),
            None if space.wraps => None,
            None => Some(L::splat(space.min[1])),
        }
    }

    #[inline(always)]
    fn has_goal(&self) -> L {
        self.traits.tag.has(tag::HAS_GOAL, tag::HAS_GOAL)
    }

    #[inline(always)]
    fn cruise_speed(&self) -> L {
        self.traits.speed_factor * (0.5 * (self.kind.min_speed + self.kind.max_speed))
    }
}

#[inline(always)]
pub(crate) fn wind_at<L: Lanes>(wind: &Wind, position: Vec3<L>, tick_params: TickParams) -> Vec3<L> {
    let cycles = position.scale(1.0 / wind.gust_size);
    let phase = tick_params.gust_phase;
    let gust = Vec3::new(wave(cycles.z + phase), L::zero(), wave(cycles.x + phase));
    Vec3::splat(wind.velocity) + gust.scale(wind.gust_speed)
}

/// Like sin(2π·cycles), but made of parabolas, which the CPU and the GPU compute alike.
#[inline(always)]
fn wave<L: Lanes>(cycles: L) -> L {
    let ramp = L::splat(1.0) - (cycles - cycles.floor()) * 2.0;
    ramp * 4.0 * (L::splat(1.0) - ramp.abs())
}
