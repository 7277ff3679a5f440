//! What a verdict is reached from, and what it says.

use ecotone_contract::{ActionKind, SpeciesInfo, Status, internal::NeedReadings};

use crate::ecology::Cause;

/// A life that has ended, as far as a log holds it.
pub struct LifeEvidence<'a> {
    /// The animal's species.
    pub species: &'a SpeciesInfo,
    /// What it died of.
    pub cause: Cause,
    /// The simulated seconds in one tick.
    pub tick_seconds: f64,
    /// Its birth, or else the start of the log.
    pub first_tick: u64,
    /// When it died.
    pub death_tick: u64,
    /// When it last ate, if it did.
    pub last_meal_tick: Option<u64>,
    /// One for each percept, in order.
    pub turns: &'a [TurnEvidence<'a>],
    /// The ticks in its last moments at which a percept showed its killer.
    pub killer_seen_at: &'a [u64],
}

/// One percept, and what came of it.
pub struct TurnEvidence<'a> {
    /// The percept's.
    pub tick: u64,
    /// When the answer came, or the animal stopped waiting for it.
    pub waited_until: u64,
    /// What the percept said of the logged needs.
    pub needs: NeedReadings,
    /// The action that was under way.
    pub doing: Option<ActionKind>,
    /// `None` if the mind never answered.
    pub answer: Option<AnswerEvidence<'a>>,
    /// How the chosen action ended, if it did.
    pub outcome: Option<Status>,
}

/// A mind's answer to one percept.
pub struct AnswerEvidence<'a> {
    /// With none, the animal carries on.
    pub action: Option<ActionKind>,
    /// In the mind's own words, and perhaps empty.
    pub reason: &'a str,
}

/// What holds for any mind, whatever it drives. `since` is the first tick that is judged.
pub trait MindEvidence {
    /// Blames the network or a slow mind, if the animal spent much of the time waiting for answers, or if
    /// `attempts_came_too_late`.
    fn blame_delay(&self, since: u64, attempts_came_too_late: bool) -> Option<Verdict>;

    /// A sentence on whether a remote mind's answers came in time.
    fn punctuality(&self, since: u64) -> Option<String>;

    /// A sentence on the mind's last decision, if it made any.
    fn last_decision(&self) -> Option<String>;
}

/// What a death is put down to, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// In one word.
    pub blame: Blame,
    /// In whole sentences, with the evidence.
    pub text: String,
}

/// What a death can be put down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The mind chose badly.
    Logic,
    /// Answers were held up on their way.
    Network,
    /// The mind thought for longer than the deadline.
    SlowMind,
    /// There was too little to be had.
    Scarcity,
    /// The mind tried, in time, and failed.
    Chance,
    /// There is too little evidence.
    Unknown,
    /// No mind could have changed it.
    Nothing,
}

impl TurnEvidence<'_> {
    /// The action that the mind chose, if it answered with one.
    pub(super) fn action(&self) -> Option<ActionKind> {
        self.answer.as_ref()?.action
    }

    /// What the mind had the animal do, by choosing it or by carrying on. `None` if that is nothing, or there was no
    /// answer.
    pub(super) fn intent(&self) -> Option<ActionKind> {
        let intent = self.answer.as_ref()?.action.or(self.doing);
        intent.filter(|&kind| kind != ActionKind::Unknown)
    }
}

impl Verdict {
    /// `text` is in whole sentences.
    pub fn new(blame: Blame, text: impl Into<String>) -> Self {
        Self { blame, text: text.into() }
    }

    /// With one more sentence, if there is one.
    pub fn adding(mut self, sentence: Option<impl AsRef<str>>) -> Self {
        if let Some(sentence) = sentence {
            self.text.push(' ');
            self.text.push_str(sentence.as_ref());
        }
        self
    }
}

impl Blame {
    /// Its name on the wire.
    pub fn name(self) -> &'static str {
        match self {
            Self::Logic => "logic",
            Self::Network => "network",
            Self::SlowMind => "slow_mind",
            Self::Scarcity => "scarcity",
            Self::Chance => "chance",
            Self::Unknown => "unknown",
            Self::Nothing => "none",
        }
    }
}
