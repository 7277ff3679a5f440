//! Where AgentSpeak minds' prints, warnings and choices of plan go.

use std::sync::Arc;

use ecotone_agentspeak::{Deliberation, MindState};
use ecotone_contract::{AgentId, Percept};

type Witness = Arc<dyn Fn(&Percept, &str) + Send + Sync>;
pub(crate) type Listener = Arc<dyn Fn(&Percept, Deliberation) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Voice {
    /// The agents that report each choice of plan.
    pub explained: Vec<AgentId>,
    /// If there is one it gets those reports, and nothing is logged.
    pub listener: Option<Listener>,
    /// It is shown what those agents hold after each decision.
    pub inspector: Option<Arc<dyn Fn(MindState) + Send + Sync>>,
    /// It hears of each crash of an intention.
    pub witness: Option<Witness>,
}

impl Voice {
    pub fn is_logged(&self) -> bool {
        self.listener.is_none()
    }
}
