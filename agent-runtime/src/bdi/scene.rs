//! What the interpreter asks of the world, answered from one percept.

use std::sync::atomic::Ordering;

use ecotone_agentspeak::{self as asl, Deliberation, Environment, Rows, Term};
use ecotone_contract::{Message, Percept, Recipient, Stream};

use super::{Bdi, agent_id, agent_term};

/// Of one species in one process. A mistake in a mind is repeated by thousands.
const MAX_WARNINGS: u32 = 20;

/// One animal's environment for one decision.
pub(super) struct Scene<'a> {
    pub mind: &'a Bdi,
    pub percept: &'a Percept<'a>,
    pub random: &'a mut Stream,
    pub said: Vec<Message>,
    /// Whether it has lost an intention in this decision.
    pub has_failed: bool,
}

impl Scene<'_> {
    fn label(&self) -> String {
        format!("[{} at {:.1} s]", self.percept.agent, self.now())
    }
}

impl Environment for Scene<'_> {
    fn name(&self) -> Term {
        agent_term(self.percept.agent)
    }

    fn now(&self) -> f64 {
        self.mind.sensorium.seconds(self.percept)
    }

    fn random(&mut self) -> f64 {
        (self.random.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn print(&mut self, text: String) {
        if self.mind.voice.is_logged() {
            tracing::info!("{} {text}", self.label());
        }
    }

    fn warn(&mut self, text: String) {
        if !self.mind.voice.is_logged() {
            return;
        }
        let count = |given| (given < MAX_WARNINGS).then_some(given + 1);
        match self.mind.warnings.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count) {
            Ok(given) if given + 1 < MAX_WARNINGS => tracing::warn!("{} {text}", self.label()),
            Ok(_) => tracing::warn!("{} {text} (further warnings of this mind need --verbose)", self.label()),
            Err(_) => tracing::debug!("{} {text}", self.label()),
        }
    }

    fn crash(&mut self, text: String) {
        self.mind.voice.witness.iter().for_each(|witness| witness(self.percept, &text));
        self.warn(text);
    }

    fn intention_failed(&mut self) {
        self.has_failed = true;
    }

    fn send(&mut self, to: Option<&Term>, message: asl::Message) -> Result<(), String> {
        let to = match to.map(|to| (to, to.as_structure())) {
            None | Some((_, Some(("earshot", [])))) => Recipient::Earshot,
            Some((_, Some(("kin", [])))) => Recipient::Kin,
            Some((_, Some(("self", [])))) => Recipient::Agent(self.percept.agent),
            Some((to, _)) => Recipient::Agent(
                agent_id(to).ok_or(format!("{to} is not an agent's id, `kin` or `earshot`"))?,
            ),
        };
        if self.said.len() == Message::MOST_WAITING {
            return Err(format!("it has sent {} messages in one decision", self.said.len()));
        }
        self.said.push(Message::new(to, message.performative, message.content).within(message.conversation));
        Ok(())
    }

    fn perceive(&mut self, percept: usize, rows: &mut Rows) {
        self.mind.sensorium.read(percept, self.percept, rows);
    }

    fn wants_reasons(&self) -> bool {
        self.mind.voice.explained.contains(&self.percept.agent)
    }

    fn explain(&mut self, deliberation: Deliberation) {
        match &self.mind.voice.listener {
            Some(listener) => listener(self.percept, deliberation),
            None => tracing::info!("{} {deliberation}", self.label()),
        }
    }
}
