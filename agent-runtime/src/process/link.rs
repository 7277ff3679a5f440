//! The conversation with a world server, and taking it up again when it breaks off.

use std::{
    hash::{BuildHasher, RandomState},
    pin::Pin,
    time::Duration,
};

use actix::Arbiter;
use ecotone_contract::{SpeciesInfo, WorldInfo};
use ecotone_proto::{
    Channel, ClientError, PROTOCOL_VERSION,
    v1::{self, agent_service_client::AgentServiceClient, play_request, play_response::Message},
};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};
use tokio_stream::wrappers::ReceiverStream;

use super::{AgentProcess, Summary, answers::Answers, herd::Herds};
use crate::{Minds, RuntimeError};

const RETRY_AFTER: Duration = Duration::from_millis(200);
/// A world that waits for another client for ever never gets to let this one go.
const LONGEST_LEAVE: Duration = Duration::from_secs(20);

/// The minds for one run.
struct Crew {
    run_id: String,
    hello: v1::Hello,
    herds: Herds,
}

pub(super) struct Link<'a> {
    process: &'a AgentProcess,
    minds: &'a Minds,
    arbiters: &'a [Arbiter],
    stop: Pin<&'a mut dyn Future<Output = ()>>,
    summary: Summary,
    /// When the connection was lost, if it has been and has not been made again.
    lost_at: Option<Instant>,
    has_joined: bool,
    /// Once it has asked to leave, when it gives up waiting.
    leaving_until: Option<Instant>,
}

impl<'a> Link<'a> {
    pub fn new(
        process: &'a AgentProcess,
        minds: &'a Minds,
        arbiters: &'a [Arbiter],
        stop: Pin<&'a mut dyn Future<Output = ()>>,
    ) -> Self {
        let summary = Summary::default();
        Self {
            process,
            minds,
            arbiters,
            stop,
            summary,
            lost_at: None,
            has_joined: false,
            leaving_until: None,
        }
    }

    pub async fn run(mut self) -> Result<Summary, RuntimeError> {
        let (mut crew, mut loss) = (None, None);
        loop {
            let Err(error) = self.attempt(&mut crew).await else { return Ok(self.summary) };
            let RuntimeError::Client(
                ClientError::Lost(_) | ClientError::Unreachable { .. } | ClientError::Handshake { .. },
            ) = error
            else {
                return Err(error);
            };
            if self.leaving_until.is_some() || !self.has_joined || self.process.reconnect.is_zero() {
                return Err(error);
            }
            if self.lost_at.is_none() {
                tracing::warn!("{error}; trying to reconnect for {:?}", self.process.reconnect);
                (self.lost_at, loss) = (Some(Instant::now()), Some(error));
            } else if self.lost_at.is_some_and(|lost_at| lost_at.elapsed() > self.process.reconnect) {
                return Err(loss.unwrap_or(error));
            }
            sleep(RETRY_AFTER).await;
        }
    }

    async fn attempt(&mut self, crew: &mut Option<Crew>) -> Result<(), RuntimeError> {
        let (channel, described) = tokio::select! {
            connected = self.process.server.connect() => connected?,
            () = &mut self.stop => return Ok(()),
        };
        // Minds are made before anything is claimed, so that a mistake here never holds up the world.
        let crew = match crew.take().filter(|crew| crew.run_id == described.run_id) {
            Some(same) => crew.insert(same),
            None => crew.insert(self.muster(described)?),
        };
        crew.herds.stray().await?;
        self.converse(channel, crew).await
    }

    fn muster(&self, described: v1::DescribeResponse) -> Result<Crew, RuntimeError> {
        let (process, world) = (self.process, WorldInfo::from(described.world.unwrap_or_default()));
        let is_general = process.species.is_empty() && process.agents.is_empty();
        let names = if is_general { &described.allowed_species } else { &process.species };
        let host = || {
            self.minds.host_some(&world, |species| {
                // An agent that is claimed by id may be of any species.
                let is_claimed = !process.agents.is_empty() || names.contains(&species.name);
                is_claimed.then(|| process.mind.as_deref().unwrap_or(&species.mind))
            })
        };
        let (sample, every_ticks) = (host()?, process.every_ticks);
        let is_brief = |species: &SpeciesInfo| sample.is_brief(species.id);
        let claim = |name: &String| v1::Claim {
            species: name.clone(),
            count: process.count,
            brief: world.species.iter().any(|species| species.name == *name && is_brief(species)),
            every_ticks,
            ..Default::default()
        };
        let by_id = (!process.agents.is_empty()).then(|| v1::Claim {
            ids: process.agents.iter().map(|agent| agent.0).collect(),
            brief: world.species.iter().all(is_brief),
            every_ticks,
            ..Default::default()
        });
        let hello = v1::Hello {
            protocol_version: PROTOCOL_VERSION,
            name: process.name.clone(),
            claims: names.iter().map(claim).chain(by_id).collect(),
            detached: false,
            tables: true,
            keeps_memory: true,
            // The hasher's keys come from the operating system.
            key: [0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat(),
        };
        Ok(Crew { run_id: described.run_id, hello, herds: Herds::start(self.arbiters, host)? })
    }

    async fn converse(&mut self, channel: Channel, crew: &Crew) -> Result<(), RuntimeError> {
        let (outbox, requests) = mpsc::channel(4);
        let mut answers = Answers::new(outbox);
        answers.send(play_request::Message::Hello(crew.hello.clone())).await;
        let responses = AgentServiceClient::new(channel).play(ReceiverStream::new(requests)).await;
        let mut responses = responses.map_err(ClientError::from)?.into_inner();
        loop {
            let give_up = sleep_until(self.leaving_until.unwrap_or_else(Instant::now));
            let response = tokio::select! {
                response = responses.message() => response.map_err(ClientError::from)?,
                () = &mut self.stop, if self.leaving_until.is_none() => {
                    self.leaving_until = Some(Instant::now() + LONGEST_LEAVE);
                    answers.send(play_request::Message::Leave(v1::Leave {})).await;
                    continue;
                }
                () = give_up, if self.leaving_until.is_some() => {
                    tracing::warn!("the world did not take its agents back within {LONGEST_LEAVE:?}; their memory is lost");
                    return Ok(());
                }
            };
            match response.ok_or(ClientError::Lost("it ended the stream without a farewell".into()))?.message
            {
                Some(Message::Welcome(welcome)) => {
                    tracing::info!(
                        "joined `{}` at {}",
                        welcome.world.unwrap_or_default().name,
                        self.process.server
                    );
                    self.summary.reconnections += u64::from(self.lost_at.take().is_some());
                    self.has_joined = true;
                }
                Some(Message::Percepts(batch)) => {
                    let (moment, last) = (batch.moment.clone(), batch.answer_expected);
                    let decisions = crew.herds.think(batch).await?;
                    self.summary.decisions += decisions.iter().map(Vec::len).sum::<usize>() as u64;
                    answers.decide(moment, decisions.iter().flatten(), last).await;
                }
                Some(Message::Recall(recall)) => answers.remember(crew.herds.recall(recall).await?).await,
                Some(Message::Notice(notice)) => self.heed(&notice),
                Some(Message::Farewell(farewell)) => {
                    self.summary.state_hash = Some(farewell.state_hash).filter(|hash| !hash.is_empty());
                    return Ok(());
                }
                None => {}
            }
        }
    }

    fn heed(&mut self, notice: &v1::Notice) {
        if notice.kind() != v1::NoticeKind::MissedDeadline {
            return tracing::warn!("{}", notice.text);
        }
        self.summary.missed_deadlines += 1;
        // A slow link misses thousands.
        match self.summary.missed_deadlines {
            missed if missed == 10_u64.pow(missed.ilog10()) => {
                tracing::warn!("{} (missed so far: {missed})", notice.text)
            }
            _ => tracing::debug!("{}", notice.text),
        }
    }
}
