//! Decides when a tick may go on, and who is to be taken for dead. It is handed events and the time, and touches
//! nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use ecotone_proto::v1::ClientState;

use crate::ClientId;

/// After so many missed deadlines in a row, a client is not waited for until it has answered everything.
const MISSES_FORGIVEN: u32 = 3;

/// Numbers the waits. A tick has one for its percepts, and may have one before that for memories.
pub(crate) type Round = u64;

#[derive(Debug, Default)]
struct Seat {
    detached: bool,
    misses: u32,
    /// Rounds in which it was asked, and which it has not answered.
    unanswered: usize,
    /// While there are any, when it last showed a sign of life.
    silent_since: Option<Instant>,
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
    round: Round,
    awaited: BTreeSet<ClientId>,
    opened: Option<Instant>,
}

impl Barrier {
    pub fn new(deadline: Option<Duration>) -> Self {
        Self { deadline, seats: BTreeMap::new(), round: 0, awaited: BTreeSet::new(), opened: None }
    }

    /// With none, the present wait comes to include the clients that were being left behind.
    pub fn set_deadline(&mut self, deadline: Option<Duration>) {
        self.deadline = deadline;
        if deadline.is_some() {
            return;
        }
        for (&client, seat) in self.seats.iter_mut().filter(|(_, seat)| !seat.detached) {
            seat.misses = 0;
            if seat.unanswered > 0 {
                self.awaited.insert(client);
            }
        }
    }

    pub fn join(&mut self, client: ClientId, detached: bool) {
        self.seats.insert(client, Seat { detached, ..Seat::default() });
    }

    pub fn leave(&mut self, client: ClientId) {
        self.seats.remove(&client);
        self.awaited.remove(&client);
    }

    /// The round that the next [`Barrier::open`] starts.
    pub fn next_round(&self) -> Round {
        self.round + 1
    }

    /// Starts to wait for the clients that have just been `asked`.
    pub fn open(&mut self, asked: &[ClientId], now: Instant) {
        (self.round, self.opened) = (self.next_round(), Some(now));
        for client in asked {
            let Some(seat) = self.seats.get_mut(client) else { continue };
            seat.unanswered += 1;
            seat.silent_since.get_or_insert(now);
            if !seat.detached && seat.misses < MISSES_FORGIVEN {
                self.awaited.insert(*client);
            }
        }
    }

    /// Notes part of an answer.
    pub fn heard(&mut self, client: ClientId, now: Instant) {
        self.seats.entry(client).and_modify(|seat| seat.silent_since = (seat.unanswered > 0).then_some(now));
    }

    /// Notes the end of a client's answer to a round that was open.
    pub fn answered(&mut self, client: ClientId, round: Round, now: Instant) {
        let Some(seat) = self.seats.get_mut(&client) else { return };
        seat.unanswered = seat.unanswered.saturating_sub(1);
        let ends_wait = if self.deadline.is_some() { round == self.round } else { seat.unanswered == 0 };
        let in_time = ends_wait && self.awaited.remove(&client);
        if in_time || (seat.misses >= MISSES_FORGIVEN && seat.unanswered == 0) {
            seat.misses = 0;
        }
        self.heard(client, now);
    }

    pub fn poll(&mut self, now: Instant) -> Verdict {
        let expires =
            self.opened.zip(self.deadline).and_then(|(opened, deadline)| opened.checked_add(deadline));
        if !self.awaited.is_empty() && expires.is_none_or(|expires| now < expires) {
            return Verdict::Wait(expires);
        }
        let missed: Vec<_> = std::mem::take(&mut self.awaited).into_iter().collect();
        for client in &missed {
            self.seats.entry(*client).and_modify(|seat| seat.misses += 1);
        }
        Verdict::Go { missed }
    }

    /// The clients that owe an answer and have been silent for more than `limit`.
    pub fn silent(&self, limit: Duration, now: Instant) -> Vec<ClientId> {
        let is_silent =
            |seat: &Seat| !seat.detached && seat.silent_since.is_some_and(|since| now - since > limit);
        self.seats.iter().filter(|(_, seat)| is_silent(seat)).map(|(&client, _)| client).collect()
    }

    /// Since when the awaited client that has been silent for longest has been so.
    pub fn longest_silence(&self) -> Option<Instant> {
        self.awaited.iter().filter_map(|client| self.seats.get(client)?.silent_since).min()
    }

    /// How long the present wait has lasted, if anybody is awaited.
    pub fn waited(&self, now: Instant) -> Duration {
        self.opened.filter(|_| !self.awaited.is_empty()).map_or(Duration::ZERO, |opened| now - opened)
    }

    pub fn state(&self, client: ClientId) -> ClientState {
        match self.seats.get(&client) {
            _ if self.awaited.contains(&client) => ClientState::Awaited,
            Some(seat) if seat.detached => ClientState::Detached,
            Some(seat) if seat.misses >= MISSES_FORGIVEN => ClientState::Behind,
            _ => ClientState::Ready,
        }
    }

    pub fn unanswered(&self, client: ClientId) -> usize {
        self.seats.get(&client).map_or(0, |seat| seat.unanswered)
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
        barrier.open(&[1, 3], now);
        assert_eq!(barrier.poll(now), Verdict::Wait(Some(now + DEADLINE)));
        barrier.answered(1, 1, now);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn without_a_deadline_only_an_answer_or_a_departure_ends_the_wait() {
        let (mut barrier, now) = seated(None);
        barrier.open(&[1, 2], now);
        barrier.answered(2, 1, now);
        assert_eq!(barrier.poll(now + Duration::from_secs(86_400)), Verdict::Wait(None));
        barrier.leave(1);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn a_late_answer_does_not_count_for_the_present_tick() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        barrier.open(&[1], now);
        assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        barrier.open(&[1], now);
        barrier.answered(1, 1, now);
        assert!(matches!(barrier.poll(now), Verdict::Wait(_)));
    }

    #[test]
    fn three_misses_in_a_row_excuse_a_client_until_it_has_caught_up() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        for _ in 0..3 {
            barrier.open(&[1], now);
            assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        }
        (0..2).for_each(|tick| barrier.answered(1, tick + 1, now));
        barrier.open(&[1], now);
        assert_eq!(barrier.poll(now), go(&[]));
        (2..4).for_each(|tick| barrier.answered(1, tick + 1, now));
        barrier.open(&[1], now);
        assert!(matches!(barrier.poll(now), Verdict::Wait(_)));
    }

    #[test]
    fn lifting_the_deadline_waits_for_all_that_a_late_client_owes() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        for _ in 0..3 {
            barrier.open(&[1, 3], now);
            assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        }
        barrier.set_deadline(None);
        for round in 1..=3 {
            assert_eq!(barrier.poll(now + DEADLINE), Verdict::Wait(None));
            barrier.answered(1, round, now);
        }
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn an_answer_in_time_clears_the_count_of_misses() {
        let (mut barrier, now) = seated(Some(DEADLINE));
        for tick in 0..9 {
            barrier.open(&[1], now);
            let in_time = tick % 3 == 2;
            if in_time {
                barrier.answered(1, tick + 1, now);
            }
            assert_eq!(barrier.poll(now + DEADLINE), if in_time { go(&[]) } else { go(&[1]) });
        }
    }
}
