//! Percepts and decisions as arrays of records. `agent.proto` gives the same layouts in words.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use ecotone_contract::{
    Action, ActionKind, AgentId, Decision, Flags, Outcome, Percept, Senses, Sighting, Status, Vector,
};
use prost::Message;

use crate::{
    convert::{glimpse, kind_number, species_id},
    v1,
};

const _: () = assert!(cfg!(target_endian = "little"), "records are copied as they lie in memory");

type Point = [f32; 3];
const NOWHERE: Point = [f32::NAN; 3];

const CATCHABLE: u8 = 1;
const THREAT: u8 = 2;
const MATE: u8 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BodyRecord {
    agent: u64,
    action_target: u64,
    position: Point,
    velocity: Point,
    heading: Point,
    action_point: Point,
    last_drink: Point,
    water: Point,
    burrow: Point,
    age_seconds: f32,
    action_id: u32,
    flags: u32,
    action_kind: u16,
    animal_count: u16,
    plant_count: u16,
    outcome_count: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct AnimalRecord {
    id: u64,
    position: Point,
    velocity: Point,
    distance: f32,
    flags: u16,
    species: u8,
    roles: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OutcomeRecord {
    action_id: u32,
    kind: u16,
    status: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DecisionRecord {
    agent: u64,
    target: u64,
    point: Point,
    action_id: u32,
    wake_after_seconds: f32,
    reason_arguments: [f32; 2],
    reason_code: u16,
    action_kind: u16,
}

/// The arrays of a table do not have the lengths that its records and counts call for.
#[derive(Debug, thiserror::Error)]
#[error("a table's length is not that of its records")]
pub struct MalformedTable;

fn point(Vector { x, y, z }: Vector) -> Point {
    [x, y, z]
}

fn somewhere(point: Point) -> Option<Vector> {
    (!point[0].is_nan()).then(|| point.into())
}

fn kind(number: u16) -> ActionKind {
    v1::ActionKind::try_from(i32::from(number)).unwrap_or_default().into()
}

/// An action from its fields in a record, where the kind 0 means none.
fn action(id: u32, number: u16, point: Point, target: u64) -> Option<Action> {
    let mut action = Action::at(kind(number), point.into());
    (action.id, action.target) = (id, AgentId(target));
    (number != 0).then_some(action)
}

/// Adds records to an array, and returns how many.
fn extend<T: Pod>(array: &mut Vec<u8>, records: impl IntoIterator<Item = T>) -> u16 {
    let before = array.len();
    records.into_iter().for_each(|record| array.extend_from_slice(bytes_of(&record)));
    ((array.len() - before) / size_of::<T>()) as u16
}

/// What has come over the network may lie at any address, so records are copied out.
fn records<T: Pod>(array: &[u8]) -> impl ExactSizeIterator<Item = T> {
    array.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}

/// Takes the bytes of `count` records off the front of an array.
fn take<'a, T>(array: &mut &'a [u8], count: impl Into<usize>) -> Result<&'a [u8], MalformedTable> {
    array.split_off(..count.into() * size_of::<T>()).ok_or(MalformedTable)
}

impl From<Sighting> for AnimalRecord {
    fn from(other: Sighting) -> Self {
        Self {
            id: other.id.0,
            position: point(other.position),
            velocity: point(other.velocity),
            distance: other.distance,
            flags: other.flags.bits() as u16,
            species: other.species,
            roles: u8::from(other.catchable) * CATCHABLE
                + u8::from(other.threat) * THREAT
                + u8::from(other.mate) * MATE,
        }
    }
}

impl From<AnimalRecord> for Sighting {
    fn from(record: AnimalRecord) -> Self {
        let mut other = Self::default();
        (other.id, other.species, other.distance) = (AgentId(record.id), record.species, record.distance);
        (other.position, other.velocity) = (record.position.into(), record.velocity.into());
        other.flags = Flags::from_bits(record.flags.into());
        [other.catchable, other.threat, other.mate] =
            [CATCHABLE, THREAT, MATE].map(|role| record.roles & role != 0);
        other
    }
}

impl From<&Outcome> for OutcomeRecord {
    fn from(outcome: &Outcome) -> Self {
        let v1::Outcome { action_id, kind, status } = outcome.into();
        Self { action_id, kind: kind as u16, status: status as u16 }
    }
}

impl From<OutcomeRecord> for Outcome {
    fn from(record: OutcomeRecord) -> Self {
        let status = v1::OutcomeStatus::try_from(i32::from(record.status)).unwrap_or_default();
        Self { action_id: record.action_id, kind: kind(record.kind), status: Status::from(status) }
    }
}

impl v1::PerceptTable {
    /// Adds a percept, in full or `brief` as a claim says, and returns how many bytes that took.
    pub fn push(&mut self, percept: &Percept, brief: bool) -> usize {
        let (Percept { body, senses, .. }, before) = (percept, self.array_bytes());
        let (animal_count, plant_count) = if brief {
            (
                extend(&mut self.animals, glimpse(*senses).map(AnimalRecord::from)),
                extend(&mut self.plants, senses.nearest_plant().map(point)),
            )
        } else {
            (
                extend(&mut self.animals, senses.animals().into_iter().map(AnimalRecord::from)),
                extend(&mut self.plants, senses.plants().into_iter().map(point)),
            )
        };
        let action = body.action.unwrap_or(Action::at(ActionKind::Unknown, Vector::ZERO));
        let record = BodyRecord {
            agent: percept.agent.0,
            action_target: action.target.0,
            position: point(body.position),
            velocity: point(body.velocity),
            heading: point(body.heading),
            action_point: point(action.point),
            last_drink: body.last_drink.map_or(NOWHERE, point),
            water: senses.water().map_or(NOWHERE, point),
            burrow: senses.burrow().map_or(NOWHERE, point),
            age_seconds: body.age_seconds,
            action_id: action.id,
            flags: body.flags.bits(),
            action_kind: kind_number(action.kind) as u16,
            animal_count,
            plant_count,
            outcome_count: extend(&mut self.outcomes, percept.outcomes.iter().map(OutcomeRecord::from)),
        };
        self.species = percept.species.into();
        self.bodies.extend_from_slice(bytes_of(&record));
        self.needs.extend_from_slice(cast_slice(body.needs));
        self.traits.extend_from_slice(cast_slice(body.traits));
        self.array_bytes() - before + self.push_inbox(percept)
    }

    fn push_inbox(&mut self, percept: &Percept) -> usize {
        const TAG_AND_LENGTH: usize = 4;
        if percept.mail.is_empty() && percept.undelivered.is_empty() {
            return 0;
        }
        let inbox = v1::Inbox {
            agent: percept.agent.0,
            mail: percept.mail.iter().map(Into::into).collect(),
            undelivered: percept.undelivered.iter().map(Into::into).collect(),
        };
        self.inboxes.push_mut(inbox).encoded_len() + TAG_AND_LENGTH
    }

    fn array_bytes(&self) -> usize {
        [&self.bodies, &self.needs, &self.traits, &self.animals, &self.plants, &self.outcomes]
            .map(Vec::len)
            .iter()
            .sum()
    }

    /// One table with the percepts of several of the same species.
    pub fn joined(mut tables: Vec<Self>) -> Self {
        if tables.len() < 2 {
            return tables.pop().unwrap_or_default();
        }
        let join = |array: fn(&Self) -> &[u8]| tables.iter().map(array).collect::<Vec<_>>().concat();
        Self {
            species: tables[0].species,
            bodies: join(|table| &table.bodies),
            needs: join(|table| &table.needs),
            traits: join(|table| &table.traits),
            animals: join(|table| &table.animals),
            plants: join(|table| &table.plants),
            outcomes: join(|table| &table.outcomes),
            inboxes: tables.into_iter().flat_map(|table| table.inboxes).collect(),
        }
    }

    /// How many percepts it holds.
    pub fn count(&self) -> usize {
        self.bodies.len() / size_of::<BodyRecord>()
    }

    /// Shows `read` the percept of each agent that is `wanted`. `tick` is that of the batch.
    pub fn read(
        &self,
        tick: u64,
        wanted: impl Fn(AgentId) -> bool,
        mut read: impl FnMut(&Percept),
    ) -> Result<(), MalformedTable> {
        let bodies = records::<BodyRecord>(&self.bodies);
        let [needs, traits] =
            [&self.needs, &self.traits].map(|array| records::<f32>(array).collect::<Vec<_>>());
        let [need_count, trait_count] = [&needs, &traits].map(|all| all.len() / bodies.len().max(1));
        let [mut animals, mut plants, mut outcomes] =
            [&self.animals, &self.plants, &self.outcomes].map(Vec::as_slice);
        let (mut inboxes, mut ended) = (self.inboxes.iter().peekable(), Vec::new());
        for (row, record) in bodies.enumerate() {
            let senses = Row {
                record: &record,
                animals: take::<AnimalRecord>(&mut animals, record.animal_count)?,
                plants: take::<Point>(&mut plants, record.plant_count)?,
            };
            let outcomes = take::<OutcomeRecord>(&mut outcomes, record.outcome_count)?;
            let inbox = inboxes.next_if(|inbox| inbox.agent == record.agent);
            if !wanted(AgentId(record.agent)) {
                continue;
            }
            ended.clear();
            ended.extend(records::<OutcomeRecord>(outcomes).map(Outcome::from));
            let (mail, undelivered): (Vec<_>, Vec<_>) = inbox.map_or_else(Default::default, |inbox| {
                (
                    inbox.mail.iter().map(Into::into).collect(),
                    inbox.undelivered.iter().map(Into::into).collect(),
                )
            });

            let mut percept = Percept::default();
            (percept.tick, percept.agent, percept.species) =
                (tick, AgentId(record.agent), species_id(self.species));
            (percept.senses, percept.outcomes) = (&senses, &ended);
            (percept.mail, percept.undelivered) = (&mail, &undelivered);
            let body = &mut percept.body;
            [body.position, body.velocity, body.heading] =
                [record.position, record.velocity, record.heading].map(Vector::from);
            (body.flags, body.age_seconds) = (Flags::from_bits(record.flags), record.age_seconds);
            body.needs = &needs[row * need_count..][..need_count];
            body.traits = &traits[row * trait_count..][..trait_count];
            body.action =
                action(record.action_id, record.action_kind, record.action_point, record.action_target);
            body.last_drink = somewhere(record.last_drink);
            read(&percept);
        }
        Ok(())
    }
}

/// One agent's part of a table.
struct Row<'a> {
    record: &'a BodyRecord,
    animals: &'a [u8],
    plants: &'a [u8],
}

impl Row<'_> {
    fn first(&self, role: u8) -> Option<Sighting> {
        records::<AnimalRecord>(self.animals).find(|other| other.roles & role != 0).map(Into::into)
    }
}

impl Senses for Row<'_> {
    fn animals(&self) -> Vec<Sighting> {
        records::<AnimalRecord>(self.animals).map(Into::into).collect()
    }

    fn plants(&self) -> Vec<Vector> {
        records::<Point>(self.plants).map(Into::into).collect()
    }

    fn water(&self) -> Option<Vector> {
        somewhere(self.record.water)
    }

    fn burrow(&self) -> Option<Vector> {
        somewhere(self.record.burrow)
    }

    fn nearest_plant(&self) -> Option<Vector> {
        records::<Point>(self.plants).next().map(Into::into)
    }

    fn nearest_threat(&self, within: f32) -> Option<Sighting> {
        self.first(THREAT).filter(|threat| threat.distance <= within)
    }

    fn nearest_prey(&self) -> Option<Sighting> {
        self.first(CATCHABLE)
    }

    fn mate(&self) -> Option<Sighting> {
        self.first(MATE)
    }
}

impl v1::Decisions {
    /// Adds a decision, to the table unless it has messages, and returns how many bytes that took.
    pub fn push(&mut self, agent: AgentId, decision: &Decision, reason_code: u16) -> usize {
        let (wake_after_seconds, reason_arguments) = (decision.wake_after_seconds, decision.reason.arguments);
        // In a table the unknown kind would mean to carry on, and the action would get no outcome.
        let is_unknown = decision.action.is_some_and(|action| action.kind == ActionKind::Unknown);
        if is_unknown || !decision.messages.is_empty() {
            let reason = v1::Reason { code: reason_code.into(), arguments: reason_arguments.into() };
            let decision = v1::Decision {
                reason: (reason_code != 0).then_some(reason),
                ..v1::Decision::of(agent, decision)
            };
            return self.decisions.push_mut(decision).encoded_len();
        }
        let action = decision.action.unwrap_or(Action::at(ActionKind::Unknown, Vector::ZERO));
        self.table.extend_from_slice(bytes_of(&DecisionRecord {
            agent: agent.0,
            target: action.target.0,
            point: point(action.point),
            action_id: action.id,
            wake_after_seconds,
            reason_arguments,
            reason_code,
            action_kind: kind_number(action.kind) as u16,
        }));
        size_of::<DecisionRecord>()
    }

    /// How many decisions it holds, in both forms.
    pub fn count(&self) -> usize {
        self.decisions.len() + self.table.len() / size_of::<DecisionRecord>()
    }

    /// Its decisions in both forms, each with the code that stands for its reason's wording.
    pub fn read(&self) -> Result<impl Iterator<Item = (AgentId, Decision, u16)>, MalformedTable> {
        if !self.table.len().is_multiple_of(size_of::<DecisionRecord>()) {
            return Err(MalformedTable);
        }
        let tabled = records::<DecisionRecord>(&self.table).map(|record| {
            let mut decision = Decision::carry_on().wake_after(record.wake_after_seconds);
            decision.action = action(record.action_id, record.action_kind, record.point, record.target);
            (AgentId(record.agent), decision.because("", record.reason_arguments), record.reason_code)
        });
        let plain = self.decisions.iter().map(|decision| {
            let code = decision.reason.as_ref().and_then(|reason| reason.code.try_into().ok());
            (AgentId(decision.agent), decision.into(), code.unwrap_or(0))
        });
        Ok(tabled.chain(plain))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_have_the_sizes_that_the_specification_gives() {
        let specification = include_str!("../proto/ecotone/v1/agent.proto");
        let sizes = [
            size_of::<BodyRecord>(),
            size_of::<AnimalRecord>(),
            size_of::<OutcomeRecord>(),
            size_of::<DecisionRecord>(),
        ];
        assert_eq!(sizes, [120, 40, 8, 48]);
        assert!(sizes.iter().all(|size| specification.contains(&format!(" of {size} bytes"))));
    }

    #[test]
    fn arrays_that_are_too_short_are_refused() {
        let (mut table, mut percept) = (v1::PerceptTable::default(), Percept::default());
        percept.outcomes = &[Outcome { action_id: 7, kind: ActionKind::Hunt, status: Status::Missed }];
        table.push(&percept, false);
        let mut outcomes = Vec::new();
        table.read(0, |_| true, |read| outcomes.extend_from_slice(read.outcomes)).unwrap();
        assert_eq!(outcomes, percept.outcomes);
        table.outcomes.pop();
        assert!(table.read(0, |_| true, |_| ()).is_err());
        assert!(v1::Decisions { table: vec![0; 49], ..Default::default() }.read().is_err());
    }
}
