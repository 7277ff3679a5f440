//! Phrases that verdicts share with the rest of an explanation.

use std::{cmp::Reverse, collections::BTreeMap};

use ecotone_contract::Status;

/// Writes ticks as times.
#[derive(Clone, Copy)]
pub struct TimeFormat {
    /// The simulated seconds in one tick.
    pub tick_seconds: f64,
}

impl TimeFormat {
    /// Such as `6.4 s (tick 64)`.
    pub fn at(self, tick: u64) -> String {
        format!("{} (tick {tick})", self.span(tick))
    }

    /// Such as `6.4 s`.
    pub fn span(self, ticks: u64) -> String {
        format!("{:.1} s", ticks as f64 * self.tick_seconds)
    }
}

/// Such as `1 meal` or `2 meals`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// Such as `once` or `2 times`.
pub(super) fn times(number: usize) -> String {
    if number == 1 { "once".into() } else { count(number, "time") }
}

/// Each different item with how often it occurs, the commonest first.
pub(super) fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// How an action ended.
pub fn outcome(status: Status) -> &'static str {
    match status {
        Status::Done => "it succeeded",
        Status::Replaced => "a newer action took its place",
        Status::Illegal => "refused, as the species cannot do that, or not to that target",
        Status::Invalid => "refused, as it made no sense",
        Status::TooLate => "refused, as the answer came too late",
        Status::Unreachable => "no route led there",
        Status::Blocked => "an obstacle was in the way",
        Status::Gone => "what it was after was gone",
        Status::NoWater => "refused, as there is no water there",
        Status::Missed => "the pounce missed",
        Status::Exhausted => "it was too tired",
        Status::Full => "the burrow was full",
        Status::Refused => "it was turned down",
        Status::NotReady => "one of the pair was not ready",
        Status::Died => "it died first",
        Status::Busy => "refused, as it was in the middle of a meal",
        _ => "it ended in an unknown way",
    }
}
