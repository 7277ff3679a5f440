//! Motion in straight legs. A position is worked out when it is asked for, so walking costs nothing per tick.

use ecotone_contract::Vector;

use super::Clock;

/// Steady motion that stops at `end`. Positions are worked out backwards from there, so that arrivals are exact.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Leg {
    pub end: Vector,
    /// The distance covered in each tick.
    pub velocity: Vector,
    pub arrives: u32,
}

impl Leg {
    #[inline]
    pub fn standing(place: Vector) -> Self {
        Self { end: place, velocity: Vector::ZERO, arrives: 0 }
    }

    /// Leaves `from` at `tick` and takes `duration` ticks, rounded up.
    #[inline]
    pub fn between(from: Vector, end: Vector, tick: u32, duration: f32) -> Self {
        // Not `ceil`: a leg that was measured out as a whole number of ticks must not gain one by rounding.
        let ticks = ((duration + 0.98) as u32).max(1);
        Self { end, velocity: (end - from) * (1.0 / ticks as f32), arrives: tick.saturating_add(ticks) }
    }

    /// In tiles a second. One that `coasts`, as a bird in the air does, does not stop at the end.
    #[inline]
    pub fn velocity_at(&self, clock: Clock, coasts: bool) -> Vector {
        let moving = (clock.tick < self.arrives) | coasts;
        // Adding zero turns -0 into 0, as the wire would.
        self.velocity * (f32::from(u8::from(moving)) / clock.seconds) + Vector::ZERO
    }

    #[inline]
    pub fn at(&self, tick: u32) -> Vector {
        self.end - self.velocity * self.arrives.saturating_sub(tick) as f32
    }
}
