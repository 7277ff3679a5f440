//! What an agent can do, and how that can end.

use serde::{Deserialize, Serialize};

use crate::{AgentId, Vector, numbered::numbered};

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

numbered! {
    /// The kinds of lasting action. An animal that can fly takes off for a distant point and lands there; the
    /// others walk round obstacles.
    pub enum ActionKind {
        /// A kind that this version does not know. It ends as [`Status::Invalid`].
        Unknown = (0, "unknown"),
        /// Stay put, landing first if airborne. Never ends by itself.
        Rest = (1, "rest"),
        /// Walk straight on in the direction `point`, until blocked.
        Walk = (2, "walk"),
        /// Go to `point`.
        GoTo = (3, "go_to"),
        /// Go to the plant at `point` and eat it.
        Graze = (4, "graze"),
        /// Go to `point`, which is land beside water, and drink until full.
        Drink = (5, "drink"),
        /// Chase `target`, pounce and eat.
        Hunt = (6, "hunt"),
        /// Move away from `point`, swerving round obstacles. Never ends by itself.
        Flee = (7, "flee"),
        /// Go into the burrow at `point` and stay there, out of sight.
        Hide = (8, "hide"),
        /// Go to `target` and mate.
        Court = (9, "court"),
        /// Fly with the flock, drawn towards `point`, until too tired.
        Fly = (10, "fly"),
        /// Fly with the flock, with no point of its own, until too tired.
        Flock = (11, "flock"),
        /// Fly through the air at the velocity `point`, in tiles a second, heeding only its limits, obstacles and fatigue.
        Steer = (12, "steer"),
    }
}

impl ActionKind {
    /// What an action of this kind takes.
    #[inline]
    pub const fn argument(self) -> Argument {
        match self {
            Self::Unknown | Self::Rest | Self::Flock => Argument::None,
            Self::GoTo | Self::Graze | Self::Drink | Self::Flee | Self::Hide | Self::Fly => Argument::Point,
            Self::Walk => Argument::Direction,
            Self::Steer => Argument::Velocity,
            Self::Hunt | Self::Court => Argument::Target,
        }
    }

    /// Whether the action can end as [`Status::Done`]. The others go on until they fail or are replaced.
    #[inline]
    pub const fn can_finish(self) -> bool {
        match self {
            Self::GoTo | Self::Graze | Self::Drink | Self::Hunt | Self::Court => true,
            Self::Unknown
            | Self::Rest
            | Self::Walk
            | Self::Flee
            | Self::Hide
            | Self::Fly
            | Self::Flock
            | Self::Steer => false,
        }
    }
}

/// What a kind of action takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// Nothing.
    None,
    /// A place, in [`Action::point`].
    Point,
    /// A direction on the ground, in [`Action::point`].
    Direction,
    /// A velocity, in [`Action::point`].
    Velocity,
    /// Another agent, in [`Action::target`].
    Target,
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
    /// An outcome from its parts.
    #[inline]
    pub const fn new(action_id: u32, kind: ActionKind, status: Status) -> Self {
        Self { action_id, kind, status }
    }
}

numbered! {
    /// The ways in which an action ends. One that is refused outright leaves the action under way alone.
    pub enum Status {
        /// A status that this version does not know.
        Unknown = (0, "unknown"),
        /// It succeeded.
        Done = (1, "done"),
        /// A newer action took its place.
        Replaced = (2, "replaced"),
        /// The species cannot do this, or cannot do it to that target.
        Illegal = (3, "illegal"),
        /// An unknown kind, a number that is not finite, a direction of length 0, or a flight beyond a million tiles.
        Invalid = (4, "invalid"),
        /// It reached the world too long after its percept.
        TooLate = (5, "too_late"),
        /// No route leads there.
        Unreachable = (6, "unreachable"),
        /// It walked up to an obstacle.
        Blocked = (7, "blocked"),
        /// The target is dead, hidden or out of sight; or the plant or burrow is not there.
        Gone = (8, "gone"),
        /// There is no water beside the point.
        NoWater = (9, "no_water"),
        /// The pounce failed.
        Missed = (10, "missed"),
        /// Too tired to chase or to fly.
        Exhausted = (11, "exhausted"),
        /// The burrow has no free place.
        Full = (12, "full"),
        /// The female declined, or is inside another's territory.
        Refused = (13, "refused"),
        /// One of the pair is not ready to mate.
        NotReady = (14, "not_ready"),
        /// The agent died.
        Died = (15, "died"),
        /// The agent is in the middle of a meal.
        Busy = (16, "busy"),
    }
}
