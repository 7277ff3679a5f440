//! An actor that thinks for a share of a process's agents.

use actix::{Actor, Context, Handler, Message, MessageResult};
use ecotone_contract::{AgentId, Decision, Host};
use ecotone_proto::v1;

use crate::host::Hosted;

/// Owns the minds and memories of the agents whose ids fall to it.
pub(crate) struct Herd(pub Hosted);

impl Actor for Herd {
    type Context = Context<Self>;
}

/// One tick's mail for a herd. Actors exchange batches, since a message costs more than a decision.
#[derive(Default)]
pub(crate) struct Think {
    pub tick: u64,
    /// Agents that have died or passed to another process.
    pub gone: Vec<AgentId>,
    pub percepts: Vec<v1::Percept>,
}

impl Message for Think {
    type Result = Vec<(AgentId, Decision)>;
}

impl Handler<Think> for Herd {
    type Result = MessageResult<Think>;

    fn handle(&mut self, Think { tick, gone, percepts }: Think, _: &mut Context<Self>) -> Self::Result {
        gone.into_iter().for_each(|agent| self.0.forget(agent));
        let decide =
            |percept: &v1::Percept| percept.at_tick(tick, |percept| (percept.agent, self.0.decide(percept)));
        MessageResult(percepts.iter().map(decide).collect())
    }
}
