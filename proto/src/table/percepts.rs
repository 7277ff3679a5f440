//! Writing and reading a table of percepts.

use bytemuck::{Pod, bytes_of};
use ecotone_contract::{AgentId, Flags, Mail, Outcome, Percept, Senses, Sighting, Undelivered, Vector};
use prost::Message;

use super::{
    MalformedTable,
    columns::{self, Columns},
    concat,
    records::{
        AnimalRecord, BodyRecord, CATCHABLE, MATE, NO_ACTION, OutcomeRecord, Point, THREAT, read_action,
        read_optional_point, records, write_optional_point,
    },
};
use crate::{
    convert::{brief_sightings, species_id},
    v1,
};

#[doc(hidden)]
impl v1::PerceptTable {
    /// Adds a percept, in full or `brief` as a claim says, and returns how many bytes that took.
    pub fn push(&mut self, percept: &Percept, brief: bool) -> usize {
        let Percept { body, senses, .. } = percept;
        let before = self.array_bytes();
        let (animal_count, plant_count) = if brief {
            (
                push_records(&mut self.animals, brief_sightings(*senses).map(AnimalRecord::from)),
                push_records(&mut self.plants, senses.nearest_plant().map(Point::from)),
            )
        } else {
            (
                push_records(&mut self.animals, senses.animals().into_iter().map(AnimalRecord::from)),
                push_records(&mut self.plants, senses.plants().into_iter().map(Point::from)),
            )
        };
        let action = body.action.unwrap_or(NO_ACTION);
        let record = BodyRecord {
            agent: percept.agent.0,
            action_target: action.target.0,
            position: body.position.into(),
            velocity: body.velocity.into(),
            heading: body.heading.into(),
            action_point: action.point.into(),
            last_drink: write_optional_point(body.last_drink),
            water: write_optional_point(senses.water()),
            burrow: write_optional_point(senses.burrow()),
            age_seconds: body.age_seconds,
            action_id: action.id,
            flags: body.flags.bits(),
            action_kind: action.kind.number().into(),
            animal_count,
            plant_count,
            outcome_count: push_records(&mut self.outcomes, percept.outcomes.iter().map(OutcomeRecord::from)),
        };
        self.species = percept.species.into();
        self.bodies.extend_from_slice(bytes_of(&record));
        columns::push(self, body);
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
        self.bodies.len()
            + self.animals.len()
            + self.plants.len()
            + self.outcomes.len()
            + columns::byte_count(self)
    }

    /// One table with the percepts of several of the same species.
    pub fn joined(mut tables: Vec<Self>) -> Self {
        if tables.len() < 2 {
            return tables.pop().unwrap_or_default();
        }
        let columns = columns::joined(&tables);
        Self {
            species: tables[0].species,
            bodies: concat(&tables, |table| &table.bodies),
            animals: concat(&tables, |table| &table.animals),
            plants: concat(&tables, |table| &table.plants),
            outcomes: concat(&tables, |table| &table.outcomes),
            inboxes: tables.into_iter().flat_map(|table| table.inboxes).collect(),
            ..columns
        }
    }

    /// How many percepts it holds.
    pub fn count(&self) -> usize {
        self.bodies.len() / size_of::<BodyRecord>()
    }

    /// Calls `read` with the percept of each agent that is `wanted`. `tick` is that of the batch.
    pub fn read(
        &self,
        tick: u64,
        wanted: impl Fn(AgentId) -> bool,
        mut read: impl FnMut(&Percept),
    ) -> Result<(), MalformedTable> {
        let columns = Columns::decode(self);
        let mut animals = self.animals.as_slice();
        let mut plants = self.plants.as_slice();
        let mut outcomes = self.outcomes.as_slice();
        let mut inboxes = self.inboxes.iter().peekable();
        let mut ended = Vec::new();
        for (row, record) in records::<BodyRecord>(&self.bodies).enumerate() {
            let senses = RowSenses {
                record: &record,
                animals: take_records::<AnimalRecord>(&mut animals, record.animal_count)?,
                plants: take_records::<Point>(&mut plants, record.plant_count)?,
            };
            let outcomes = take_records::<OutcomeRecord>(&mut outcomes, record.outcome_count)?;
            let inbox = inboxes.next_if(|inbox| inbox.agent == record.agent);
            if !wanted(AgentId(record.agent)) {
                continue;
            }
            ended.clear();
            ended.extend(records::<OutcomeRecord>(outcomes).map(Outcome::from));
            let mut mail = Vec::new();
            let mut undelivered = Vec::new();
            if let Some(inbox) = inbox {
                mail.extend(inbox.mail.iter().map(Mail::from));
                undelivered.extend(inbox.undelivered.iter().map(Undelivered::from));
            }

            let mut percept = Percept::default();
            percept.tick = tick;
            percept.agent = AgentId(record.agent);
            percept.species = species_id(self.species);
            percept.senses = &senses;
            percept.outcomes = &ended;
            percept.mail = &mail;
            percept.undelivered = &undelivered;
            let body = &mut percept.body;
            body.position = record.position.into();
            body.velocity = record.velocity.into();
            body.heading = record.heading.into();
            body.flags = Flags::from_bits(record.flags);
            body.age_seconds = record.age_seconds;
            body.action =
                read_action(record.action_id, record.action_kind, record.action_point, record.action_target);
            body.last_drink = read_optional_point(record.last_drink);
            columns.read_into(row, body);
            read(&percept);
        }
        Ok(())
    }
}

/// One agent's senses, read from its part of a table.
struct RowSenses<'a> {
    record: &'a BodyRecord,
    animals: &'a [u8],
    plants: &'a [u8],
}

impl RowSenses<'_> {
    fn nearest_with(&self, role: u8) -> Option<Sighting> {
        records::<AnimalRecord>(self.animals).find(|other| other.roles & role != 0).map(Into::into)
    }
}

impl Senses for RowSenses<'_> {
    fn animals(&self) -> Vec<Sighting> {
        records::<AnimalRecord>(self.animals).map(Into::into).collect()
    }

    fn plants(&self) -> Vec<Vector> {
        records::<Point>(self.plants).map(Into::into).collect()
    }

    fn water(&self) -> Option<Vector> {
        read_optional_point(self.record.water)
    }

    fn burrow(&self) -> Option<Vector> {
        read_optional_point(self.record.burrow)
    }

    fn nearest_plant(&self) -> Option<Vector> {
        records::<Point>(self.plants).next().map(Into::into)
    }

    fn nearest_threat(&self, within: f32) -> Option<Sighting> {
        self.nearest_with(THREAT).filter(|threat| threat.distance <= within)
    }

    fn nearest_prey(&self) -> Option<Sighting> {
        self.nearest_with(CATCHABLE)
    }

    fn mate(&self) -> Option<Sighting> {
        self.nearest_with(MATE)
    }
}

/// Adds records to an array, and returns how many.
fn push_records<T: Pod>(array: &mut Vec<u8>, records: impl IntoIterator<Item = T>) -> u16 {
    let before = array.len();
    for record in records {
        array.extend_from_slice(bytes_of(&record));
    }
    ((array.len() - before) / size_of::<T>()) as u16
}

/// Takes the bytes of `count` records off the front of an array.
fn take_records<'a, T>(array: &mut &'a [u8], count: impl Into<usize>) -> Result<&'a [u8], MalformedTable> {
    array.split_off(..count.into() * size_of::<T>()).ok_or(MalformedTable)
}
