//! Phrases that explanations share. What a mind or a client wrote is quoted, so that it cannot pass for ours.

use std::collections::BTreeMap;

use ecotone_contract::{Action, ActionKind, Status, Vector};
use ecotone_proto::v1;

use super::trail::Turn;

/// Turns ticks into times.
#[derive(Clone, Copy)]
pub(super) struct Clock(pub f64);

impl Clock {
    pub fn at(self, tick: u64) -> String {
        format!("{} (tick {tick})", self.span(tick))
    }

    pub fn span(self, ticks: u64) -> String {
        format!("{:.1} s", ticks as f64 * self.0)
    }
}

/// "1 meal" or "2 meals".
pub(super) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

pub(super) fn times(number: impl TryInto<u64>) -> String {
    Some(count(number, "time")).filter(|phrase| phrase != "1 time").unwrap_or("once".into())
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Each different item with how often it occurs, the commonest first.
pub(super) fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, u64)> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

pub(super) fn place(point: impl Into<Vector>) -> String {
    let Vector { x, z, .. } = point.into();
    format!("({x:.1}, {z:.1})").replace("-0.0", "0.0")
}

pub(super) fn action(Action { kind, point, target, .. }: Action) -> String {
    match kind {
        ActionKind::Hunt | ActionKind::Court => format!("{} agent {target}", kind.name()),
        ActionKind::Rest | ActionKind::Flock | ActionKind::Unknown => kind.name().into(),
        ActionKind::Walk => format!("walk in the direction {}", place(point)),
        ActionKind::Flee => format!("flee from {}", place(point)),
        ActionKind::GoTo => format!("go to {}", place(point)),
        ActionKind::Fly => format!("fly towards {}", place(point)),
        ActionKind::Steer => format!("steer at ({:.1}, {:.1}, {:.1})", point.x, point.y, point.z),
        _ => format!("{} at {}", kind.name(), place(point)),
    }
}

pub(super) fn outcome(status: Status) -> &'static str {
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

/// What its mind chose and why, in one line.
pub(super) fn choice(turn: &Turn) -> String {
    let Some(answer) = &turn.answer else { return "no answer had come".into() };
    let deed = match (turn.action(), turn.glance.doing) {
        (Some(chosen), _) => action(chosen),
        (None, Some(doing)) => format!("carry on ({})", doing.name()),
        (None, None) => "do nothing".into(),
    };
    if answer.reason.is_empty() { deed } else { format!("{deed}, because {:?}", answer.reason) }
}

pub(super) fn controller(tenure: &v1::Tenure) -> String {
    match tenure.client {
        0 => format!("the world's own mind {:?}", tenure.name),
        _ => format!("the agent process {:?} at {}", tenure.name, tenure.address),
    }
}

/// How long late answers took, if any came.
pub(super) fn latency(delays: &v1::Delays) -> String {
    let (latency, thinking) = (delays.mean_latency_ms, delays.mean_thinking_ms);
    let share = thinking
        .map(|thinking| format!(", of which its mind thought for {thinking:.0} ms"))
        .unwrap_or_default();
    if latency > 0.0 {
        format!(" A late answer took {latency:.0} ms on average{share}.")
    } else {
        String::new()
    }
}
