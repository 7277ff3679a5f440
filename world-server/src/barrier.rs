//! Decides when a tick may go on. It is handed events and the time, and touches nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use crate::ClientId;

/// After so many missed deadlines in a row, a client is not waited for until it has answered everything.
const MISSES_FORGIVEN: u32 = 3;

#[derive(Debug, Default)]
struct Seat {
    detached: bool,
    misses: u32,
    /// Batches that it has been sent and has not answered.
    unanswered: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Until this time, or until something happens.
    Wait(Option<Instant>),
    /// Without the answers of these clients, which were waited for in vain.
    Go { missed: Vec<ClientId> },
}

#[derive(Debug)]
pub(crate) struct Barrier {
    deadline: Option<Duration>,
    seats: BTreeMap<ClientId, Seat>,
    tick: u64,
    awaited: BTreeSet<ClientId>,
    expires: Option<Instant>,
}

impl Barrier {
    pub fn new(deadline: Option<Duration>) -> Self {
        Self { deadline, seats: BTreeMap::new(), tick: 0, awaited: BTreeSet::new(), expires: None }
    }

    pub fn join(&mut self, client: ClientId, detached: bool) {
        self.seats.insert(client, Seat { detached, ..Seat::default() });
    }

    pub fn leave(&mut self, client: ClientId) {
        self.seats.remove(&client);
        self.awaited.remove(&client);
    }

    /// Starts the wait for `tick`, at which the `asked` were sent percepts.
    pub fn open(&mut self, tick: u64, asked: &[ClientId], now: Instant) {
        self.tick = tick;
        self.expires = self.deadline.and_then(|deadline| now.checked_add(deadline));
        for client in asked {
            let Some(seat) = self.seats.get_mut(client) else { continue };
            seat.unanswered += 1;
            if !seat.detached && seat.misses < MISSES_FORGIVEN {
                self.awaited.insert(*client);
            }
        }
    }

    /// Notes the end of a client's answer to a batch that was open.
    pub fn answered(&mut self, client: ClientId, tick: u64) {
        let Some(seat) = self.seats.get_mut(&client) else { return };
        seat.unanswered = seat.unanswered.saturating_sub(1);
        let in_time = tick == self.tick && self.awaited.remove(&client);
        if in_time || (seat.misses >= MISSES_FORGIVEN && seat.unanswered == 0) {
            seat.misses = 0;
        }
    }

    pub fn poll(&mut self, now: Instant) -> Verdict {
        if !self.awaited.is_empty() && self.expires.is_none_or(|expires| now < expires) {
            return Verdict::Wait(self.expires);
        }
        let missed: Vec<_> = std::mem::take(&mut self.awaited).into_iter().collect();
        for client in &missed {
            self.seats.entry(*client).and_modify(|seat| seat.misses += 1);
        }
        Verdict::Go { missed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_millis(100);

    fn go(missed: &[ClientId]) -> Verdict {
        Verdict::Go { missed: missed.into() }
    }

    fn seated(deadline: Option<Duration>) -> (Barrier, Instant) {
        let mut barrier = Barrier::new(deadline);
        barrier.join(1, false);
        barrier.join(2, false);
        barrier.join(3, true);
        (barrier, Instant::now())
    }

    #[test]
    fn it_waits_for_the_asked_but_not_for_the_detached() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        barrier.open(0, &[1, 3], now);
        assert_eq!(barrier.poll(now), Verdict::Wait(Some(now + DEADLINE)));
        barrier.answered(1, 0);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn without_a_deadline_only_an_answer_or_a_departure_ends_the_wait() {
        let (mut barrier, now) = seated(None);
        barrier.open(0, &[1, 2], now);
        barrier.answered(2, 0);
        assert_eq!(barrier.poll(now + Duration::from_secs(86_400)), Verdict::Wait(None));
        barrier.leave(1);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn a_late_answer_does_not_count_for_the_present_tick() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        barrier.open(0, &[1], now);
        assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        barrier.open(1, &[1], now);
        barrier.answered(1, 0);
        assert!(matches!(barrier.poll(now), Verdict::Wait(_)));
    }

    #[test]
    fn three_misses_in_a_row_excuse_a_client_until_it_has_caught_up() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        for tick in 0..3 {
            barrier.open(tick, &[1], now);
            assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        }
        (0..2).for_each(|tick| barrier.answered(1, tick));
        barrier.open(3, &[1], now);
        assert_eq!(barrier.poll(now), go(&[]));
        (2..4).for_each(|tick| barrier.answered(1, tick));
        barrier.open(4, &[1], now);
        assert!(matches!(barrier.poll(now), Verdict::Wait(_)));
    }

    #[test]
    fn an_answer_in_time_clears_the_count_of_misses() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        for tick in 0..9 {
            barrier.open(tick, &[1], now);
            let in_time = tick % 3 == 2;
            if in_time {
                barrier.answered(1, tick);
            }
            assert_eq!(barrier.poll(now + DEADLINE), if in_time { go(&[]) } else { go(&[1]) });
        }
    }
}
