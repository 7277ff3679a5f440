//! An agent process: one stream to a world server, and herds of minds behind it.

use std::{
    collections::{BTreeMap, HashMap},
    num::NonZeroUsize,
};

use actix::{Actor, Addr, Arbiter, System};
use ecotone_contract::{AgentId, Decision, Message, WorldInfo};
use ecotone_proto::{
    PROTOCOL_VERSION,
    v1::{self, agent_service_client::AgentServiceClient, play_request, play_response},
};
use prost::Message as _;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{
    Minds, RuntimeError,
    herd::{Herd, Think},
};

/// With the last decision and new wordings, a message stays within 4 MiB.
const PART_BYTES: usize = 2 << 20;
/// The protocol's limit.
const MOST_REASON_CODES: usize = 4096;

/// Drives agents of a world that is served elsewhere.
#[derive(Clone, Debug)]
pub struct AgentProcess {
    server: String,
    name: String,
    species: Vec<String>,
    agents: Vec<AgentId>,
    every_ticks: u32,
    mind: Option<String>,
    threads: NonZeroUsize,
}

/// What an agent process did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many decisions it sent.
    pub decisions: u64,
    /// How many ticks went on without its answer.
    pub missed_deadlines: u64,
    /// The world's last state hash, if the process stayed to the end.
    pub state_hash: Option<String>,
}

impl AgentProcess {
    /// A process for the world at `server` (`host:port`). Unless told otherwise it takes an even share of every
    /// species, gives each the mind that the scenario names, and thinks on one thread.
    pub fn new(server: &str) -> Self {
        let name = format!("process {}", std::process::id());
        Self {
            server: server.into(),
            name,
            species: Vec::new(),
            agents: Vec::new(),
            every_ticks: 0,
            mind: None,
            threads: NonZeroUsize::MIN,
        }
    }

    /// Names it in the server's log.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Claims this species. Call it again for more.
    pub fn species(mut self, species: &str) -> Self {
        self.species.push(species.into());
        self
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

    /// Blocks until the world's run ends, or until `stop` completes. Do not call it from async code.
    pub fn run(self, minds: &Minds, stop: impl Future<Output = ()>) -> Result<Summary, RuntimeError> {
        System::new().block_on(async {
            let arbiters: Vec<_> = (1..self.threads.get()).map(|_| Arbiter::new()).collect();
            let mut summary = Summary::default();
            let result = tokio::select! {
                result = self.converse(minds, &arbiters, &mut summary) => result,
                () = stop => Ok(()),
            };
            arbiters.iter().for_each(|arbiter| _ = arbiter.stop());
            result.map(|()| summary)
        })
    }

    async fn converse(
        &self,
        minds: &Minds,
        arbiters: &[Arbiter],
        summary: &mut Summary,
    ) -> Result<(), RuntimeError> {
        let mut client = AgentServiceClient::new(ecotone_proto::connect(&self.server).await?);
        // Minds are made before anything is claimed, so that a mistake here never holds up the world.
        let world: WorldInfo =
            client.describe(v1::DescribeRequest {}).await?.into_inner().world.unwrap_or_default().into();
        let host = || {
            minds.host_some(&world, |species| {
                // An agent that is claimed by id may be of any species.
                let claimed = self.species.is_empty()
                    || !self.agents.is_empty()
                    || self.species.contains(&species.name);
                claimed.then(|| self.mind.as_deref().unwrap_or(&species.mind))
            })
        };
        let mut herds = Vec::new();
        for arbiter in arbiters {
            let herd = Herd(host()?);
            herds.push(Herd::start_in_arbiter(&arbiter.handle(), |_| herd));
        }
        // The last herd shares this thread, which has nothing else to do while it thinks.
        herds.push(Herd(host()?).start());

        let (outbox, requests) = mpsc::channel(4);
        let mut answers = Answers { outbox, codes: HashMap::new() };
        answers.send(play_request::Message::Hello(self.hello(&world))).await;
        let mut responses = client.play(ReceiverStream::new(requests)).await?.into_inner();
        while let Some(response) = responses.message().await? {
            match response.message {
                Some(play_response::Message::Welcome(_)) => {
                    tracing::info!("joined `{}` at {}", world.name, self.server)
                }
                Some(play_response::Message::Percepts(mut batch)) => {
                    let (moment, last) = (batch.moment.take().unwrap_or_default(), batch.answer_expected);
                    let decisions = think(&herds, moment.tick, batch).await?;
                    summary.decisions += decisions.len() as u64;
                    answers.answer(moment, &decisions, last).await;
                }
                Some(play_response::Message::Notice(notice))
                    if notice.kind() == v1::NoticeKind::MissedDeadline =>
                {
                    summary.missed_deadlines += 1;
                    tracing::debug!("{}", notice.text);
                }
                Some(play_response::Message::Notice(notice)) => tracing::warn!("{}", notice.text),
                Some(play_response::Message::Farewell(farewell)) => {
                    summary.state_hash = Some(farewell.state_hash);
                    return Ok(());
                }
                None => {}
            }
        }
        Err(RuntimeError::Lost("it ended the stream without a farewell".into()))
    }

    fn hello(&self, world: &WorldInfo) -> v1::Hello {
        let claim = |species: &str, ids| v1::Claim {
            species: species.into(),
            ids,
            every_ticks: self.every_ticks,
            share: 0.0,
        };
        let is_general = self.species.is_empty() && self.agents.is_empty();
        let all = world.species.iter().map(|species| &species.name).filter(|_| is_general);
        let mut claims: Vec<_> = self.species.iter().chain(all).map(|name| claim(name, Vec::new())).collect();
        if !self.agents.is_empty() {
            claims.push(claim("", self.agents.iter().map(|agent| agent.0).collect()));
        }
        v1::Hello { protocol_version: PROTOCOL_VERSION, name: self.name.clone(), claims, detached: false }
    }
}

/// Deals a batch out to the herds, and gathers their decisions.
async fn think(
    herds: &[Addr<Herd>],
    tick: u64,
    batch: v1::Percepts,
) -> Result<Vec<(AgentId, Decision)>, RuntimeError> {
    let mut mail: Vec<_> = herds.iter().map(|_| Think { tick, ..Think::default() }).collect();
    let herd_of = |agent: u64| (agent % herds.len() as u64) as usize;
    for agent in batch.deaths.iter().map(|death| death.agent).chain(batch.released) {
        mail[herd_of(agent)].gone.push(AgentId(agent));
    }
    let mut decisions = Vec::with_capacity(batch.percepts.len());
    for percept in batch.percepts {
        mail[herd_of(percept.agent)].percepts.push(percept);
    }
    let replies: Vec<_> = herds.iter().zip(mail).map(|(herd, mail)| herd.send(mail)).collect();
    for reply in replies {
        decisions.extend(
            reply.await.map_err(|error| RuntimeError::Mind(format!("a herd of minds stopped: {error}")))?,
        );
    }
    Ok(decisions)
}

/// The way back to the server.
struct Answers {
    outbox: mpsc::Sender<v1::PlayRequest>,
    /// The wordings that the server has been told.
    codes: HashMap<&'static str, u32>,
}

impl Answers {
    async fn send(&mut self, message: play_request::Message) {
        // If the stream has closed, its other half says why.
        _ = self.outbox.send(v1::PlayRequest { message: Some(message) }).await;
    }

    /// Sends `decisions`, and if they are the `last` for their tick says so.
    async fn answer(&mut self, moment: v1::Moment, mut decisions: &[(AgentId, Decision)], last: bool) {
        let mut more = last || !decisions.is_empty();
        while more {
            let (mut message, mut bytes) =
                (v1::Decisions { moment: Some(moment.clone()), ..Default::default() }, 0);
            while bytes < PART_BYTES
                && let Some((agent, decision)) = decisions.split_off_first()
            {
                let reason = self.code(decision.reason.text, &mut message.reason_texts);
                let decision = v1::Decision {
                    agent: agent.0,
                    action: decision.action.map(Into::into),
                    wake_after_seconds: decision.wake_after_seconds,
                    reason: reason
                        .map(|code| v1::Reason { code, arguments: decision.reason.arguments.into() }),
                    messages: decision.messages.iter().take(Message::MOST_READ).map(Into::into).collect(),
                };
                bytes += decision.encoded_len() + 4;
                message.decisions.push(decision);
            }
            more = !decisions.is_empty();
            message.more = more || !last;
            self.send(play_request::Message::Decisions(message)).await;
        }
    }

    /// The code of a wording. A new one is added to `news`.
    fn code(&mut self, text: &'static str, news: &mut BTreeMap<u32, String>) -> Option<u32> {
        if !text.is_empty() && self.codes.len() < MOST_REASON_CODES && !self.codes.contains_key(text) {
            let code = self.codes.len() as u32 + 1;
            self.codes.insert(text, code);
            news.insert(code, text.into());
        }
        self.codes.get(text).copied()
    }
}
