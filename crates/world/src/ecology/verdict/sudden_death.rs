//! The verdict on an animal that was eaten, or fell from the air.

use ecotone_contract::ActionKind;

use super::{
    Blame, TurnEvidence, Verdict,
    window::{Window, describe_choices},
    wording::count,
};

/// Prey that saw its killer in this many percepts had time to act.
const MIN_WARNINGS: usize = 2;

pub(super) fn judge(window: &Window) -> Verdict {
    if let Some(delay) = window.mind.blame_delay(window.since, false) {
        return delay;
    }
    let was_warned =
        |turn: &&TurnEvidence| window.life.killer_seen_at.contains(&turn.tick) && turn.answer.is_some();
    let warnings: Vec<_> = window.turns.iter().filter(was_warned).collect();
    let has_fled =
        window.turns.iter().any(|turn| matches!(turn.intent(), Some(ActionKind::Flee | ActionKind::Hide)));
    if warnings.len() >= MIN_WARNINGS && !has_fled {
        return window.blame_logic(&format!(
            "In its last {}, {} showed its killer, and it neither fled nor hid. It chose to {}.",
            window.length(),
            count(warnings.len(), "percept"),
            describe_choices(&warnings)
        ));
    }
    Verdict::new(Blame::Chance, "Nothing points to a fault, and it was not kept waiting for its mind.")
        .adding(window.mind.last_decision())
}
