//! Percepts, of which a log holds millions, as short rows of bytes.

use ecotone_contract::{ActionKind, AgentId, Decision, Outcome, Percept, SpeciesId};
use serde::{Deserialize, Serialize};

use super::{
    OWN_MINDS,
    choice::{Choice, put_choice, take_choice},
    rows::{age, bit, each_row},
};
use crate::codec::{Malformed, put, take};

/// From this hunger a row says whether a plant was in sight, and from this thirst whether water was. Looking for
/// them at every percept would slow the world.
pub const NEEDY: f32 = 0.5;

/// The bits of a glance. The number of its outcomes is above them.
const SEES_FOOD: u8 = 1;
const SEES_PREY: u8 = 2;
const SEES_WATER: u8 = 4;
const OUTCOMES_SHIFT: u8 = 3;

/// What the log keeps of a percept. The whole of it comes back by simulating again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Glance {
    /// Whose it was.
    pub agent: AgentId,
    /// Its species.
    pub species: SpeciesId,
    /// To a 255th, rounded down. A boid has none.
    pub hunger: f32,
    /// Likewise.
    pub thirst: f32,
    /// The action under way.
    pub doing: Option<ActionKind>,
    /// Whether it saw prey, or a plant while [`NEEDY`].
    pub sees_food: bool,
    /// The nearest that it could hunt.
    pub prey: Option<AgentId>,
    /// Whether it saw water while [`NEEDY`].
    pub sees_water: bool,
    /// The actions that had ended.
    pub outcomes: [Option<Outcome>; 2],
    /// Who got it.
    pub client: u32,
    /// What the world's own minds chose. A client's answer comes later.
    pub choice: Option<Choice>,
}

/// The percepts of some agents of one species at one tick. Each thread writes its own.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    species: SpeciesId,
    /// The wordings that rows have used. A row names one by its place here, from 1.
    #[serde(skip)]
    wordings: Vec<&'static str>,
    /// The code of each of those.
    codes: Vec<u16>,
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
}

impl Sheet {
    /// Adds a percept that the world's own minds have answered.
    #[inline]
    pub fn decided(&mut self, percept: &Percept, decision: &Decision) {
        let text = decision.reason.text;
        // Telling them apart by their place in memory is quicker than reading them.
        let place = self.wordings.iter().position(|&known| std::ptr::eq(known, text)).unwrap_or_else(|| {
            self.wordings.push(text);
            self.wordings.len() - 1
        });
        self.sent(percept, OWN_MINDS);
        put_choice(&mut self.rows, percept.tick, decision, place as u16 + 1);
    }

    /// Adds a percept that has gone to a client.
    #[inline]
    pub fn sent(&mut self, percept: &Percept, client: u32) {
        let Percept { body, senses, outcomes, .. } = percept;
        let (prey, hunger, thirst) = match *body.needs {
            [hunger, thirst, ..] => (senses.nearest_prey().map(|prey| prey.id), hunger, thirst),
            _ => (None, 0.0, 0.0),
        };
        let sees_food = prey.is_some() || (hunger >= NEEDY && senses.nearest_plant().is_some());
        let sees_water = thirst >= NEEDY && senses.water().is_some();
        let bits = bit(SEES_FOOD, sees_food)
            | bit(SEES_PREY, prey.is_some())
            | bit(SEES_WATER, sees_water)
            | (outcomes.len().min(2) as u8) << OUTCOMES_SHIFT;
        if self.rows.is_empty() {
            self.species = percept.species;
            self.rows.reserve(8192);
        }
        let (rows, doing) = (&mut self.rows, body.doing().unwrap_or(ActionKind::Unknown));
        // Field by field, since serde's tuples are not inlined. A small enum is one byte.
        put(rows, percept.agent);
        rows.extend_from_slice(&[(hunger * 255.0) as u8, (thirst * 255.0) as u8, doing as u8, bits]);
        put(rows, client);
        prey.inspect(|prey| put(rows, prey));
        for outcome in outcomes.iter().take(2) {
            put(rows, age(percept.tick, outcome.action_id));
            rows.extend_from_slice(&[outcome.kind as u8, outcome.status as u8]);
        }
    }

    /// Whose percepts they are.
    pub fn species(&self) -> SpeciesId {
        self.species
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn seal(&mut self, code_of: impl FnMut(&'static str) -> u16) {
        self.codes = self.wordings.drain(..).map(code_of).collect();
    }

    /// Its rows, up to the first that is malformed. A [`Log`](crate::Log) yields no such.
    pub fn glances(&self, tick: u64) -> impl Iterator<Item = Glance> {
        self.read(tick).map_while(Result::ok)
    }

    pub(super) fn read(&self, tick: u64) -> impl Iterator<Item = Result<Glance, Malformed>> {
        each_row(&self.rows, move |bytes| {
            let (agent, hunger, thirst, doing, bits, client): (_, u8, u8, _, u8, _) = take(bytes)?;
            let prey = (bits & SEES_PREY != 0).then(|| take(bytes)).transpose()?;
            let mut outcomes = [None; 2];
            for outcome in outcomes.iter_mut().take((bits >> OUTCOMES_SHIFT).into()) {
                let (ticks_ago, kind, status) = take(bytes)?;
                *outcome = Some(Outcome::new(age(tick, ticks_ago), kind, status));
            }
            let mut choice = (client == OWN_MINDS).then(|| take_choice(bytes, tick)).transpose()?;
            if let Some(Choice { reason_code, .. }) = &mut choice {
                *reason_code = *self.codes.get(usize::from(*reason_code).wrapping_sub(1)).ok_or(Malformed)?;
            }
            Ok(Glance {
                agent,
                species: self.species,
                hunger: f32::from(hunger) / 255.0,
                thirst: f32::from(thirst) / 255.0,
                doing: Some(doing).filter(|&kind| kind != ActionKind::Unknown),
                sees_food: bits & SEES_FOOD != 0,
                prey,
                sees_water: bits & SEES_WATER != 0,
                outcomes,
                client,
                choice,
            })
        })
    }
}
