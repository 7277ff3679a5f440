//! Takes one avatar along its route for one tick, round any other that is in its way.

use ecotone_contract::Vector;

use super::{
    Arrival, Avatar,
    avatar::within_a_turn,
    plan::{Route, RouteEnd},
    traffic::Surroundings,
};
use crate::{area::Area, kernel::Clock, scenario::avatars::Movement};

/// An avatar that has come no nearer for so many seconds is stuck, however it moves. So every move ends.
const MAX_FUTILE_SECONDS: u8 = 10;
/// The turns that it tries in order to get round another, in degrees.
const SWERVES: [f32; 6] = [15.0, 30.0, 45.0, 60.0, 80.0, 100.0];

/// A move that is under way.
#[derive(Clone, Debug)]
pub(crate) struct Journey {
    pub target: Vector,
    /// `None` while it waits for one.
    pub route: Option<Route>,
    /// The tick since which it has waited.
    pub asked_at: u32,
    /// Ticks of driving since the last of the checks that are made once a second, and where it was then.
    pub unchecked_ticks: u32,
    pub checked_place: Vector,
    pub least_way_left: f32,
    pub futile_seconds: u8,
    /// While it is off its route to get round another, whether it keeps that on its left.
    pub swerves_right: Option<bool>,
}

impl Journey {
    pub fn new(from: Vector, target: Vector, tick: u32) -> Self {
        Self {
            target,
            route: None,
            asked_at: tick,
            unchecked_ticks: 0,
            checked_place: from,
            least_way_left: f32::MAX,
            futile_seconds: 0,
            swerves_right: None,
        }
    }

    pub fn keeps_within(&self, bounds: Area) -> bool {
        self.route.iter().flat_map(|route| &route.corners).all(|&corner| bounds.widened(1.0).holds(corner))
    }

    fn is_stuck(&mut self, place: Vector, way_left: f32, movement: &Movement, clock: Clock) -> bool {
        self.unchecked_ticks = self.unchecked_ticks.saturating_add(1);
        if self.unchecked_ticks < clock.ticks_in(1.0) {
            return false;
        }
        self.futile_seconds = self.futile_seconds.saturating_add(1);
        if way_left < self.least_way_left - movement.stuck_distance {
            self.least_way_left = way_left;
            self.futile_seconds = 0;
        }
        // One that has just turned back may have moved, and yet be where it was.
        let has_stood = self.checked_place.ground_distance(place) < movement.stuck_distance;
        self.unchecked_ticks = 0;
        self.checked_place = place;
        self.futile_seconds > if has_stood { 0 } else { MAX_FUTILE_SECONDS }
    }
}

impl Route {
    fn length_from(&self, mut place: Vector) -> f32 {
        self.corners
            .iter()
            .rev()
            .map(|&corner| std::mem::replace(&mut place, corner).ground_distance(corner))
            .sum()
    }

    /// Where `distance` along it leads, and how many corners are left there.
    fn follow(&self, mut place: Vector, mut distance: f32) -> (Vector, usize) {
        for (beyond, &corner) in self.corners.iter().enumerate().rev() {
            let leg = place.ground_distance(corner);
            if leg > distance {
                return (place + (corner - place) * (distance / leg), beyond + 1);
            }
            place = corner;
            distance -= leg;
        }
        (place, 0)
    }
}

/// Returns how its journey ended, if it did.
pub(super) fn drive(avatar: &mut Avatar, around: &Surroundings, clock: Clock) -> Option<Arrival> {
    let movement = around.movement;
    let here = avatar.position.flat();
    let journey = avatar.journey.as_mut()?;
    let route = journey.route.as_mut()?;
    let way_left = route.length_from(here);
    let gain = movement.acceleration * clock.seconds;
    // The speed from which it can just stop in time, if it loses `gain` at each tick.
    let safe = (gain * gain / 4.0 + 2.0 * movement.acceleration * way_left).sqrt() - gain / 2.0;
    let safe = if route.ending == RouteEnd::Onward { f32::MAX } else { safe.max(gain) };
    avatar.speed = (avatar.speed + gain).min(safe).min(movement.speed);

    let (mut there, corners_left) = route.follow(here, avatar.speed * clock.seconds);
    let is_off_route = journey.swerves_right.is_some();
    if avatar.avoids_avatars && around.is_crowded(here, there, journey.target) {
        let sides = journey.swerves_right.map_or([true, false], |right| [right, !right]);
        let swerve = sides
            .into_iter()
            .find_map(|right| Some((swerve(around, here, there, journey.target, right)?, right)));
        if let Some((to, right)) = swerve {
            there = to;
            journey.swerves_right = Some(right);
        } else {
            there = here;
            avatar.speed = 0.0;
        }
        // The other may be standing on the corner.
        if let [.., after, _] = route.corners[..]
            && around.is_clear(there, after)
        {
            route.corners.pop();
        }
    } else if is_off_route && route.corners.last().is_some_and(|&corner| !around.is_clear(here, corner)) {
        journey.route = None;
        journey.asked_at = clock.tick;
        journey.swerves_right = None;
        return None;
    } else {
        route.corners.truncate(corners_left);
        journey.swerves_right = None;
    }

    avatar.position = around.grounded(there);
    if there != here {
        let bearing = libm::atan2f(there.x - here.x, there.z - here.z).to_degrees();
        let error = within_a_turn(bearing - avatar.heading + 180.0) - 180.0;
        let most = movement.turn_rate * clock.seconds;
        avatar.heading =
            within_a_turn(if error.abs() <= most { bearing } else { avatar.heading + most.copysign(error) });
    }
    match (route.corners.is_empty(), route.ending) {
        (true, RouteEnd::Target) => Some(Arrival::Target),
        (true, RouteEnd::Nearest) => Some(Arrival::Nearest),
        (true, RouteEnd::Onward) => {
            *journey = Journey::new(there, journey.target, clock.tick);
            None
        }
        (false, _) => journey.is_stuck(there, way_left, movement, clock).then_some(Arrival::Stuck),
    }
}

/// The step to one side that turns least, and is free.
fn swerve(around: &Surroundings, here: Vector, there: Vector, target: Vector, right: bool) -> Option<Vector> {
    let step = there - here;
    let turned = |degrees: f32| {
        let (sin, cos) = libm::sincosf(if right { degrees } else { -degrees }.to_radians());
        here + Vector::new(step.x * cos + step.z * sin, 0.0, step.z * cos - step.x * sin)
    };
    // Going round one that stands on the target would lead nowhere.
    let steps = SWERVES.into_iter().filter(|_| !around.is_taken(here, there, target));
    steps.map(turned).find(|&to| !around.is_crowded(here, to, target) && around.is_clear(here, to))
}
