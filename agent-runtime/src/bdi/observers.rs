//! Where AgentSpeak minds' prints, warnings and choices of plan go.

use std::sync::Arc;

use ecotone_agentspeak::{Deliberation, MindState};
use ecotone_contract::{AgentId, Percept};

type DeliberationCallback = Arc<dyn Fn(&Percept, Deliberation) + Send + Sync>;
type StateCallback = Arc<dyn Fn(MindState) + Send + Sync>;
type CrashCallback = Arc<dyn Fn(&Percept, &str) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Observers {
    /// The agents that report each choice of plan.
    pub explained: Vec<AgentId>,
    /// Gets those reports. With this callback set, the minds log nothing.
    pub on_deliberation: Option<DeliberationCallback>,
    /// Gets the state of an explained agent after each of its decisions.
    pub on_state: Option<StateCallback>,
    /// Is called whenever an intention crashes.
    pub on_crash: Option<CrashCallback>,
}

impl Observers {
    pub fn is_logged(&self) -> bool {
        self.on_deliberation.is_none()
    }
}
