//! Keeps ticks in step with real time, or holds them for an operator.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use ecotone_proto::v1;
use tonic::Status;

use crate::session::Waiting;

/// A world that falls further behind than this does not race to catch up.
const MAX_ARREARS: Duration = Duration::from_millis(250);
const FACTORS: RangeInclusive<f64> = 0.001..=1e6;

#[derive(Debug)]
pub(crate) struct Pace {
    tick_seconds: f64,
    /// Simulated seconds to each real one. `None` is as fast as possible.
    pub factor: Option<f64>,
    pub paused: bool,
    /// The ticks that may still be taken while it is paused.
    steps: u32,
    next: Option<Instant>,
    has_waited: bool,
    /// Whether the last turn was due before it was asked for.
    pub is_pressed: bool,
}

impl Pace {
    pub fn new(tick_seconds: f64, factor: Option<f64>, paused: bool) -> Self {
        Self { tick_seconds, factor, paused, steps: 0, next: None, has_waited: false, is_pressed: false }
    }

    /// Whether it is paused with no step to take.
    pub fn is_held(&self) -> bool {
        self.paused && self.steps == 0
    }

    /// Takes the next tick's turn if it has come, or says when it will.
    pub fn take_turn(&mut self, now: Instant) -> Result<(), Waiting> {
        let (due, is_held) = (self.next.unwrap_or(now), self.is_held());
        if is_held || now < due {
            self.has_waited = true;
            return Err(Waiting((!is_held).then_some(due)));
        }
        let seconds = self.factor.map_or(0.0, |factor| (self.tick_seconds / factor).min(86_400.0));
        let interval = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.next = Some(if now - due > MAX_ARREARS { now } else { due } + interval);
        (self.steps, self.is_pressed) = (self.steps.saturating_sub(1), !std::mem::take(&mut self.has_waited));
        Ok(())
    }

    /// Does all of `request` but its seek.
    pub fn steer(&mut self, request: &v1::SteerRequest) -> Result<v1::Transport, Status> {
        if let Some(factor) = request.pace {
            if factor != 0.0 && !FACTORS.contains(&factor) {
                return Err(Status::invalid_argument(format!(
                    "a pace is 0, for as fast as possible, or from 0.001 to a million, and not {factor:?}"
                )));
            }
            self.factor = Some(factor).filter(|&factor| factor != 0.0);
        }
        if let Some(paused) = request.paused {
            (self.paused, self.steps) = (paused, 0);
        }
        (self.paused, self.steps) =
            (self.paused || request.steps > 0, self.steps.saturating_add(request.steps));
        self.next = None;
        Ok(self.transport())
    }

    pub fn transport(&self) -> v1::Transport {
        v1::Transport { paused: self.paused, pace: self.factor.unwrap_or_default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn(pace: &mut Pace, now: Instant) -> Result<(), Option<Instant>> {
        pace.take_turn(now).map_err(|Waiting(until)| until)
    }

    #[test]
    fn small_delays_are_made_up_and_long_ones_are_not() {
        let (mut pace, start) = (Pace::new(0.1, Some(2.0), false), Instant::now());
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        assert_eq!(turn(&mut pace, at(0)), Ok(()));
        assert_eq!(turn(&mut pace, at(10)), Err(Some(at(50))));
        assert_eq!((turn(&mut pace, at(70)), pace.is_pressed), (Ok(()), false));
        assert_eq!(turn(&mut pace, at(70)), Err(Some(at(100))));
        assert_eq!(turn(&mut pace, at(5000)), Ok(()));
        assert_eq!(turn(&mut pace, at(5000)), Err(Some(at(5050))));
        assert_eq!(turn(&mut pace, at(5200)), Ok(()));
        assert_eq!((turn(&mut pace, at(5200)), pace.is_pressed), (Ok(()), true));
    }

    #[test]
    fn steps_add_up_and_a_pause_cancels_them() {
        let (mut pace, now) = (Pace::new(0.1, None, false), Instant::now());
        let steps = v1::SteerRequest { steps: 2, ..Default::default() };
        assert!(pace.steer(&steps).and(pace.steer(&steps)).unwrap().paused);
        assert_eq!([(); 5].map(|()| turn(&mut pace, now)), [Ok(()), Ok(()), Ok(()), Ok(()), Err(None)]);
        pace.steer(&steps)
            .and(pace.steer(&v1::SteerRequest { paused: Some(true), ..Default::default() }))
            .unwrap();
        assert_eq!(turn(&mut pace, now), Err(None));
    }
}
