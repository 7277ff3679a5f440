//! The last part of a life, on which its death is judged.

use ecotone_contract::ActionKind;

use super::{
    Blame, LifeEvidence, MindEvidence, TurnEvidence, Verdict,
    wording::{TimeFormat, tally, times},
};

/// The most kinds of choice that a verdict lists.
const MAX_CHOICES_LISTED: usize = 3;

pub(super) struct Window<'a> {
    pub life: &'a LifeEvidence<'a>,
    pub mind: &'a dyn MindEvidence,
    /// The first tick that is judged.
    pub since: u64,
    /// From the one that was waiting for its answer at `since`.
    pub turns: &'a [TurnEvidence<'a>],
}

impl<'a> Window<'a> {
    pub fn new(life: &'a LifeEvidence<'a>, mind: &'a dyn MindEvidence, since: u64) -> Self {
        let first_turn = life.turns.partition_point(|turn| turn.waited_until < since);
        Self { life, mind, since, turns: &life.turns[first_turn..] }
    }

    pub fn ticks(&self) -> u64 {
        self.life.death_tick.saturating_sub(self.since).max(1)
    }

    /// Such as `3.0 s`.
    pub fn length(&self) -> String {
        TimeFormat { tick_seconds: self.life.tick_seconds }.span(self.ticks())
    }

    pub fn blame_logic(&self, evidence: &str) -> Verdict {
        Verdict::new(Blame::Logic, format!("Its mind's logic is to blame. {evidence}"))
            .adding(self.mind.punctuality(self.since))
    }
}

/// The commonest choices in some answered `turns`, each with the last reason given for it.
pub(super) fn describe_choices(turns: &[&TurnEvidence]) -> String {
    let name_of = |turn: &TurnEvidence| turn.intent().unwrap_or(ActionKind::Unknown).name();
    let mut phrases = Vec::new();
    for (name, count) in tally(turns.iter().map(|turn| name_of(turn))).into_iter().take(MAX_CHOICES_LISTED) {
        let choice = if name == ActionKind::Unknown.name() { "do nothing" } else { name };
        let mut phrase = format!("{choice} {}", times(count));
        let last = turns.iter().rfind(|turn| name_of(turn) == name).and_then(|turn| turn.answer.as_ref());
        if let Some(answer) = last.filter(|answer| !answer.reason.is_empty()) {
            phrase += &format!(" (last because {:?})", answer.reason);
        }
        phrases.push(phrase);
    }
    phrases.join(", ")
}
