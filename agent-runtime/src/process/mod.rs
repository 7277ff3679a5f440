//! An agent process: one stream to a world server, and worker threads that run the minds.

mod connection;
mod outbox;
mod worker;

use std::{num::NonZeroUsize, pin::pin, time::Duration};

use actix::{Arbiter, System};
use ecotone_contract::AgentId;
use ecotone_proto::WorldAddress;
use ecotone_telemetry::Telemetry;

use self::connection::ServerConnection;
use crate::{Minds, RuntimeError};

/// Drives agents of a world that is served elsewhere.
#[derive(Clone, Debug)]
pub struct AgentProcess {
    server: WorldAddress,
    name: String,
    species: Vec<String>,
    agents: Vec<AgentId>,
    count: u32,
    reconnect: Duration,
    every_ticks: u32,
    mind: Option<String>,
    threads: NonZeroUsize,
}

/// What an agent process did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many sound decisions it sent.
    pub decisions: u64,
    /// On how many percepts a mind failed.
    pub failed_decisions: u64,
    /// How many ticks went on without its answer.
    pub missed_deadlines: u64,
    /// How often it lost the server and got it back.
    pub reconnections: u64,
    /// The world's last state hash, if the process stayed to the end.
    pub state_hash: Option<String>,
}

impl AgentProcess {
    /// A process for the world at `server` (`host:port`). Unless told otherwise it takes an even share of every
    /// species, gives each the mind that the scenario names, and thinks on one thread.
    pub fn new(server: impl Into<WorldAddress>) -> Self {
        let name = format!("process {}", std::process::id());
        Self {
            server: server.into(),
            name,
            species: Vec::new(),
            agents: Vec::new(),
            count: 0,
            reconnect: Duration::from_secs(10),
            every_ticks: 0,
            mind: None,
            threads: NonZeroUsize::MIN,
        }
    }

    /// Names it in the server's log and status. A process that is started again under the same name gets its
    /// agents back.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Claims this species. Call it again for more.
    pub fn species(mut self, species: &str) -> Self {
        self.species.push(species.into());
        self
    }

    /// Reserves so many of each species, in place of a share. 0 means a share.
    pub fn count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Waits for so long for a server that has not started, or that it has lost. The default is 10 seconds.
    pub fn reconnect_for(self, reconnect: Duration) -> Self {
        Self { reconnect, ..self }
    }

    /// Claims these living agents, from whoever drives them as part of a species.
    pub fn agents(mut self, agents: impl IntoIterator<Item = AgentId>) -> Self {
        self.agents.extend(agents);
        self
    }

    /// Makes its agents due at each tick that is a multiple of this, as steering needs. 0 leaves them due on events.
    pub fn every_ticks(self, every_ticks: u32) -> Self {
        Self { every_ticks, ..self }
    }

    /// Gives this mind to all that it drives.
    pub fn mind(self, mind: &str) -> Self {
        Self { mind: Some(mind.into()), ..self }
    }

    /// Spreads the thinking over this many threads.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Blocks until the world's run ends. When `stop` completes it hands its agents back, with their memory, and
    /// returns. It traces if the standard `OTEL_*` variables say so. Do not call it from async code.
    pub fn run(self, minds: &Minds, stop: impl Future<Output = ()>) -> Result<Summary, RuntimeError> {
        let telemetry = Telemetry::from_env("ecotone-agents");
        System::new().block_on(async {
            let arbiters: Vec<_> = (1..self.threads.get()).map(|_| Arbiter::new()).collect();
            let result =
                ServerConnection::new(&self, minds, &arbiters, telemetry.tracer(), pin!(stop)).run().await;
            for arbiter in &arbiters {
                arbiter.stop();
            }
            result
        })
    }
}
