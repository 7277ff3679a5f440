//! Minds written in AgentSpeak. `docs/agentspeak.md` is their manual.

mod body;
mod library;
mod scene;
mod senses;
mod voice;

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError, atomic::AtomicU32},
};

use ecotone_agentspeak::{self as asl, Agent, Limits, Program, Sources, Term};
use ecotone_contract::{
    AgentId, Decision, Message, Mind, Percept, Recipient, SpeciesInfo, Status, Stream, WorldInfo,
};

pub use self::library::compile;
use self::{
    body::{Engagement, word},
    scene::Scene,
    senses::Sensorium,
};
pub(crate) use self::{library::SHIPPED, voice::Voice};
use crate::minds::Instincts;

/// A packed agent names its own program, so it does not matter what a process calls that.
pub(crate) const MEMORY_LABEL: &str = "ecotone agentspeak 1";
/// In one decision. After that the body goes on as it was.
const MAX_BAD_ACTIONS: usize = 16;
/// Starts a packed memory in place of its engagement, which starts with a lower byte.
const IDLE_FROM_FAILURE: u8 = 3;

pub(crate) struct Bdi {
    program: Program,
    sensorium: Sensorium,
    instincts: Instincts,
    /// A place in the list of needs, the level above which it raises its desire, and that desire.
    desires: Vec<(usize, f32, Term)>,
    /// For each plan.
    reasons: Vec<&'static str>,
    voice: Voice,
    warnings: AtomicU32,
}

#[derive(Default)]
pub(crate) struct Brain {
    agent: Agent,
    engagement: Option<Engagement>,
    /// A failure has left it with no intention that needs the body, and it has had none since.
    is_idle_from_failure: bool,
}

impl Bdi {
    pub fn new(
        sources: Sources,
        world: &WorldInfo,
        species: &SpeciesInfo,
        voice: &Voice,
    ) -> Result<Self, String> {
        let texts: Vec<_> = sources.files().iter().map(|(_, text)| text.as_str()).collect();
        let instincts = Instincts::read(species, &texts)?;
        let program =
            library::compile_for(sources, &species.needs).map_err(|errors| format!("\n{errors}"))?;
        program
            .warnings()
            .iter()
            .filter(|_| voice.is_logged())
            .for_each(|warning| tracing::warn!("{warning}"));
        let desire = |(place, need): (usize, &String)| {
            let level = match need.as_str() {
                "hunger" => instincts.appetite,
                "thirst" => instincts.sips_at,
                "fatigue" => instincts.lands_at,
                _ => 1_f32.next_down(),
            };
            let goal = Term::structure("relieve", [Term::atom(need)]);
            program.has_plan_for(&goal).then_some((place, level, goal))
        };
        Ok(Self {
            desires: species.needs.iter().enumerate().filter_map(desire).collect(),
            reasons: program.plan_names().map(lasting).collect(),
            sensorium: Sensorium::new(world, species),
            voice: voice.clone(),
            warnings: AtomicU32::new(0),
            program,
            instincts,
        })
    }
}

/// A reason's wording lasts as long as the process, so each is kept only once.
fn lasting(text: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let text = kept.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
    kept.insert(text);
    text
}

impl Mind for Bdi {
    type Memory = Brain;

    fn decide(
        &self,
        Brain { agent, engagement, is_idle_from_failure }: &mut Brain,
        percept: &Percept,
        random: &mut Stream,
    ) -> Decision {
        let (now, mut whims) = (self.sensorium.seconds(percept), Stream::keyed(random.bits(), 0, 0, 0));
        let mut scene = Scene { mind: self, percept, random, said: Vec::new(), has_failed: false };
        let mut turn = agent.turn(&self.program, &Limits::CROWDED, &mut scene);
        if let Some(result) = engagement.and_then(|engaged| engaged.result(percept, now))
            && let Some(ended) = engagement.take()
        {
            turn.finish_action(ended.ticket, result.err().map(Status::name));
        }
        for news in percept.undelivered {
            turn.undelivered(recipient_term(news.to), &news.conversation, &word(news.refusal));
        }
        for mail in percept.mail {
            let Message { performative, content, conversation, .. } = &*mail.message;
            turn.receive(&agent_term(mail.sender), &asl::Message::new(performative, content, conversation));
        }
        turn.run();
        for (need, level, goal) in &self.desires {
            if percept.body.needs.get(*need).is_some_and(|need| need > level) {
                turn.desire(goal);
            }
        }

        let mut decision = Decision::carry_on();
        for _ in 0..MAX_BAD_ACTIONS {
            turn.run();
            let under_way = engagement.map(|engaged| engaged.ticket);
            let Some(request) = turn.agent().request(under_way) else {
                (decision, *engagement) =
                    (body::idle(percept).because("no intention needs the body", [0.0; 2]), None);
                break;
            };
            let (ticket, reason) = (request.ticket, self.reasons[request.plan]);
            if under_way != Some(ticket) {
                let Some((action, engaged)) =
                    body::begin(request, percept, now, self.instincts.straight, &mut whims)
                else {
                    turn.finish_action(ticket, Some("invalid"));
                    continue;
                };
                (decision.action, *engagement) = (action, Some(engaged));
            }
            decision = decision.because(reason, [0.0; 2]);
            break;
        }
        *is_idle_from_failure = engagement.is_none() && (*is_idle_from_failure || scene.has_failed);
        decision.failed = scene.has_failed || *is_idle_from_failure;
        decision.messages = scene.said;
        if let Some(inspector) = &self.voice.inspector
            && self.voice.explained.contains(&percept.agent)
        {
            inspector(agent.state_during(&self.program, engagement.map(|engaged| engaged.ticket)));
        }
        let alarms = engagement.and_then(|engaged| engaged.until).into_iter().chain(agent.next_alarm());
        let sleep = alarms.fold(self.instincts.look_seconds, |sleep, alarm| sleep.min((alarm - now) as f32));
        decision.wake_after(sleep.max(f32::MIN_POSITIVE))
    }

    fn pack(&self, brain: &Brain) -> Option<Vec<u8>> {
        let mut bytes = if brain.is_idle_from_failure {
            vec![IDLE_FROM_FAILURE]
        } else {
            Engagement::pack(brain.engagement)
        };
        bytes.extend(brain.agent.pack(&self.program));
        Some(bytes)
    }

    fn unpack(&self, mut bytes: &[u8]) -> Option<Brain> {
        let is_idle_from_failure = bytes.first() == Some(&IDLE_FROM_FAILURE);
        let engagement = if is_idle_from_failure {
            bytes = &bytes[1..];
            None
        } else {
            Engagement::unpack(&mut bytes)?
        };
        let agent = Agent::unpack(bytes, &self.program, &Limits::CROWDED)?;
        Some(Brain { agent, engagement, is_idle_from_failure })
    }
}

fn agent_term(agent: AgentId) -> Term {
    Term::number(agent.0 as f64)
}

fn agent_id(term: &Term) -> Option<AgentId> {
    term.as_number().filter(|&id| id >= 0.0 && id.fract() == 0.0).map(|id| AgentId(id as u64))
}

fn recipient_term(to: Recipient) -> Term {
    match to {
        Recipient::Agent(agent) => agent_term(agent),
        other => Term::atom(&word(other)),
    }
}
