//! From a plan's actions to the world's, and back from their outcomes.

use std::fmt::Debug;

use ecotone_agentspeak::{Request, Term};
use ecotone_contract::{Action, ActionKind, Decision, Percept, Status, Stream, Vector};

use super::agent_id;
use crate::minds::wander;

/// Each action's name, its kind and its number of arguments. One that the world would never end takes a number of
/// seconds as its last.
const ACTIONS: [(&str, ActionKind, usize); 13] = [
    ("rest", ActionKind::Rest, 1),
    ("walk", ActionKind::Walk, 3),
    ("wander", ActionKind::Walk, 1),
    ("go_to", ActionKind::GoTo, 2),
    ("graze", ActionKind::Graze, 2),
    ("drink", ActionKind::Drink, 2),
    ("hunt", ActionKind::Hunt, 1),
    ("flee", ActionKind::Flee, 3),
    ("hide", ActionKind::Hide, 3),
    ("court", ActionKind::Court, 1),
    ("fly", ActionKind::Fly, 3),
    ("flock", ActionKind::Flock, 1),
    ("steer", ActionKind::Steer, 4),
];

/// Less than any tick, and more than the rounding of a sum of seconds.
const SLACK_SECONDS: f64 = 1e-6;

pub(super) fn signatures() -> Vec<(String, usize)> {
    ACTIONS.iter().map(|&(name, _, arity)| (name.into(), arity)).collect()
}

/// The name of a variant as an atom: `NoWater` is `no_water`.
pub(super) fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        word.extend((letter.is_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

/// The request that has the body.
#[derive(Clone, Copy)]
pub(super) struct Engagement {
    pub ticket: u64,
    /// When it succeeds, unless it has ended by then.
    pub until: Option<f64>,
    action_id: u32,
    is_wandering: bool,
}

impl Engagement {
    /// A byte that is 0 for none, or else 1, or 2 if it is wandering; then the ticket, the action's id, and the end
    /// or NaN.
    pub fn pack(engagement: Option<Self>) -> Vec<u8> {
        let Some(Self { ticket, until, action_id, is_wandering }) = engagement else { return vec![0] };
        let (kind, until) = ([1 + u8::from(is_wandering)], until.unwrap_or(f64::NAN));
        [&kind[..], &ticket.to_le_bytes(), &action_id.to_le_bytes(), &until.to_le_bytes()].concat()
    }

    /// Takes what [`Engagement::pack`] made off the front of `bytes`.
    pub fn unpack(bytes: &mut &[u8]) -> Option<Option<Self>> {
        let kind = *bytes.split_off_first().filter(|&&kind| kind <= 2)?;
        if kind == 0 {
            return Some(None);
        }
        let ticket = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?);
        let action_id = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        let until =
            Some(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)).filter(|until| !until.is_nan());
        Some(Some(Self { ticket, until, action_id, is_wandering: kind == 2 }))
    }

    /// How it has ended, if it has.
    pub fn result(self, percept: &Percept, now: f64) -> Option<Result<(), Status>> {
        match percept
            .outcomes
            .iter()
            .find(|outcome| outcome.action_id == self.action_id)
            .map(|outcome| outcome.status)
        {
            Some(Status::Done) => Some(Ok(())),
            Some(Status::Blocked) if self.is_wandering => Some(Ok(())),
            Some(status) => Some(Err(status)),
            // Another controller has had the animal in between, and has been told the outcome.
            None if percept.body.action.is_none_or(|action| action.id != self.action_id) => {
                Some(Err(Status::Replaced))
            }
            None => self.until.filter(|&until| until <= now + SLACK_SECONDS).map(|_| Ok(())),
        }
    }
}

/// What to tell the world, which is nothing if the animal is doing just that already. `None` if the request is not
/// an action.
pub(super) fn begin(
    request: Request,
    percept: &Percept,
    now: f64,
    straight: f32,
    random: &mut Stream,
) -> Option<(Option<Action>, Engagement)> {
    use ActionKind::*;
    let (name, arguments) = request.action.as_structure()?;
    let &(_, kind, _) = ACTIONS.iter().find(|action| (action.0, action.2) == (name, arguments.len()))?;
    let length = |place: usize| arguments[place].as_number().map(|length| length as f32);
    let is_wandering = name == "wander";
    let mut action = match kind {
        _ if is_wandering => wander(percept, straight, random).action,
        Rest | Flock => Some(Action::at(kind, Vector::ZERO)),
        Hunt | Court => Some(Action::on(kind, agent_id(&arguments[0])?)),
        Steer => Some(Action::at(kind, Vector::new(length(0)?, length(1)?, length(2)?))),
        _ => Some(Action::at(kind, Vector::new(length(0)?, 0.0, length(1)?))),
    };
    let is_timed = !matches!(kind, GoTo | Graze | Drink | Hunt | Court);
    let until = if is_timed { Some(now + arguments.last().and_then(Term::as_number)?) } else { None };
    let old = percept.body.action;
    action.take_if(|new| {
        old.is_some_and(|old| (old.kind, old.point, old.target) == (new.kind, new.point, new.target))
    });
    // An agent decides at most once a tick, and a host takes the id 0 to mean that none was chosen.
    action.iter_mut().for_each(|action| action.id = percept.tick as u32 + 1);
    Some((action, Engagement { ticket: request.ticket, until, action_id: action.or(old)?.id, is_wandering }))
}

/// Stops an action that no intention wants any more.
pub(super) fn idle(percept: &Percept) -> Decision {
    let is_still = matches!(percept.body.doing(), None | Some(ActionKind::Rest));
    if is_still { Decision::carry_on() } else { Decision::act(Action::REST) }
}
