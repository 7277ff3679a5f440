//! Roaming with a forward bias.

use ecotone_contract::{Action, ActionKind, Decision, Mind, Percept, Status, Stream};

/// Roams, and heeds nothing. It is the baseline that other minds should beat.
pub(crate) struct Wanderer;

impl Mind for Wanderer {
    type Memory = ();
    const IS_BRIEF: bool = true;

    fn decide(&self, (): &mut (), percept: &Percept, random: &mut Stream) -> Decision {
        wander(percept, 0.6, random).because("wandering", [0.0; 2])
    }
}

/// Goes on with the chance `straight`, and else veers by an eighth of a turn. When blocked, tries any other way.
#[inline]
pub(crate) fn wander(percept: &Percept, straight: f32, random: &mut Stream) -> Decision {
    let eighths = if percept.outcomes.iter().any(|outcome| outcome.status == Status::Blocked) {
        1 + random.below(7) as i32
    } else if !random.chance(straight) {
        2 * random.below(2) as i32 - 1
    } else if percept.body.doing() == Some(ActionKind::Walk) {
        return Decision::carry_on();
    } else {
        0
    };
    Decision::act(Action::at(ActionKind::Walk, percept.body.heading.turned(eighths)))
}
