//! Who decides for an agent, and when. None of this is in the state hash.

use ecotone_contract::{ActionKind, Outcome, Status};
use serde::{Deserialize, Serialize};

use super::{Clock, NEVER};

const MAX_SLEEP_SECONDS: f32 = 60.0;

/// Who decides for an agent. A newborn inherits its mother's.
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

/// When an agent is next due for a percept, and the news that waits for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DecisionSchedule {
    pub control: Control,
    /// The agent has died.
    pub is_retired: bool,
    /// Its last percept has not been answered.
    pub is_awaiting_answer: bool,
    /// It has an inbox.
    pub has_mail: bool,
    /// The id that the mind gave the action under way.
    pub action_id: u32,
    /// The tick after its last percept, or 0.
    pub unseen_from: u32,
    pub wake_at: u32,
    /// Between two percepts there is one decision, so the old action and the new one are all that can end.
    pub outcomes: [Outcome; 2],
    pub outcome_count: u8,
}

impl DecisionSchedule {
    /// Due at once.
    pub fn new(control: Control) -> Self {
        Self {
            control,
            is_retired: false,
            is_awaiting_answer: false,
            has_mail: false,
            action_id: 0,
            unseen_from: 0,
            wake_at: 0,
            outcomes: [Outcome::new(0, ActionKind::Unknown, Status::Unknown); 2],
            outcome_count: 0,
        }
    }

    /// Whether one that comes from a file can be used.
    pub fn is_valid(&self) -> bool {
        usize::from(self.outcome_count) <= self.outcomes.len()
    }

    /// The tick from which the agent is due.
    #[inline]
    pub fn due(&self) -> u32 {
        if self.is_awaiting_answer | self.is_retired {
            return NEVER;
        }
        match self.control.every_ticks {
            0 => self.wake_at,
            NEVER => NEVER,
            every => self.unseen_from.checked_next_multiple_of(every).unwrap_or(NEVER),
        }
    }

    /// An agent whose question is open when its controller changes is due again at once.
    pub fn hand_over(&mut self, control: Control) {
        if self.is_awaiting_answer && control.controller != self.control.controller {
            self.is_awaiting_answer = false;
            self.unseen_from = 0;
            self.wake_at = 0;
        }
        self.control = control;
    }

    #[inline]
    pub fn wake_by(&mut self, tick: u32) {
        self.wake_at = self.wake_at.min(tick);
    }

    /// The outcomes that the next percept will carry.
    #[inline]
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes[..self.outcome_count.into()]
    }

    #[inline]
    pub(super) fn note_percept(&mut self, tick: u32) {
        self.is_awaiting_answer = true;
        self.has_mail = false;
        self.unseen_from = tick + 1;
        self.wake_at = NEVER;
        self.outcome_count = 0;
    }

    /// Takes the answer to the last percept, which asks for the next one after `wake_after_seconds` at the latest.
    #[inline]
    pub fn note_answer(&mut self, clock: Clock, wake_after_seconds: f32) {
        let seconds = if wake_after_seconds > 0.0 { wake_after_seconds.min(MAX_SLEEP_SECONDS) } else { 1.0 };
        self.is_awaiting_answer = false;
        self.wake_by(clock.after(seconds));
    }

    /// Notes how an action ended, and makes the agent due unless its own decision ended it.
    #[inline]
    pub fn report(&mut self, action_id: u32, kind: ActionKind, status: Status) {
        // Only a forged checkpoint can leave no room.
        if let Some(outcome) = self.outcomes.get_mut(usize::from(self.outcome_count)) {
            *outcome = Outcome::new(action_id, kind, status);
            self.outcome_count += 1;
        }
        if status != Status::Replaced {
            self.wake_at = 0;
        }
    }

    /// The same for the action under way.
    #[inline]
    pub fn report_current(&mut self, kind: ActionKind, status: Status) {
        self.report(self.action_id, kind, status);
    }
}
