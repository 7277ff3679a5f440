//! Percepts and decisions, of which a log holds millions, as short rows of bytes.

use ecotone_contract::{Action, ActionKind, AgentId, Decision, Message, Outcome, Percept, SpeciesId, Vector};
use serde::{Deserialize, Serialize};

use super::OWN_MINDS;
use crate::codec::{Malformed, put, take};

/// From this hunger a row says whether a plant was in sight, and from this thirst whether water was. Looking for
/// them at every percept would slow the world.
pub const NEEDY: f32 = 0.5;

/// The bits of a glance. The number of its outcomes is above them.
const SEES_FOOD: u8 = 1;
const SEES_PREY: u8 = 2;
const SEES_WATER: u8 = 4;
const OUTCOMES_SHIFT: u8 = 3;

/// The bits of a choice, which say what follows.
const ACTS: u8 = 1;
const TILE: u8 = 2;
const POINT: u8 = 4;
const TARGET: u8 = 8;
const WAKE_TENTHS: u8 = 16;
const WAKE_SECONDS: u8 = 32;
const ARGUMENTS: u8 = 64;
const MESSAGES: u8 = 128;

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

/// A decision as it was recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// All but its reason's wording.
    pub decision: Decision,
    pub(super) reason_code: u16,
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
                *outcome = Some(Outcome { action_id: age(tick, ticks_ago), kind, status });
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

/// The decisions in one message of a client.
#[derive(Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answers {
    /// Who sent them.
    pub client: u32,
    /// The tick of the percepts that they answer.
    pub asked_at: u64,
    /// The real time since those were sent.
    pub latency_ms: f32,
    /// How much of that the client says that it worked.
    pub thinking_ms: Option<f32>,
    /// Whether their actions were refused for it.
    pub too_late: bool,
    /// How many there are.
    pub count: u32,
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
}

impl Answers {
    /// Adds a decision, and hands it to `submit`. It stays only if that takes it.
    #[inline]
    pub fn offer(
        &mut self,
        agent: AgentId,
        decision: Decision,
        reason_code: u16,
        submit: impl FnOnce(Decision) -> bool,
    ) -> bool {
        let before = self.rows.len();
        put(&mut self.rows, agent);
        put_choice(&mut self.rows, self.asked_at, &decision, reason_code);
        let is_taken = submit(decision);
        if is_taken {
            self.count += 1
        } else {
            self.rows.truncate(before)
        }
        is_taken
    }

    /// Its rows, up to the first that is malformed. A [`Log`](crate::Log) yields no such.
    pub fn choices(&self) -> impl Iterator<Item = (AgentId, Choice)> {
        self.read().map_while(Result::ok)
    }

    pub(super) fn read(&self) -> impl Iterator<Item = Result<(AgentId, Choice), Malformed>> {
        each_row(&self.rows, |bytes| Ok((take(bytes)?, take_choice(bytes, self.asked_at)?)))
    }
}

fn each_row<T>(
    mut bytes: &[u8],
    read: impl Fn(&mut &[u8]) -> Result<T, Malformed>,
) -> impl Iterator<Item = Result<T, Malformed>> {
    std::iter::from_fn(move || (!bytes.is_empty()).then(|| read(&mut bytes).inspect_err(|_| bytes = &[])))
}

#[inline]
fn bit(bit: u8, is_set: bool) -> u8 {
    if is_set { bit } else { 0 }
}

/// Most minds name an action after its tick, so that the difference takes one byte. It is its own inverse.
#[inline]
fn age(tick: u64, action_id: u32) -> u32 {
    (tick as u32).wrapping_sub(action_id)
}

fn centre([x, z]: [u16; 2]) -> Vector {
    Vector::new(f32::from(x) + 0.5, 0.0, f32::from(z) + 0.5)
}

/// A number takes a short form only if that gives the same bits back.
#[inline]
fn put_choice(bytes: &mut Vec<u8>, tick: u64, decision: &Decision, reason_code: u16) {
    let Decision { action, wake_after_seconds: wake, messages, reason, .. } = decision;
    let Action { id, kind, point, target, .. } = action.unwrap_or(Action::REST);
    let is_point = |other: Vector| {
        <[f32; 3]>::from(other).map(f32::to_bits) == <[f32; 3]>::from(point).map(f32::to_bits)
    };
    let (tile, tenths) = ([point.x as u16, point.z as u16], (wake * 10.0 + 0.5) as u8);
    let bits = bit(ACTS, action.is_some())
        | bit(if is_point(centre(tile)) { TILE } else { POINT }, !is_point(Vector::ZERO))
        | bit(TARGET, target != AgentId(0))
        | bit(
            if (f32::from(tenths) / 10.0).to_bits() == wake.to_bits() { WAKE_TENTHS } else { WAKE_SECONDS },
            wake.to_bits() != 0,
        )
        | bit(ARGUMENTS, reason.arguments.map(f32::to_bits) != [0; 2])
        | bit(MESSAGES, !messages.is_empty());
    bytes.push(bits);
    put(bytes, reason_code);
    let has = |part: u8| bits & part != 0;
    has(ACTS).then(|| bytes.push(kind as u8));
    has(ACTS).then(|| put(bytes, age(tick, id)));
    has(TILE).then(|| tile.map(|part| put(bytes, part)));
    has(POINT).then(|| bytes.extend_from_slice(<[f32; 3]>::from(point).map(f32::to_le_bytes).as_flattened()));
    has(TARGET).then(|| put(bytes, target));
    has(WAKE_TENTHS).then(|| put(bytes, tenths));
    has(WAKE_SECONDS).then(|| put(bytes, wake));
    has(ARGUMENTS).then(|| bytes.extend_from_slice(reason.arguments.map(f32::to_le_bytes).as_flattened()));
    has(MESSAGES).then(|| put(bytes, &messages[..messages.len().min(Message::MOST_READ)]));
}

#[inline]
fn take_choice(bytes: &mut &[u8], tick: u64) -> Result<Choice, Malformed> {
    let (bits, reason_code): (u8, _) = take(bytes)?;
    let (has, mut decision) = (|part: u8| bits & part != 0, Decision::carry_on());
    if has(ACTS) {
        let (kind, ticks_ago) = take(bytes)?;
        let tile = has(TILE).then(|| take(bytes)).transpose()?.map(centre);
        let point = has(POINT).then(|| take(bytes)).transpose()?;
        let action = decision.action.insert(Action::at(kind, tile.or(point).unwrap_or(Vector::ZERO)));
        action.id = age(tick, ticks_ago);
        action.target = if has(TARGET) { take(bytes)? } else { AgentId(0) };
    }
    if has(WAKE_TENTHS) {
        decision.wake_after_seconds = f32::from(take::<u8>(bytes)?) / 10.0;
    }
    if has(WAKE_SECONDS) {
        decision.wake_after_seconds = take(bytes)?;
    }
    if has(ARGUMENTS) {
        decision.reason.arguments = take(bytes)?;
    }
    if has(MESSAGES) {
        decision.messages = take(bytes)?;
    }
    Ok(Choice { decision, reason_code })
}

#[cfg(test)]
mod tests {
    use ecotone_contract::Recipient;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn number() -> impl Strategy<Value = f32> {
        let tenths = (0..300_u16).prop_map(|tenths| f32::from(tenths) / 10.0);
        prop_oneof![
            Just(0.0),
            Just(-0.0),
            Just(0.5),
            Just(70_000.5),
            tenths,
            any::<u32>().prop_map(f32::from_bits)
        ]
    }

    fn bits(decision: &Decision) -> impl PartialEq + std::fmt::Debug + use<> {
        let action = decision
            .action
            .map(|one| (one.id, one.kind, one.target, <[f32; 3]>::from(one.point).map(f32::to_bits)));
        let numbers = (decision.wake_after_seconds.to_bits(), decision.reason.arguments.map(f32::to_bits));
        (action, numbers, decision.messages.clone())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_decision_comes_back_bit_for_bit(
            numbers in proptest::array::uniform6(number()),
            (tick, id, target, code) in (0..1000_u64, any::<u32>(), 0..3_u64, any::<u16>()),
            (acts, speaks) in any::<(bool, bool)>(),
        ) {
            let [x, y, z, wake, first, second] = numbers;
            let mut action = Action::at(ActionKind::Hunt, Vector::new(x, y, z));
            (action.id, action.target) = (id, AgentId(target));
            let mut decision = Decision::carry_on().wake_after(wake).because("", [first, second]);
            decision.action = acts.then_some(action);
            decision.messages.extend(speaks.then(|| Message::new(Recipient::Kin, "tell", "é")));

            let mut answers = Answers { asked_at: tick, ..Answers::default() };
            answers.offer(AgentId(1), decision.clone(), 0, |_| false);
            answers.offer(AgentId(2), decision.clone(), code, |_| true);
            let read: Vec<_> = answers.choices().map(|(agent, one)| (agent, one.reason_code, bits(&one.decision))).collect();
            prop_assert_eq!(read, [(AgentId(2), code, bits(&decision))]);
        }
    }
}
