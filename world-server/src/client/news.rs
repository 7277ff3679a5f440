//! Gathers a client's next batch, and cuts it into messages.

use ecotone_contract::{AgentId, PackedMemory, SpeciesId};
use ecotone_proto::v1;
use ecotone_world::{Birth, Death, Handle, Question};
use prost::Message;

/// No item is much over 1 MiB, so a message stays under gRPC's default limit of 4 MiB. And a client can think about one
/// part, which fits its cache, while the next is on its way.
const PART_BYTES: usize = 256 << 10;
const ID_BYTES: usize = 10;

/// How a client wants its percepts.
#[derive(Clone, Debug)]
pub(crate) struct Form {
    tables: bool,
    /// For each species.
    pub brief: Vec<bool>,
}

impl Form {
    pub fn of(hello: &v1::Hello, world: &v1::WorldInfo) -> Self {
        let is_brief = |species: &v1::Species| {
            hello
                .claims
                .iter()
                .any(|claim| claim.brief && (claim.species == species.name || !claim.ids.is_empty()))
        };
        Self { tables: hello.tables, brief: world.species.iter().map(is_brief).collect() }
    }
}

/// Percepts for one client. Each thread writes its own, and they are joined afterwards.
#[derive(Default)]
pub(crate) struct Sheet {
    handles: Vec<Handle>,
    plain: Vec<v1::Percept>,
    /// Each with its size.
    tables: Vec<(v1::PerceptTable, usize)>,
}

impl Sheet {
    #[inline]
    pub fn write(&mut self, Question { percept, handle, .. }: Question, form: &Form) {
        let brief = form.brief[usize::from(percept.species)];
        self.handles.push(handle);
        if !form.tables {
            return self.plain.push(v1::Percept::of(percept, brief));
        }
        let is_open = |(table, bytes): &&mut (v1::PerceptTable, usize)| {
            table.species == u32::from(percept.species) && *bytes < PART_BYTES
        };
        let (table, bytes) = match self.tables.last_mut().filter(is_open) {
            Some(open) => open,
            None => self.tables.push_mut(Default::default()),
        };
        *bytes += table.push(percept, brief);
    }

    fn append(&mut self, other: Self) {
        self.handles.extend(other.handles);
        self.plain.extend(other.plain);
        self.tables.extend(other.tables);
    }
}

/// Joins neighbours of one species, up to the size of a part: a vectorised mind pays for each table.
fn enlarged(tables: Vec<(v1::PerceptTable, usize)>) -> impl Iterator<Item = (v1::PerceptTable, usize)> {
    let mut tables = tables.into_iter().peekable();
    std::iter::from_fn(move || {
        let (first, mut bytes) = tables.next()?;
        let (species, mut group) = (first.species, vec![first]);
        while let Some((table, size)) =
            tables.next_if(|(table, size)| table.species == species && bytes + size < PART_BYTES)
        {
            bytes += size;
            group.push(table);
        }
        Some((v1::PerceptTable::joined(group), bytes))
    })
}

/// All that a client has not been sent yet.
#[derive(Default)]
pub(crate) struct News {
    events: v1::Percepts,
    sheet: Sheet,
}

impl News {
    pub fn ask(&mut self, sheet: Sheet, traceparent: &str) {
        traceparent.clone_into(&mut self.events.traceparent);
        self.sheet.append(sheet);
    }

    pub fn note_birth(&mut self, birth: &Birth) {
        let (agent, species, mother, father) =
            (birth.agent.0, birth.species.into(), birth.mother.0, birth.father.0);
        self.events.births.push(v1::Birth { agent, species, mother, father });
    }

    pub fn note_death(&mut self, death: &Death) {
        self.events.deaths.push(v1::Death {
            agent: death.agent.0,
            species: death.species.into(),
            cause: death.cause.name().into(),
            killer: death.killer.map_or(0, |(killer, _)| killer.0),
            outcomes: death.outcomes.iter().map(Into::into).collect(),
        });
    }

    pub fn note_release(&mut self, agent: AgentId) {
        self.events.released.push(agent.0);
    }

    pub fn note_grant(&mut self, agent: AgentId, species: SpeciesId, memory: Option<PackedMemory>) {
        self.events.granted.push(agent.0);
        self.events.memories.extend(
            memory.map(|memory| v1::Memory { species: species.into(), ..v1::Memory::of(agent, memory) }),
        );
    }

    /// The messages, of which there are none if there is no news, and the agents that they ask about.
    pub fn into_parts(self, moment: &v1::Moment) -> (Vec<v1::Percepts>, Vec<Handle>) {
        let Self { events, sheet: Sheet { handles, plain, tables } } = self;
        if handles.is_empty() && events == v1::Percepts::default() {
            return (Vec::new(), handles);
        }
        let mut parts = Parts { moment, traceparent: &events.traceparent, done: Vec::new(), bytes: 0 };
        events.released.into_iter().for_each(|agent| parts.room_for(ID_BYTES).released.push(agent));
        events.deaths.into_iter().for_each(|death| parts.room_for(death.encoded_len()).deaths.push(death));
        events.granted.into_iter().for_each(|agent| parts.room_for(ID_BYTES).granted.push(agent));
        events.births.into_iter().for_each(|birth| parts.room_for(birth.encoded_len()).births.push(birth));
        events
            .memories
            .into_iter()
            .for_each(|memory| parts.room_for(memory.encoded_len()).memories.push(memory));
        plain.into_iter().for_each(|percept| parts.room_for(percept.encoded_len()).percepts.push(percept));
        enlarged(tables).for_each(|(table, bytes)| parts.room_for(bytes).tables.push(table));
        if let Some(last) = parts.done.last_mut() {
            (last.more, last.answer_expected) = (false, !handles.is_empty());
        }
        (parts.done, handles)
    }
}

/// A batch, being cut into messages.
struct Parts<'a> {
    moment: &'a v1::Moment,
    traceparent: &'a str,
    done: Vec<v1::Percepts>,
    /// In the last.
    bytes: usize,
}

impl Parts<'_> {
    fn room_for(&mut self, bytes: usize) -> &mut v1::Percepts {
        const TAG_AND_LENGTH: usize = 4;
        if self.done.is_empty() || self.bytes + bytes > PART_BYTES {
            self.done.push(v1::Percepts {
                moment: Some(self.moment.clone()),
                more: true,
                traceparent: self.traceparent.into(),
                ..Default::default()
            });
            self.bytes = 0;
        }
        self.bytes += bytes + TAG_AND_LENGTH;
        let last = self.done.len() - 1;
        &mut self.done[last]
    }
}
