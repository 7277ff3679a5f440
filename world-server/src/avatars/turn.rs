//! Lockstep for avatar clients: whose turn it is, and so whether the world waits.

use std::time::{Duration, Instant};

use ecotone_proto::v1::ClientState;

use crate::pace::WaitUntil;

#[derive(Debug)]
pub(super) enum LockstepTurn {
    /// The client is not in lockstep.
    NotInLockstep,
    /// The world runs until something happens to the client's avatars, or until the tick `wake_at`.
    WorldRunning { wake_at: Option<u64> },
    /// The client has the turn. `awaited_since` is when the world began to wait.
    ClientHasTurn { awaited_since: Option<Instant> },
    /// The client missed the deadline, and the world has gone on. Whatever happens meanwhile earns the client another
    /// turn, which `is_owed` records.
    Overdue { is_owed: bool },
}

impl LockstepTurn {
    pub fn new(is_lockstep: bool) -> Self {
        if is_lockstep { Self::ClientHasTurn { awaited_since: None } } else { Self::NotInLockstep }
    }

    /// The client gives up its turn.
    pub fn end(&mut self, wake_at: Option<u64>) {
        match self {
            Self::Overdue { is_owed: true } => *self = Self::WorldRunning { wake_at: Some(0) },
            Self::ClientHasTurn { .. } | Self::Overdue { .. } => *self = Self::WorldRunning { wake_at },
            Self::NotInLockstep | Self::WorldRunning { .. } => {}
        }
    }

    /// Call after a step. Returns whether the client gets the turn.
    pub fn offer(&mut self, tick: u64, has_news: bool) -> bool {
        match self {
            Self::WorldRunning { wake_at } if has_news || wake_at.is_some_and(|wake_at| tick >= wake_at) => {
                *self = Self::ClientHasTurn { awaited_since: None };
                return true;
            }
            Self::Overdue { is_owed } => *is_owed |= has_news,
            _ => {}
        }
        false
    }

    /// Call before a step. Returns `Ok(true)` if the client has just missed the deadline.
    pub fn poll(&mut self, deadline: Option<Duration>, now: Instant) -> Result<bool, WaitUntil> {
        let Self::ClientHasTurn { awaited_since } = self else { return Ok(false) };
        let since = *awaited_since.get_or_insert(now);
        match deadline.and_then(|deadline| since.checked_add(deadline)) {
            Some(expires) if now >= expires => *self = Self::Overdue { is_owed: false },
            expires => return Err(WaitUntil(expires)),
        }
        Ok(true)
    }

    pub fn waited(&self, now: Instant) -> Duration {
        if let Self::ClientHasTurn { awaited_since: Some(since) } = self {
            now - *since
        } else {
            Duration::ZERO
        }
    }

    pub fn state(&self) -> ClientState {
        match self {
            Self::NotInLockstep => ClientState::Detached,
            Self::ClientHasTurn { awaited_since: Some(_) } => ClientState::Awaited,
            Self::WorldRunning { .. } | Self::ClientHasTurn { .. } => ClientState::Ready,
            Self::Overdue { .. } => ClientState::Behind,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_client_is_waited_for_once_and_loses_no_turn() {
        let mut turn = LockstepTurn::new(true);
        let start = Instant::now();
        let deadline = Duration::from_secs(1);
        assert!(
            matches!(turn.poll(Some(deadline), start), Err(WaitUntil(Some(at))) if at == start + deadline)
        );
        assert!(matches!(turn.poll(Some(deadline), start + deadline), Ok(true)));
        assert!(!turn.offer(1, true));
        assert!(matches!(turn.poll(Some(deadline), start + deadline), Ok(false)));
        turn.end(None);
        assert!(turn.offer(2, false), "its move ended while it was late");
        turn.end(Some(5));
        assert_eq!([3, 4, 5].map(|tick| turn.offer(tick, false)), [false, false, true]);
    }
}
