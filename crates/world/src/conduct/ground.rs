//! Getting about on foot.

use ecotone_contract::Vector;

use super::Actor;
use crate::{
    leg::Leg,
    route::{Corners, Ways, open_share},
};

/// A walk is checked for obstacles this far ahead.
const STRIDE_SECONDS: f32 = 3.0;
/// A walker stops this far short of an obstacle.
const CLEARANCE: f32 = 0.3;

impl Actor<'_> {
    /// Tiles a tick.
    #[inline]
    pub(super) fn walking_pace(&self) -> f32 {
        self.species.body.speed * self.species.vigour(self.animal) * self.clock.seconds
    }

    /// Returns `until`.
    #[inline]
    pub(super) fn stand(&mut self, until: u32) -> u32 {
        self.animal.leg = Leg::standing(self.here);
        until
    }

    /// Returns the tick of arrival.
    #[inline]
    fn step_to(&mut self, end: Vector, pace: f32) -> u32 {
        let duration = self.here.ground_distance(end) / pace;
        self.animal.set_out(Leg::between(
            self.here,
            self.stage.terrain.grounded(end),
            self.clock.tick,
            duration,
        ));
        self.animal.leg.arrives
    }

    /// Sets out on the next leg of a route, unless there is none. A straight run to the goal is cut to `ticks`.
    pub(super) fn walk_towards(
        &mut self,
        goal: Vector,
        pace: f32,
        ticks: u32,
        corners: &mut Corners,
    ) -> Option<u32> {
        self.stage.terrain.foresee(goal);
        let mut next = Ways::over(&self.stage.terrain).next_point(self.here, goal, corners)?;
        let share = pace * ticks as f32 / self.here.ground_distance(next);
        if next == goal && share < 1.0 {
            next = self.here + (next - self.here) * share;
        }
        Some(self.step_to(next, pace))
    }

    /// How far it can walk in the unit `direction`, up to `most`.
    #[inline]
    fn free_length(&self, direction: Vector, most: f32) -> f32 {
        let ahead = most + CLEARANCE;
        self.stage.terrain.foresee(self.here + direction * most);
        ahead * open_share(&self.stage.terrain.open, self.here, self.here + direction * ahead) - CLEARANCE
    }

    /// Walks on, unless it is up against something.
    pub(super) fn stride(&mut self, direction: Vector) -> Option<u32> {
        let pace = self.walking_pace();
        let most = pace * self.clock.ticks_in(STRIDE_SECONDS) as f32;
        let length = self.free_length(direction, most);
        (length > most.min(CLEARANCE) / 2.0).then(|| self.step_to(self.here + direction * length, pace))
    }

    /// Runs for a second in the open direction that is nearest to the unit direction `away`.
    pub(super) fn bolt(&mut self, away: Vector) -> u32 {
        let pace = self.walking_pace();
        let most = pace * self.clock.ticks_in(1.0) as f32;
        // Swerving to the side that it already faces keeps it from dithering along a shore.
        let side = if away.turned(2).ground_distance(self.animal.facing()) < 2f32.sqrt() { 1 } else { -1 };
        let mut best = (0.0, away);
        for eighths in [0, 1, -1, 2, -2, 3, -3] {
            let direction = away.turned(eighths * side);
            let length = self.free_length(direction, most);
            if length > best.0 {
                best = (length, direction);
            }
            if length > most / 2.0 {
                break;
            }
        }
        if best.0 > 0.0 {
            self.step_to(self.here + best.1 * best.0, pace)
        } else {
            self.stand(self.clock.after(1.0))
        }
    }
}
