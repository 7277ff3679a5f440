//! Writing and reading a table of percepts.

use bytemuck::{Pod, bytes_of, cast_slice};
use ecotone_contract::{Action, ActionKind, AgentId, Flags, Outcome, Percept, Senses, Sighting, Vector};
use prost::Message;

use super::{
    MalformedTable,
    records::{
        AnimalRecord, BodyRecord, CATCHABLE, MATE, NOWHERE, OutcomeRecord, Point, THREAT, action, point,
        records, somewhere,
    },
};
use crate::{
    convert::{glimpse, kind_number, species_id},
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

/// Adds records to an array, and returns how many.
fn extend<T: Pod>(array: &mut Vec<u8>, records: impl IntoIterator<Item = T>) -> u16 {
    let before = array.len();
    records.into_iter().for_each(|record| array.extend_from_slice(bytes_of(&record)));
    ((array.len() - before) / size_of::<T>()) as u16
}

/// Takes the bytes of `count` records off the front of an array.
fn take<'a, T>(array: &mut &'a [u8], count: impl Into<usize>) -> Result<&'a [u8], MalformedTable> {
    array.split_off(..count.into() * size_of::<T>()).ok_or(MalformedTable)
}
