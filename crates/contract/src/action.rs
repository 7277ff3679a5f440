//! What an agent can do, and how that can end.

use serde::{Deserialize, Serialize};

use crate::{AgentId, Vector};

/// A lasting action: it goes on, tick after tick, until it ends or a new one replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// Any number. The [`Outcome`] repeats it.
    pub id: u32,
    /// What to do.
    pub kind: ActionKind,
    /// Where, for the kinds that take a point.
    pub point: Vector,
    /// To whom, for the kinds that take a target.
    pub target: AgentId,
}

impl Action {
    /// Stay put.
    pub const REST: Self = Self::at(ActionKind::Rest, Vector::ZERO);

    /// An action that takes a point, or for [`ActionKind::Walk`] a direction, or for [`ActionKind::Steer`] a velocity.
    pub const fn at(kind: ActionKind, point: Vector) -> Self {
        Self { id: 0, kind, point, target: AgentId(0) }
    }

    /// An action that takes a target.
    pub const fn on(kind: ActionKind, target: AgentId) -> Self {
        Self { id: 0, kind, point: Vector::ZERO, target }
    }
}

/// The kinds of lasting action. An animal that can fly takes off for a distant point and lands there; the
/// others walk round obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActionKind {
    /// A kind that this version does not know. It ends as [`Status::Invalid`].
    Unknown,
    /// Stay put, landing first if airborne. Never ends by itself.
    Rest,
    /// Walk straight on in the direction `point`, until blocked.
    Walk,
    /// Go to `point`.
    GoTo,
    /// Go to the plant at `point` and eat it.
    Graze,
    /// Go to `point`, which is land beside water, and drink until full.
    Drink,
    /// Chase `target`, pounce and eat.
    Hunt,
    /// Move away from `point`, swerving round obstacles. Never ends by itself.
    Flee,
    /// Go into the burrow at `point` and stay there, out of sight.
    Hide,
    /// Go to `target` and mate.
    Court,
    /// Fly with the flock, drawn towards `point`, until too tired.
    Fly,
    /// Fly with the flock, with no point of its own, until too tired.
    Flock,
    /// Fly through the air at the velocity `point`, in tiles a second, heeding only its limits, obstacles and fatigue.
    Steer,
}

impl ActionKind {
    /// Its name in logs, explanations and AgentSpeak, such as `go_to`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 13] = [
            "unknown", "rest", "walk", "go_to", "graze", "drink", "hunt", "flee", "hide", "court", "fly",
            "flock", "steer",
        ];
        NAMES[self as usize]
    }
}

/// How an action ended. Every action gets exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The [`Action::id`].
    pub action_id: u32,
    /// The [`Action::kind`].
    pub kind: ActionKind,
    /// What happened.
    pub status: Status,
}

impl Outcome {
    /// One from its parts.
    #[inline]
    pub const fn new(action_id: u32, kind: ActionKind, status: Status) -> Self {
        Self { action_id, kind, status }
    }
}

/// The ways in which an action ends. One that is refused outright leaves the action under way alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// A status that this version does not know.
    Unknown,
    /// It succeeded.
    Done,
    /// A newer action took its place.
    Replaced,
    /// The species cannot do this, or cannot do it to that target.
    Illegal,
    /// An unknown kind, a number that is not finite, a direction of length 0, or a flight beyond a million tiles.
    Invalid,
    /// It reached the world too long after its percept.
    TooLate,
    /// No route leads there.
    Unreachable,
    /// It walked up to an obstacle.
    Blocked,
    /// The target is dead, hidden or out of sight; or the plant or burrow is not there.
    Gone,
    /// There is no water beside the point.
    NoWater,
    /// The pounce failed.
    Missed,
    /// Too tired to chase or to fly.
    Exhausted,
    /// The burrow has no free place.
    Full,
    /// The female declined, or is inside another's territory.
    Refused,
    /// One of the pair is not ready to mate.
    NotReady,
    /// The agent died.
    Died,
    /// The agent is in the middle of a meal.
    Busy,
}

impl Status {
    /// Its name in logs, explanations and AgentSpeak, such as `too_late`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 17] = [
            "unknown",
            "done",
            "replaced",
            "illegal",
            "invalid",
            "too_late",
            "unreachable",
            "blocked",
            "gone",
            "no_water",
            "missed",
            "exhausted",
            "full",
            "refused",
            "not_ready",
            "died",
            "busy",
        ];
        NAMES[self as usize]
    }
}
