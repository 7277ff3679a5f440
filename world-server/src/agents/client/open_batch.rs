//! Matches a client's decisions to a batch of percepts that it has not answered in full.

use std::time::Instant;

use ecotone_contract::AgentId;
use ecotone_world::Handle;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agents::barrier::Round;

#[derive(Clone, Copy, PartialEq)]
enum AnswerState {
    Open,
    Answered,
    /// The agent has passed to another controller since the batch was sent. If the agent has come back, it has a newer
    /// percept.
    Void,
}

/// Which percept a decision answers.
pub(crate) enum AnswerMatch {
    Open(Handle),
    Void,
    /// The batch has no percept for that agent, or the percept has been answered already.
    Nothing,
}

pub(crate) struct OpenBatch {
    pub round: Round,
    pub sent: Instant,
    handles: Vec<Handle>,
    states: Vec<AnswerState>,
    /// The index that the next decision has if decisions come in order, as most do.
    cursor: usize,
    /// Each agent's index. Built only when a decision comes out of order.
    indices: Option<FxHashMap<AgentId, usize>>,
}

impl OpenBatch {
    pub fn new(round: Round, sent: Instant, handles: Vec<Handle>) -> Self {
        Self {
            round,
            sent,
            states: vec![AnswerState::Open; handles.len()],
            handles,
            cursor: 0,
            indices: None,
        }
    }

    #[inline]
    pub fn answer(&mut self, agent: AgentId) -> AnswerMatch {
        if self.handles.get(self.cursor).is_none_or(|handle| handle.agent() != agent) {
            let indices =
                self.indices.get_or_insert_with(|| self.handles.iter().map(Handle::agent).zip(0..).collect());
            let Some(&index) = indices.get(&agent) else { return AnswerMatch::Nothing };
            self.cursor = index;
        }
        let index = self.cursor;
        self.cursor += 1;
        match std::mem::replace(&mut self.states[index], AnswerState::Answered) {
            AnswerState::Open => AnswerMatch::Open(self.handles[index]),
            AnswerState::Void => AnswerMatch::Void,
            AnswerState::Answered => AnswerMatch::Nothing,
        }
    }

    /// A percept that will probably be answered a dozen decisions from now, for prefetching.
    #[inline]
    pub fn ahead(&self) -> Option<Handle> {
        self.handles.get(self.cursor + 12).copied()
    }

    /// Cancels the open percepts of agents that have passed to another controller.
    pub fn void(&mut self, agents: &FxHashSet<AgentId>) {
        for (handle, state) in self.handles.iter().zip(&mut self.states) {
            if *state == AnswerState::Open && agents.contains(&handle.agent()) {
                *state = AnswerState::Void;
            }
        }
    }

    pub fn unanswered(&self) -> impl Iterator<Item = Handle> {
        let all = self.handles.iter().zip(&self.states);
        all.filter(|(_, state)| **state == AnswerState::Open).map(|(&handle, _)| handle)
    }
}
