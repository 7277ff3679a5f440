//! A batch of percepts that has not been answered in full.

use std::time::Instant;

use ecotone_contract::AgentId;
use ecotone_world::Handle;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::barrier::Round;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Open,
    Answered,
    /// The agent has passed to another controller since. If it has come back, it has a newer percept.
    Void,
}

/// What a decision answers.
pub(crate) enum Match {
    Open(Handle),
    Void,
    /// No percept of this batch, or one that has had its answer.
    Nothing,
}

pub(crate) struct OpenBatch {
    pub round: Round,
    pub sent: Instant,
    handles: Vec<Handle>,
    standings: Vec<Standing>,
    /// Where the next decision belongs if they come in order, as most do.
    cursor: usize,
    /// Made when one does not.
    places: Option<FxHashMap<AgentId, usize>>,
}

impl OpenBatch {
    pub fn new(round: Round, sent: Instant, handles: Vec<Handle>) -> Self {
        Self { round, sent, standings: vec![Standing::Open; handles.len()], handles, cursor: 0, places: None }
    }

    #[inline]
    pub fn answer(&mut self, agent: AgentId) -> Match {
        if self.handles.get(self.cursor).is_none_or(|handle| handle.agent() != agent) {
            let places =
                self.places.get_or_insert_with(|| self.handles.iter().map(Handle::agent).zip(0..).collect());
            let Some(&place) = places.get(&agent) else { return Match::Nothing };
            self.cursor = place;
        }
        let place = self.cursor;
        self.cursor += 1;
        match std::mem::replace(&mut self.standings[place], Standing::Answered) {
            Standing::Open => Match::Open(self.handles[place]),
            Standing::Void => Match::Void,
            Standing::Answered => Match::Nothing,
        }
    }

    /// The question that is likely to be answered some decisions from now.
    #[inline]
    pub fn ahead(&self) -> Option<Handle> {
        self.handles.get(self.cursor + 12).copied()
    }

    pub fn void(&mut self, agents: &FxHashSet<AgentId>) {
        for (handle, standing) in self.handles.iter().zip(&mut self.standings) {
            if *standing == Standing::Open && agents.contains(&handle.agent()) {
                *standing = Standing::Void;
            }
        }
    }

    pub fn unanswered(&self) -> impl Iterator<Item = Handle> {
        let all = self.handles.iter().zip(&self.standings);
        all.filter_map(|(&handle, &standing)| (standing == Standing::Open).then_some(handle))
    }
}
