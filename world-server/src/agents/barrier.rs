//! Decides when a tick may stop waiting for clients, and which clients count as dead. This is a pure state machine: the
//! caller passes in events and the time.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use ecotone_proto::v1::ClientState;

use crate::ClientId;

/// After this many missed deadlines in a row, a client is not waited for until it has answered everything.
const MISSES_FORGIVEN: u32 = 3;

/// Numbers the waits. A tick has one for its percepts, and may have one before that for memories.
pub(crate) type Round = u64;

/// How well one client is keeping up.
#[derive(Debug, Default)]
struct ClientProgress {
    /// The client has asked never to be waited for.
    detached: bool,
    /// Deadlines missed in a row.
    misses: u32,
    /// How many rounds the client was asked in and has not answered.
    unanswered: usize,
    /// While the client owes an answer, when it was last heard from.
    silent_since: Option<Instant>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BarrierState {
    /// Keep waiting, until this time or until something happens.
    Wait(Option<Instant>),
    /// Go on. The `missed` clients did not answer in time.
    Go { missed: Vec<ClientId> },
}

#[derive(Debug)]
pub(crate) struct TickBarrier {
    deadline: Option<Duration>,
    clients: BTreeMap<ClientId, ClientProgress>,
    round: Round,
    awaited: BTreeSet<ClientId>,
    opened: Option<Instant>,
}

impl TickBarrier {
    pub fn new(deadline: Option<Duration>) -> Self {
        Self { deadline, clients: BTreeMap::new(), round: 0, awaited: BTreeSet::new(), opened: None }
    }

    /// With `None`, the current wait also takes in the clients that had fallen behind.
    pub fn set_deadline(&mut self, deadline: Option<Duration>) {
        self.deadline = deadline;
        if deadline.is_some() {
            return;
        }
        for (&client, progress) in self.clients.iter_mut().filter(|(_, progress)| !progress.detached) {
            progress.misses = 0;
            if progress.unanswered > 0 {
                self.awaited.insert(client);
            }
        }
    }

    pub fn join(&mut self, client: ClientId, detached: bool) {
        self.clients.insert(client, ClientProgress { detached, ..ClientProgress::default() });
    }

    pub fn leave(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.awaited.remove(&client);
    }

    /// The round that the next [`TickBarrier::open`] starts.
    pub fn next_round(&self) -> Round {
        self.round + 1
    }

    /// Starts to wait for the clients that have just been `asked`.
    pub fn open(&mut self, asked: &[ClientId], now: Instant) {
        self.round = self.next_round();
        self.opened = Some(now);
        for client in asked {
            let Some(progress) = self.clients.get_mut(client) else { continue };
            progress.unanswered += 1;
            progress.silent_since.get_or_insert(now);
            if !progress.detached && progress.misses < MISSES_FORGIVEN {
                self.awaited.insert(*client);
            }
        }
    }

    /// Notes that part of an answer has come.
    pub fn heard(&mut self, client: ClientId, now: Instant) {
        if let Some(progress) = self.clients.get_mut(&client) {
            progress.silent_since = if progress.unanswered > 0 { Some(now) } else { None };
        }
    }

    /// Notes that a client's answer to `round` is complete.
    pub fn answered(&mut self, client: ClientId, round: Round, now: Instant) {
        let Some(progress) = self.clients.get_mut(&client) else { return };
        progress.unanswered = progress.unanswered.saturating_sub(1);
        let ends_wait = if self.deadline.is_some() { round == self.round } else { progress.unanswered == 0 };
        let in_time = ends_wait && self.awaited.remove(&client);
        if in_time || (progress.misses >= MISSES_FORGIVEN && progress.unanswered == 0) {
            progress.misses = 0;
        }
        self.heard(client, now);
    }

    pub fn poll(&mut self, now: Instant) -> BarrierState {
        let expires =
            self.opened.zip(self.deadline).and_then(|(opened, deadline)| opened.checked_add(deadline));
        if !self.awaited.is_empty() && expires.is_none_or(|expires| now < expires) {
            return BarrierState::Wait(expires);
        }
        let missed: Vec<_> = std::mem::take(&mut self.awaited).into_iter().collect();
        for client in &missed {
            if let Some(progress) = self.clients.get_mut(client) {
                progress.misses += 1;
            }
        }
        BarrierState::Go { missed }
    }

    /// The clients that owe an answer and have been silent for more than `limit`.
    pub fn silent(&self, limit: Duration, now: Instant) -> Vec<ClientId> {
        let is_silent = |progress: &ClientProgress| {
            !progress.detached && progress.silent_since.is_some_and(|since| now - since > limit)
        };
        self.clients.iter().filter(|(_, progress)| is_silent(progress)).map(|(&client, _)| client).collect()
    }

    /// When the awaited client that has been silent for longest was last heard from.
    pub fn longest_silence(&self) -> Option<Instant> {
        self.awaited.iter().filter_map(|client| self.clients.get(client)?.silent_since).min()
    }

    /// How long the present wait has lasted, if anybody is awaited.
    pub fn waited(&self, now: Instant) -> Duration {
        self.opened.filter(|_| !self.awaited.is_empty()).map_or(Duration::ZERO, |opened| now - opened)
    }

    pub fn state(&self, client: ClientId) -> ClientState {
        match self.clients.get(&client) {
            _ if self.awaited.contains(&client) => ClientState::Awaited,
            Some(progress) if progress.detached => ClientState::Detached,
            Some(progress) if progress.misses >= MISSES_FORGIVEN => ClientState::Behind,
            _ => ClientState::Ready,
        }
    }

    pub fn unanswered(&self, client: ClientId) -> usize {
        self.clients.get(&client).map_or(0, |progress| progress.unanswered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_millis(100);

    fn go(missed: &[ClientId]) -> BarrierState {
        BarrierState::Go { missed: missed.into() }
    }

    fn barrier_with_three_clients(deadline: Option<Duration>) -> (TickBarrier, Instant) {
        let mut barrier = TickBarrier::new(deadline);
        barrier.join(1, false);
        barrier.join(2, false);
        barrier.join(3, true);
        (barrier, Instant::now())
    }

    #[test]
    fn it_waits_for_the_asked_but_not_for_the_detached() {
        let (mut barrier, now) = barrier_with_three_clients(Some(DEADLINE));
        barrier.open(&[1, 3], now);
        assert_eq!(barrier.poll(now), BarrierState::Wait(Some(now + DEADLINE)));
        barrier.answered(1, 1, now);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn without_a_deadline_only_an_answer_or_a_departure_ends_the_wait() {
        let (mut barrier, now) = barrier_with_three_clients(None);
        barrier.open(&[1, 2], now);
        barrier.answered(2, 1, now);
        assert_eq!(barrier.poll(now + Duration::from_secs(86_400)), BarrierState::Wait(None));
        barrier.leave(1);
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn a_late_answer_does_not_count_for_the_present_tick() {
        let (mut barrier, now) = barrier_with_three_clients(Some(DEADLINE));
        barrier.open(&[1], now);
        assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        barrier.open(&[1], now);
        barrier.answered(1, 1, now);
        assert!(matches!(barrier.poll(now), BarrierState::Wait(_)));
    }

    #[test]
    fn three_misses_in_a_row_excuse_a_client_until_it_has_caught_up() {
        let (mut barrier, now) = barrier_with_three_clients(Some(DEADLINE));
        for _ in 0..3 {
            barrier.open(&[1], now);
            assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        }
        for tick in 0..2 {
            barrier.answered(1, tick + 1, now);
        }
        barrier.open(&[1], now);
        assert_eq!(barrier.poll(now), go(&[]));
        for tick in 2..4 {
            barrier.answered(1, tick + 1, now);
        }
        barrier.open(&[1], now);
        assert!(matches!(barrier.poll(now), BarrierState::Wait(_)));
    }

    #[test]
    fn lifting_the_deadline_waits_for_all_that_a_late_client_owes() {
        let (mut barrier, now) = barrier_with_three_clients(Some(DEADLINE));
        for _ in 0..3 {
            barrier.open(&[1, 3], now);
            assert_eq!(barrier.poll(now + DEADLINE), go(&[1]));
        }
        barrier.set_deadline(None);
        for round in 1..=3 {
            assert_eq!(barrier.poll(now + DEADLINE), BarrierState::Wait(None));
            barrier.answered(1, round, now);
        }
        assert_eq!(barrier.poll(now), go(&[]));
    }

    #[test]
    fn an_answer_in_time_clears_the_count_of_misses() {
        let (mut barrier, now) = barrier_with_three_clients(Some(DEADLINE));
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
