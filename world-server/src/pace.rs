//! Keeps ticks in step with real time.

use std::time::{Duration, Instant};

/// A world that falls further behind than this does not race to catch up.
const MOST_ARREARS: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(crate) struct Pace {
    interval: Duration,
    next: Option<Instant>,
}

impl Pace {
    /// `factor` is simulated seconds to each real one. `None` is as fast as possible.
    pub fn new(tick_seconds: f64, factor: Option<f64>) -> Self {
        let seconds = factor.map_or(0.0, |factor| (tick_seconds / factor).min(86_400.0));
        Self { interval: Duration::try_from_secs_f64(seconds).unwrap_or_default(), next: None }
    }

    /// Takes the next tick's turn if it has come, or says when it will.
    pub fn take_turn(&mut self, now: Instant) -> Result<(), Instant> {
        let due = self.next.unwrap_or(now);
        if now < due {
            return Err(due);
        }
        self.next = Some(if now - due > MOST_ARREARS { now } else { due } + self.interval);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_delays_are_made_up_and_long_ones_are_not() {
        let (mut pace, start) = (Pace::new(0.1, Some(2.0)), Instant::now());
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        assert_eq!(pace.take_turn(at(0)), Ok(()));
        assert_eq!(pace.take_turn(at(10)), Err(at(50)));
        assert_eq!(pace.take_turn(at(70)), Ok(()));
        assert_eq!(pace.take_turn(at(70)), Err(at(100)));
        assert_eq!(pace.take_turn(at(5000)), Ok(()));
        assert_eq!(pace.take_turn(at(5000)), Err(at(5050)));
    }
}
