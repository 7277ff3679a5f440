//! Who decides for an animal, and when. None of this is in the state hash.

use ecotone_contract::{ActionKind, Outcome, Status};
use serde::{Deserialize, Serialize};

use crate::clock::NEVER;

/// Who decides for an animal. The newborn inherit their mother's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Control {
    /// Any number that the caller likes. Founders start with 0.
    pub controller: u32,
    /// 0: the agent is due on events. N: it is due at each tick that is a multiple of N.
    pub every_ticks: u32,
}

impl Control {
    /// A controller and its cadence.
    pub const fn new(controller: u32, every_ticks: u32) -> Self {
        Self { controller, every_ticks }
    }

    /// Under this an agent is never due, though it may still answer an open question. Its news waits.
    pub const fn held(controller: u32) -> Self {
        Self::new(controller, NEVER)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Attention {
    pub control: Control,
    /// Its last percept has not been answered.
    pub awaiting: bool,
    /// It has an inbox.
    pub has_mail: bool,
    /// The id that the mind gave the action under way.
    pub action_id: u32,
    /// The tick after its last percept, or 0.
    unseen_from: u32,
    wake_at: u32,
    /// Between two percepts there is one decision, so the old action and the new one are all that can end.
    outcomes: [Outcome; 2],
    outcome_count: u8,
}

impl Attention {
    /// Due at once.
    pub fn new(control: Control) -> Self {
        let outcomes = [Outcome::new(0, ActionKind::Unknown, Status::Unknown); 2];
        Self {
            control,
            awaiting: false,
            has_mail: false,
            action_id: 0,
            unseen_from: 0,
            wake_at: 0,
            outcomes,
            outcome_count: 0,
        }
    }

    pub fn is_sound(&self) -> bool {
        usize::from(self.outcome_count) <= self.outcomes.len()
    }

    /// The tick from which the agent is due.
    #[inline]
    pub fn due(&self) -> u32 {
        match self.control.every_ticks {
            _ if self.awaiting => NEVER,
            0 => self.wake_at,
            NEVER => NEVER,
            every => self.unseen_from.checked_next_multiple_of(every).unwrap_or(NEVER),
        }
    }

    pub fn hand_over(&mut self, control: Control) {
        if self.awaiting && control.controller != self.control.controller {
            (self.awaiting, self.unseen_from, self.wake_at) = (false, 0, 0);
        }
        self.control = control;
    }

    #[inline]
    pub fn wake_by(&mut self, tick: u32) {
        self.wake_at = self.wake_at.min(tick);
    }

    #[inline]
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes[..self.outcome_count.into()]
    }

    /// Notes that a percept has gone out with all that was waiting.
    #[inline]
    pub fn tell(&mut self, tick: u32) {
        (self.awaiting, self.unseen_from, self.wake_at, self.outcome_count) = (true, tick + 1, NEVER, 0);
    }

    #[inline]
    pub fn report(&mut self, action_id: u32, kind: ActionKind, status: Status) {
        // Only a forged checkpoint can leave no room.
        if let Some(slot) = self.outcomes.get_mut(usize::from(self.outcome_count)) {
            *slot = Outcome::new(action_id, kind, status);
            self.outcome_count += 1;
        }
        if status != Status::Replaced {
            self.wake_at = 0;
        }
    }
}
