//! The time for which agents have gone without their minds.

/// Why an agent went without its mind's decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LossCause {
    /// The answer had not come.
    Late,
    /// The mind raised an error, or lost an intention to a failure.
    Failed,
    /// Its client was gone, and another mind stood in.
    Replaced,
}

impl LossCause {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Late, Self::Failed, Self::Replaced];

    /// Its name in tables and in the protocol.
    pub fn name(self) -> &'static str {
        ["late", "failed", "replaced"][self as usize]
    }

    /// What it means, to follow an amount of time.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Late => "waiting for late answers",
            Self::Failed => "after their mind had failed",
            Self::Replaced => "under another mind, since their client was gone",
        }
    }

    /// The one of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.name() == name)
    }
}

/// The totals of one species, since its run began or was forked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    /// Ticks, summed over its living agents.
    pub lived_ticks: u64,
    /// How many of those were lost, by [`LossCause`].
    pub lost_ticks: [u64; 3],
    /// On how many percepts a mind failed.
    pub failed_decisions: u64,
}

impl Losses {
    /// Adds ticks that were lost to a cause, and decisions that failed.
    pub fn add(&mut self, cause: LossCause, ticks: u64, failed_decisions: u64) {
        let lost = &mut self.lost_ticks[cause as usize];
        *lost = lost.saturating_add(ticks);
        self.failed_decisions = self.failed_decisions.saturating_add(failed_decisions);
    }

    /// Each cause that has cost any time, with its ticks and their fraction of all that were lived.
    pub fn shares(self) -> impl Iterator<Item = (LossCause, u64, f64)> {
        let costly = LossCause::ALL.into_iter().zip(self.lost_ticks).filter(|&(_, ticks)| ticks > 0);
        costly.map(move |(cause, ticks)| (cause, ticks, ticks as f64 / self.lived_ticks.max(ticks) as f64))
    }
}
