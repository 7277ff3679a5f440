//! Simulated time.

/// A tick that never comes.
pub(crate) const NEVER: u32 = u32::MAX;
/// Leaves room for the longest action to end before the count overflows.
pub(crate) const LAST_TICK: u32 = u32::MAX / 16 * 15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub tick: u32,
    /// The length of a tick.
    pub seconds: f32,
}

impl Clock {
    /// The nearest whole number of ticks, but at least one.
    #[inline]
    pub fn ticks_in(self, seconds: f32) -> u32 {
        ((seconds / self.seconds + 0.5) as u32).max(1)
    }

    /// The tick that is `seconds` from now, and at least the next.
    #[inline]
    pub fn after(self, seconds: f32) -> u32 {
        self.tick.saturating_add(self.ticks_in(seconds))
    }

    /// In seconds.
    pub fn elapsed(self) -> f32 {
        self.tick as f32 * self.seconds
    }

    /// Whether something that happens every `seconds` happens at this tick.
    pub fn is_at_interval(self, seconds: f32) -> bool {
        self.tick.is_multiple_of(self.ticks_in(seconds))
    }
}
