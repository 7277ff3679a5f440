//! Simulated time.

/// A tick that never comes.
pub(crate) const NEVER: u32 = u32::MAX;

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

    #[inline]
    pub fn after(self, seconds: f32) -> u32 {
        self.tick.saturating_add(self.ticks_in(seconds))
    }

    /// In seconds.
    pub fn elapsed(self) -> f32 {
        self.tick as f32 * self.seconds
    }

    /// Whether something that happens every `seconds` happens at this tick.
    pub fn strikes(self, seconds: f32) -> bool {
        self.tick.is_multiple_of(self.ticks_in(seconds))
    }
}
