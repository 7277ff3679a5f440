//! Conversions between the wire's messages and the contract's types. Neither direction can fail: what one side
//! does not know becomes `Unknown`, and the world refuses it with an outcome.

use ecotone_contract::{
    Action, ActionKind, AgentId, Decision, Message, Outcome, PackedMemory, Percept, Refusal, Senses,
    Sighting, SpeciesId, Status, Vector,
};

use crate::v1;

/// Pairs the variants that an enum has under the same names on both sides.
macro_rules! same_variants {
    ($ours:ident, $theirs:ident: $($variant:ident)*) => {
        impl From<$ours> for v1::$theirs {
            fn from(value: $ours) -> Self {
                match value {
                    $($ours::$variant => Self::$variant,)*
                    _ => Self::Unspecified,
                }
            }
        }

        impl From<v1::$theirs> for $ours {
            fn from(value: v1::$theirs) -> Self {
                match value {
                    $(v1::$theirs::$variant => Self::$variant,)*
                    v1::$theirs::Unspecified => Self::Unknown,
                }
            }
        }
    };
}
same_variants!(ActionKind, ActionKind: Rest Walk GoTo Graze Drink Hunt Flee Hide Court Fly Flock Steer);
same_variants!(Status, OutcomeStatus:
    Done Replaced Illegal Invalid TooLate Unreachable Blocked Gone NoWater Missed Exhausted Full Refused NotReady Died Busy);
same_variants!(Refusal, Refusal: Gone Unheard Full TooLarge TooMany);

pub(crate) fn kind_number(kind: ActionKind) -> i32 {
    v1::ActionKind::from(kind).into()
}

/// An index too large for a species names none.
pub(crate) fn species_id(index: u32) -> SpeciesId {
    index.try_into().unwrap_or(SpeciesId::MAX)
}

fn or_origin(point: Option<v1::Vector>) -> Vector {
    point.map_or(Vector::ZERO, Into::into)
}

impl From<Vector> for v1::Vector {
    fn from(Vector { x, y, z }: Vector) -> Self {
        Self { x, y, z }
    }
}

impl From<v1::Vector> for Vector {
    fn from(v1::Vector { x, y, z }: v1::Vector) -> Self {
        Self { x, y, z }
    }
}

impl From<Action> for v1::Action {
    fn from(action: Action) -> Self {
        Self {
            id: action.id,
            kind: kind_number(action.kind),
            point: Some(action.point.into()),
            target: action.target.0,
        }
    }
}

impl From<v1::Action> for Action {
    fn from(message: v1::Action) -> Self {
        let mut action = Self::at(message.kind().into(), or_origin(message.point));
        (action.id, action.target) = (message.id, AgentId(message.target));
        action
    }
}

impl From<&Outcome> for v1::Outcome {
    fn from(outcome: &Outcome) -> Self {
        let status = v1::OutcomeStatus::from(outcome.status).into();
        Self { action_id: outcome.action_id, kind: kind_number(outcome.kind), status }
    }
}

impl From<&Sighting> for v1::Sighting {
    fn from(sighting: &Sighting) -> Self {
        Self {
            id: sighting.id.0,
            species: sighting.species.into(),
            position: Some(sighting.position.into()),
            velocity: Some(sighting.velocity.into()),
            distance: sighting.distance,
            flags: sighting.flags.bits(),
            catchable: sighting.catchable,
            threat: sighting.threat,
            mate: sighting.mate,
        }
    }
}

/// What a brief percept holds of the animals in sight, nearest first.
pub(crate) fn glimpse(senses: &dyn Senses) -> impl Iterator<Item = Sighting> + use<> {
    let mut seen = [senses.nearest_threat(f32::INFINITY), senses.nearest_prey(), senses.mate()];
    // One animal can be all three, and only the last of them would be marked as the mate.
    for (first, second) in [(1, 2), (0, 2), (0, 1)] {
        if let [Some(kept), Some(same)] = [seen[first], seen[second]]
            && kept.id == same.id
        {
            (seen[first], seen[second]) = (Some(same), None);
        }
    }
    seen.sort_by_key(|one| one.map(|one| (one.distance.to_bits(), one.species)));
    seen.into_iter().flatten()
}

#[doc(hidden)]
impl v1::Percept {
    /// A percept as a plain message, in full or `brief` as a claim says.
    pub fn of(percept: &Percept, brief: bool) -> Self {
        let Percept { body, senses, .. } = percept;
        let (animals, plants) = if brief {
            (glimpse(*senses).collect(), senses.nearest_plant().into_iter().collect())
        } else {
            (senses.animals(), senses.plants())
        };
        Self {
            agent: percept.agent.0,
            species: percept.species.into(),
            body: Some(v1::Body {
                position: Some(body.position.into()),
                velocity: Some(body.velocity.into()),
                heading: Some(body.heading.into()),
                flags: body.flags.bits(),
                age_seconds: body.age_seconds,
                needs: body.needs.into(),
                traits: body.traits.into(),
                action: body.action.map(Into::into),
                last_drink: body.last_drink.map(Into::into),
            }),
            animals: animals.iter().map(Into::into).collect(),
            plants: plants.into_iter().map(Into::into).collect(),
            water: senses.water().map(Into::into),
            burrow: senses.burrow().map(Into::into),
            outcomes: percept.outcomes.iter().map(Into::into).collect(),
            mail: percept.mail.iter().map(Into::into).collect(),
            undelivered: percept.undelivered.iter().map(Into::into).collect(),
        }
    }
}

#[doc(hidden)]
impl v1::Memory {
    /// The memory of one agent.
    pub fn of(agent: AgentId, PackedMemory { mind, data }: PackedMemory) -> Self {
        Self { agent: agent.0, species: 0, mind, data }
    }

    /// Whose it is, and what a host takes.
    pub fn into_parts(self) -> (AgentId, SpeciesId, PackedMemory) {
        (AgentId(self.agent), species_id(self.species), PackedMemory { mind: self.mind, data: self.data })
    }
}

#[doc(hidden)]
impl v1::Decision {
    /// An agent's decision, without its reason.
    pub fn of(agent: AgentId, decision: &Decision) -> Self {
        Self {
            agent: agent.0,
            action: decision.action.map(Into::into),
            wake_after_seconds: decision.wake_after_seconds,
            reason: None,
            messages: decision.messages.iter().take(Message::MOST_READ).map(Into::into).collect(),
        }
    }
}

impl From<&v1::Decision> for Decision {
    /// Of the reason only the arguments come along, since its wording is sent apart.
    fn from(message: &v1::Decision) -> Self {
        let mut decision = message.action.map_or_else(Self::carry_on, |action| Self::act(action.into()));
        decision.messages = message.messages.iter().take(Message::MOST_READ).map(Into::into).collect();
        let argument =
            |place| message.reason.as_ref().and_then(|reason| reason.arguments.get(place).copied());
        decision
            .wake_after(message.wake_after_seconds)
            .because("", [0, 1].map(|place| argument(place).unwrap_or(0.0)))
    }
}
