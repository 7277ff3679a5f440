//! Whether the world waits for one client of avatars.

use std::time::{Duration, Instant};

use ecotone_proto::v1::ClientState;

use crate::session::Waiting;

#[derive(Debug)]
pub(super) enum Turn {
    /// It is not in lockstep.
    Never,
    /// The world's, until something happens or this tick comes.
    Away { wake_at: Option<u64> },
    /// The client's. The world has waited for it since then.
    Held { awaited_since: Option<Instant> },
    /// Still the client's, though the world has gone on. What happens meanwhile earns it another.
    Overdue { is_owed: bool },
}

impl Turn {
    pub fn new(is_lockstep: bool) -> Self {
        if is_lockstep { Self::Held { awaited_since: None } } else { Self::Never }
    }

    pub fn end(&mut self, wake_at: Option<u64>) {
        match self {
            Self::Overdue { is_owed: true } => *self = Self::Away { wake_at: Some(0) },
            Self::Held { .. } | Self::Overdue { .. } => *self = Self::Away { wake_at },
            Self::Never | Self::Away { .. } => {}
        }
    }

    /// After a step. Returns whether the client gets the turn.
    pub fn offer(&mut self, tick: u64, has_news: bool) -> bool {
        match self {
            Self::Away { wake_at } if has_news || wake_at.is_some_and(|wake_at| tick >= wake_at) => {
                *self = Self::Held { awaited_since: None };
                return true;
            }
            Self::Overdue { is_owed } => *is_owed |= has_news,
            _ => {}
        }
        false
    }

    /// Before a step. `Ok(true)` if the client has just missed the deadline.
    pub fn poll(&mut self, deadline: Option<Duration>, now: Instant) -> Result<bool, Waiting> {
        let Self::Held { awaited_since } = self else { return Ok(false) };
        let since = *awaited_since.get_or_insert(now);
        match deadline.and_then(|deadline| since.checked_add(deadline)) {
            Some(expires) if now >= expires => *self = Self::Overdue { is_owed: false },
            expires => return Err(Waiting(expires)),
        }
        Ok(true)
    }

    pub fn waited(&self, now: Instant) -> Duration {
        if let Self::Held { awaited_since: Some(since) } = self { now - *since } else { Duration::ZERO }
    }

    pub fn state(&self) -> ClientState {
        match self {
            Self::Never => ClientState::Detached,
            Self::Held { awaited_since: Some(_) } => ClientState::Awaited,
            Self::Away { .. } | Self::Held { .. } => ClientState::Ready,
            Self::Overdue { .. } => ClientState::Behind,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_client_is_waited_for_once_and_loses_no_turn() {
        let (mut turn, start, deadline) = (Turn::new(true), Instant::now(), Duration::from_secs(1));
        assert!(matches!(turn.poll(Some(deadline), start), Err(Waiting(Some(at))) if at == start + deadline));
        assert!(matches!(turn.poll(Some(deadline), start + deadline), Ok(true)));
        assert!(!turn.offer(1, true));
        assert!(matches!(turn.poll(Some(deadline), start + deadline), Ok(false)));
        turn.end(None);
        assert!(turn.offer(2, false), "its move ended while it was late");
        turn.end(Some(5));
        assert_eq!([3, 4, 5].map(|tick| turn.offer(tick, false)), [false, false, true]);
    }
}
