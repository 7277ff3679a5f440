//! The conversation with a world server, and taking it up again when it breaks off.

use std::{pin::Pin, time::Duration};

use actix::Arbiter;
use ecotone_contract::{SpeciesInfo, WorldInfo};
use ecotone_proto::{
    Channel, ClientError, PROTOCOL_VERSION, WorldIdentity,
    v1::{self, agent_service_client::AgentServiceClient, play_request, play_response::Message},
};
use ecotone_telemetry::{Span, Tracer};
use prost::Message as _;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};
use tokio_stream::wrappers::ReceiverStream;

use super::{AgentProcess, Summary, answers::Answers, herd::Herds};
use crate::{Minds, RuntimeError};

const RETRY_AFTER: Duration = Duration::from_millis(200);
/// A world that waits for another client for ever never gets to let this one go.
const MAX_LEAVE: Duration = Duration::from_secs(20);
/// Of the minds' files, which leaves the rest of a Hello room within 4 MiB.
const MAX_MIND_BYTES: usize = 3 << 20;

/// The work on a batch, which may come in parts.
#[derive(Default)]
struct Thought {
    span: Span,
    percepts: u64,
    took: Duration,
}

/// The minds for one run.
struct Crew {
    /// Its id and its epoch. Memories from before a resume may be of ticks that were lost.
    run: (String, u32),
    hello: v1::Hello,
    herds: Herds,
}

pub(super) struct Link<'a> {
    process: &'a AgentProcess,
    minds: &'a Minds,
    arbiters: &'a [Arbiter],
    tracer: Tracer,
    stop: Pin<&'a mut dyn Future<Output = ()>>,
    summary: Summary,
    /// When the connection was lost, if it has been and has not been made again.
    lost_at: Option<Instant>,
    has_joined: bool,
    /// The world that it last joined.
    home: WorldIdentity,
    /// Once it has asked to leave, when it gives up waiting.
    leaving_until: Option<Instant>,
}

impl<'a> Link<'a> {
    pub fn new(
        process: &'a AgentProcess,
        minds: &'a Minds,
        arbiters: &'a [Arbiter],
        tracer: Tracer,
        stop: Pin<&'a mut dyn Future<Output = ()>>,
    ) -> Self {
        let summary = Summary::default();
        Self {
            process,
            minds,
            arbiters,
            tracer,
            stop,
            summary,
            lost_at: None,
            has_joined: false,
            home: WorldIdentity::default(),
            leaving_until: None,
        }
    }

    pub async fn run(mut self) -> Result<Summary, RuntimeError> {
        let (mut crew, mut loss) = (None, None);
        loop {
            let Err(error) = self.attempt(&mut crew).await else { return Ok(self.summary) };
            let may_come = match error {
                RuntimeError::Client(ClientError::Lost(_) | ClientError::Unreachable { .. }) => true,
                // A server that is shutting down can break a handshake off. At first it means a wrong setting.
                RuntimeError::Client(ClientError::Handshake { .. }) => self.has_joined,
                _ => false,
            };
            let patience = self.process.reconnect;
            if !may_come || self.leaving_until.is_some() || patience.is_zero() {
                return Err(error);
            }
            match self.lost_at {
                Some(lost_at) if lost_at.elapsed() > patience => return Err(loss.unwrap_or(error)),
                Some(_) => {}
                None => {
                    if self.has_joined {
                        tracing::warn!("{error}; trying to reconnect for {patience:?}");
                    } else {
                        tracing::warn!(
                            "waiting up to {patience:?} for a world server at {}",
                            self.process.server
                        );
                    }
                    self.lost_at = Some(Instant::now());
                    loss = Some(error);
                }
            }
            sleep(RETRY_AFTER).await;
        }
    }

    async fn attempt(&mut self, crew: &mut Option<Crew>) -> Result<(), RuntimeError> {
        let (channel, described) = tokio::select! {
            connected = self.process.server.connect() => connected?,
            () = &mut self.stop => return Ok(()),
        };
        self.home.follow(&self.process.server, &described)?;
        // Minds are made before anything is claimed, so that a mistake here never holds up the world.
        let crew = match crew.take().filter(|crew| crew.run == (described.run_id.clone(), described.epoch)) {
            Some(same) => crew.insert(same),
            None => crew.insert(self.muster(described)?),
        };
        // An operator has replaced the world with one that has no animals.
        if self.has_joined && crew.hello.claims.is_empty() {
            return Ok(());
        }
        crew.herds.stray().await?;
        self.converse(channel, crew).await
    }

    fn muster(&self, described: v1::DescribeResponse) -> Result<Crew, RuntimeError> {
        let (process, world) = (self.process, WorldInfo::from(described.world.unwrap_or_default()));
        let is_general = process.species.is_empty() && process.agents.is_empty();
        let names = if is_general { &described.allowed_species } else { &process.species };
        let mind_of = |species: &SpeciesInfo| {
            // An agent that is claimed by id may be of any species.
            let is_claimed = !process.agents.is_empty() || names.contains(&species.name);
            is_claimed
                .then(|| process.mind.as_deref().unwrap_or(&world.species[usize::from(species.id)].mind))
        };
        let host = || self.minds.host_some(&world, mind_of);
        let known =
            world.species.iter().filter_map(|species| self.minds.describe(mind_of(species)?, species.id));
        let mut room = MAX_MIND_BYTES;
        let minds = known
            .filter(|mind| room.checked_sub(mind.encoded_len()).map(|left| room = left).is_some())
            .collect();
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
            minds,
            key: ecotone_proto::new_key(),
            max_lag_seconds: None,
        };
        Ok(Crew {
            run: (described.run_id, described.epoch),
            hello,
            herds: Herds::start(self.arbiters, host)?,
        })
    }

    async fn converse(&mut self, channel: Channel, crew: &Crew) -> Result<(), RuntimeError> {
        let (outbox, requests) = mpsc::channel(4);
        let mut answers = Answers::new(outbox);
        answers.send(play_request::Message::Hello(crew.hello.clone())).await;
        let responses = AgentServiceClient::new(channel).play(ReceiverStream::new(requests)).await;
        let mut responses = responses.map_err(ClientError::from)?.into_inner();
        // Not at the welcome, which is lost if the stream fails straight after it.
        let is_return = std::mem::replace(&mut self.has_joined, true);
        let mut thought = None;
        loop {
            let give_up = sleep_until(self.leaving_until.unwrap_or_else(Instant::now));
            let response = tokio::select! {
                response = responses.message() => response.map_err(ClientError::from)?,
                () = &mut self.stop, if self.leaving_until.is_none() => {
                    self.leaving_until = Some(Instant::now() + MAX_LEAVE);
                    answers.send(play_request::Message::Leave(v1::Leave {})).await;
                    continue;
                }
                () = give_up, if self.leaving_until.is_some() => {
                    tracing::warn!("the world did not take its agents back within {MAX_LEAVE:?}; their memory is lost");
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
                    self.summary.reconnections += u64::from(self.lost_at.take().is_some() && is_return);
                }
                Some(Message::Percepts(batch)) => self.think(batch, &mut thought, crew, &mut answers).await?,
                Some(Message::Recall(recall)) => {
                    let wrap =
                        |more, memories| play_request::Message::Memories(v1::Memories { more, memories });
                    answers.remember(crew.herds.recall(recall).await?, wrap).await;
                }
                Some(Message::CopyRequest(_)) => {
                    let wrap = |more, memories| play_request::Message::Copies(v1::Copies { more, memories });
                    answers.remember(crew.herds.copy().await?, wrap).await;
                }
                Some(Message::Notice(notice)) => self.heed(&notice),
                Some(Message::Farewell(farewell)) => {
                    self.summary.state_hash = Some(farewell.state_hash).filter(|hash| !hash.is_empty());
                    return Ok(());
                }
                None => {}
            }
        }
    }

    /// Answers one part of a batch. `earlier` is the work on the parts before it.
    async fn think(
        &mut self,
        part: v1::Percepts,
        earlier: &mut Option<Thought>,
        crew: &Crew,
        answers: &mut Answers,
    ) -> Result<(), RuntimeError> {
        let (moment, more, is_last, started) =
            (part.moment.clone(), part.more, part.answer_expected, Instant::now());
        let mut thought = earlier.take().unwrap_or_else(|| Thought {
            span: self.tracer.continued("cognize", &part.traceparent),
            ..Thought::default()
        });
        let decisions = crew.herds.think(part).await?;
        let (count, took) =
            (decisions.iter().map(Vec::len).sum::<usize>() as u64, thought.took + started.elapsed());
        (thought.percepts, thought.took) = (thought.percepts + count, took);
        let failed = decisions.iter().flatten().filter(|(_, decision)| decision.failed).count() as u64;
        self.summary.decisions += count - failed;
        self.summary.failed_decisions += failed;
        if more {
            *earlier = Some(thought);
        } else {
            thought.span.number("ecotone.tick", moment.as_ref().map_or(0, |moment| moment.tick));
            thought.span.number("ecotone.percepts", thought.percepts);
            thought.span.text("ecotone.process", &self.process.name);
            drop(thought);
        }
        answers.decide(moment, decisions.iter().flatten(), took, is_last).await;
        Ok(())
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
