//! What a log holds about one agent.

use ecotone_contract::{AgentId, Decision, Outcome};
use ecotone_proto::v1;
use ecotone_recording::{
    Recording,
    internal::{Answers, Choice, ClientTable, Entry, OWN_MINDS, PerceptSummary, Process},
};
use ecotone_world::{Birth, Death, Meal};

use crate::LabError;

/// One percept, and what came of it.
pub(super) struct Turn {
    pub tick: u64,
    pub glance: PerceptSummary,
    /// A place in [`Trail::tenures`].
    pub tenure: usize,
    pub answer: Option<Answer>,
    /// The tick at which its answer came, or it lapsed, or else the last that was read.
    pub waited_until: u64,
    /// With the tick at which the agent was told.
    pub outcome: Option<(u64, Outcome)>,
}

pub(super) struct Answer {
    pub decision: Decision,
    pub reason: String,
    pub latency_ms: f32,
    pub thinking_ms: Option<f32>,
    pub too_late: bool,
}

impl Turn {
    pub fn is_late(&self) -> bool {
        self.waited_until > self.tick
    }

    pub fn action(&self) -> Option<ecotone_contract::Action> {
        self.answer.as_ref()?.decision.action
    }

    /// Whether nothing more can come of it.
    pub fn is_settled(&self) -> bool {
        self.answer.is_some() && (self.action().is_none() || self.outcome.is_some())
    }
}

/// A stretch of a life under one controller.
pub(super) struct Tenure {
    pub from_tick: u64,
    pub client: u32,
    /// Empty for the world's own minds.
    pub process: Process,
    pub memory_lost: bool,
    /// Once its client has gone without handing it over: why, and whether memories went with it.
    pub fault: Option<(String, bool)>,
}

impl Tenure {
    /// `mind` is the scenario's for the species.
    pub fn message(&self, mind: &str) -> v1::Tenure {
        let Self { from_tick, client, ref process, memory_lost, ref fault } = *self;
        let name = if client == OWN_MINDS { mind.into() } else { process.name.clone() };
        let fault = fault.as_ref().map(|(why, _)| why.clone()).unwrap_or_default();
        v1::Tenure { from_tick, client, name, address: process.address.clone(), memory_lost, fault }
    }
}

/// Each event comes with the first tick at which it showed.
#[derive(Default)]
pub(super) struct Trail {
    agent: AgentId,
    pub birth: Option<(u64, Birth)>,
    pub death: Option<(u64, Death)>,
    pub meals: Vec<(u64, Meal)>,
    pub children: Vec<AgentId>,
    pub tenures: Vec<Tenure>,
    pub turns: Vec<Turn>,
    /// The turns whose actions have had no outcome, oldest first.
    under_way: Vec<usize>,
    /// The last tick that was read.
    pub last_tick: u64,
}

impl Trail {
    /// Reads from the checkpoint at or before `from` until the agent dies, the log ends, or there is `enough`.
    pub fn follow(
        recording: &Recording,
        agent: AgentId,
        from: u64,
        enough: impl Fn(&Self) -> bool,
    ) -> Result<Self, LabError> {
        let (mut log, mut clients) = (recording.log(from)?, ClientTable::default());
        let mut trail = Self { agent, last_tick: log.tick(), ..Self::default() };
        while trail.death.is_none()
            && !enough(&trail)
            && let Some(page) = log.next_page()?
        {
            for entry in page.entries {
                clients.apply(&entry);
                trail.take(entry, &clients);
            }
        }
        Ok(trail)
    }

    /// Its last turn at or before `tick`.
    pub fn turn_by(&self, tick: u64) -> Option<&Turn> {
        self.turns[..self.turns.partition_point(|turn| turn.tick <= tick)].last()
    }

    fn take(&mut self, entry: Entry, clients: &ClientTable) {
        let (agent, tick) = (self.agent, self.last_tick);
        match entry {
            Entry::Percepts(sheets) => {
                let glance =
                    sheets.iter().flat_map(|sheet| sheet.summaries(tick)).find(|one| one.agent == agent);
                glance.into_iter().for_each(|glance| self.perceive(glance, clients));
            }
            Entry::Answers(answers) => {
                let choice = answers.choices().find(|&(chooser, _)| chooser == agent);
                choice.into_iter().for_each(|(_, choice)| self.answer(choice, &answers, clients));
            }
            Entry::Left { client, fault: Some(why), memory_lost } => {
                let tenure = self.tenures.last_mut().filter(|tenure| tenure.client == client);
                tenure.into_iter().for_each(|tenure| tenure.fault = Some((why.clone(), memory_lost)));
            }
            Entry::Resumed => {
                if let Some(tenure) = self.tenures.last_mut().filter(|tenure| tenure.client != OWN_MINDS) {
                    tenure.fault.get_or_insert((
                        "the run stopped, and was resumed".into(),
                        tenure.process.minds.is_empty(),
                    ));
                    // A client forgets when the epoch rises.
                    tenure.process.key_hash = None;
                }
            }
            Entry::Step { births, meals, deaths } => {
                let tick = tick + 1;
                self.last_tick = tick;
                self.open_turn().into_iter().for_each(|turn| turn.waited_until = tick);
                self.meals
                    .extend(meals.into_iter().filter(|meal| meal.agent == agent).map(|meal| (tick, meal)));
                for birth in births {
                    if birth.agent == agent {
                        self.birth = Some((tick, birth));
                    } else if [birth.mother, birth.father].contains(&agent) {
                        self.children.push(birth.agent);
                    }
                }
                if let Some(death) = deaths.into_iter().find(|death| death.agent == agent) {
                    death.outcomes.iter().for_each(|&outcome| self.conclude(outcome));
                    self.death = Some((tick, death));
                }
            }
            _ => {}
        }
    }

    fn open_turn(&mut self) -> Option<&mut Turn> {
        self.turns.last_mut().filter(|turn| turn.answer.is_none())
    }

    fn perceive(&mut self, mut glance: PerceptSummary, clients: &ClientTable) {
        glance.outcomes.into_iter().flatten().for_each(|outcome| self.conclude(outcome));
        let (tick, client, choice) = (self.last_tick, glance.client, glance.choice.take());
        let (process, last) = (clients.processes.get(&client), self.tenures.last());
        // Clients are numbered afresh when a run is resumed.
        if last.is_none_or(|last| last.client != client || last.fault.is_some()) {
            let process = process.cloned().unwrap_or_default();
            let is_back =
                |last: &Tenure| process.key_hash.is_some() && process.key_hash == last.process.key_hash;
            let memory_lost =
                last.is_some_and(|last| matches!(last.fault, Some((_, true))) && !is_back(last));
            self.tenures.push(Tenure { from_tick: tick, client, process, memory_lost, fault: None });
        }
        let tenure = self.tenures.len() - 1;
        self.turns.push(Turn { tick, glance, tenure, answer: None, waited_until: tick, outcome: None });
        choice.into_iter().for_each(|choice| self.answer(choice, &Answers::default(), clients));
    }

    fn answer(&mut self, choice: Choice, answers: &Answers, clients: &ClientTable) {
        let Some(turn) = self.open_turn() else { return };
        let (reason, acts) = (clients.reason(answers.client, &choice), choice.decision.action.is_some());
        let &Answers { latency_ms, thinking_ms, too_late, .. } = answers;
        turn.answer = Some(Answer { decision: choice.decision, reason, latency_ms, thinking_ms, too_late });
        self.under_way.extend(acts.then_some(self.turns.len() - 1));
    }

    fn conclude(&mut self, outcome: Outcome) {
        let is_it = |&turn: &usize| {
            self.turns[turn]
                .action()
                .is_some_and(|action| (action.id, action.kind) == (outcome.action_id, outcome.kind))
        };
        if let Some(place) = self.under_way.iter().position(is_it) {
            self.turns[self.under_way.remove(place)].outcome = Some((self.last_tick, outcome));
        }
    }
}

/// How some turns were held up. A tick is `tick_seconds` long.
pub(super) fn delays(turns: &[Turn], tick_seconds: f64) -> v1::Delays {
    let late = || turns.iter().filter(|turn| turn.is_late());
    let answers = || late().filter_map(|turn| turn.answer.as_ref());
    let mean = |values: Vec<f32>| {
        (!values.is_empty()).then(|| values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64)
    };
    let waiting_ticks: u64 = late().map(|turn| turn.waited_until - turn.tick).sum();
    v1::Delays {
        percepts_sent: turns.iter().filter(|turn| turn.glance.client != OWN_MINDS).count() as u64,
        missed_deadlines: late().count() as u64,
        too_late: answers().filter(|answer| answer.too_late && answer.decision.action.is_some()).count()
            as u64,
        waiting_seconds: (waiting_ticks as f64 * tick_seconds * 1000.0).round() / 1000.0,
        mean_latency_ms: mean(answers().map(|answer| answer.latency_ms).collect()).unwrap_or(0.0),
        mean_thinking_ms: mean(answers().filter_map(|answer| answer.thinking_ms).collect()),
    }
}
