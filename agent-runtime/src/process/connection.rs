//! The connection to a world server: joining, answering its messages, reconnecting and leaving.

use std::{pin::Pin, time::Duration};

use actix::Arbiter;
use ecotone_contract::{SpeciesInfo, WorldInfo};
use ecotone_proto::{
    Channel, ClientError, PROTOCOL_VERSION,
    internal::WorldIdentity,
    v1::{self, agent_service_client::AgentServiceClient, play_request, play_response::Message},
};
use ecotone_telemetry::{Span, Tracer};
use prost::Message as _;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};
use tokio_stream::wrappers::ReceiverStream;

use super::{AgentProcess, Summary, outbox::Outbox, worker::WorkerPool};
use crate::{Minds, RuntimeError};

const RETRY_AFTER: Duration = Duration::from_millis(200);
/// How long to wait for the world to take the agents back. A world that waits for another client for ever never does.
const MAX_LEAVE: Duration = Duration::from_secs(20);
/// The limit on the minds' files in a `Hello`, which leaves room for the rest within 4 MiB.
const MAX_MIND_BYTES: usize = 3 << 20;

/// The work so far on a batch, which may come in parts.
#[derive(Default)]
struct BatchProgress {
    span: Span,
    percepts: u64,
    took: Duration,
}

/// The minds and the `Hello` for one run. They are kept when the process reconnects to the same run.
struct RunState {
    /// The run's id and epoch. A resumed run has a new epoch, and older memories may be of ticks that were lost.
    run: (String, u32),
    hello: v1::Hello,
    workers: WorkerPool,
}

pub(super) struct ServerConnection<'a> {
    process: &'a AgentProcess,
    minds: &'a Minds,
    arbiters: &'a [Arbiter],
    tracer: Tracer,
    stop: Pin<&'a mut dyn Future<Output = ()>>,
    summary: Summary,
    /// When the connection was lost, if it has been and has not been made again.
    lost_at: Option<Instant>,
    has_joined: bool,
    /// The world that the process last joined.
    last_world: WorldIdentity,
    /// Once the process has asked to leave, when it gives up waiting.
    leaving_until: Option<Instant>,
}

impl<'a> ServerConnection<'a> {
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
            last_world: WorldIdentity::default(),
            leaving_until: None,
        }
    }

    pub async fn run(mut self) -> Result<Summary, RuntimeError> {
        let mut run_state = None;
        let mut loss = None;
        loop {
            let Err(error) = self.attempt(&mut run_state).await else { return Ok(self.summary) };
            let may_come = match error {
                RuntimeError::Client(ClientError::Lost(_) | ClientError::Unreachable { .. }) => true,
                // A server that is shutting down can break a handshake off. Before the first join, a failed
                // handshake means a wrong setting.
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

    /// Connects once, and serves until the run or the connection ends.
    async fn attempt(&mut self, run_state: &mut Option<RunState>) -> Result<(), RuntimeError> {
        let (channel, described) = tokio::select! {
            connected = self.process.server.connect() => connected?,
            () = &mut self.stop => return Ok(()),
        };
        self.last_world.follow(&self.process.server, &described)?;
        // Minds are made before anything is claimed, so that a mistake here never holds up the world.
        let run_state = match run_state
            .take()
            .filter(|run_state| run_state.run == (described.run_id.clone(), described.epoch))
        {
            Some(same) => run_state.insert(same),
            None => run_state.insert(self.prepare_run(described)?),
        };
        // An operator has replaced the world with one that has no animals.
        if self.has_joined && run_state.hello.claims.is_empty() {
            return Ok(());
        }
        run_state.workers.note_reconnection().await?;
        self.play(channel, run_state).await
    }

    /// Makes the minds and the claims for the world that the server has described.
    fn prepare_run(&self, described: v1::DescribeResponse) -> Result<RunState, RuntimeError> {
        let process = self.process;
        let world = WorldInfo::from(described.world.unwrap_or_default());
        let is_general = process.species.is_empty() && process.agents.is_empty();
        let names = if is_general { &described.allowed_species } else { &process.species };
        let mind_of = |species: &SpeciesInfo| {
            // An agent that is claimed by id may be of any species.
            let is_claimed = !process.agents.is_empty() || names.contains(&species.name);
            let scenario_mind = &world.species[usize::from(species.id)].mind;
            is_claimed.then_some(process.mind.as_deref().unwrap_or(scenario_mind))
        };
        let host = || self.minds.host_some(&world, mind_of);
        let known =
            world.species.iter().filter_map(|species| self.minds.describe(mind_of(species)?, species.id));
        let mut room = MAX_MIND_BYTES;
        let mut minds = Vec::new();
        for mind in known {
            if let Some(left) = room.checked_sub(mind.encoded_len()) {
                room = left;
                minds.push(mind);
            }
        }
        let sample = host()?;
        let every_ticks = process.every_ticks;
        let is_brief = |species: &SpeciesInfo| sample.is_brief(species.id);
        let claim = |name: &String| v1::Claim {
            species: name.clone(),
            count: process.count,
            brief: world.species.iter().any(|species| species.name == *name && is_brief(species)),
            every_ticks,
            ..Default::default()
        };
        let mut claims: Vec<_> = names.iter().map(claim).collect();
        if !process.agents.is_empty() {
            claims.push(v1::Claim {
                ids: process.agents.iter().map(|agent| agent.0).collect(),
                brief: world.species.iter().all(is_brief),
                every_ticks,
                ..Default::default()
            });
        }
        let hello = v1::Hello {
            protocol_version: PROTOCOL_VERSION,
            name: process.name.clone(),
            claims,
            detached: false,
            tables: true,
            keeps_memory: true,
            minds,
            key: ecotone_proto::new_key(),
            max_lag_seconds: None,
        };
        Ok(RunState {
            run: (described.run_id, described.epoch),
            hello,
            workers: WorkerPool::start(self.arbiters, host)?,
        })
    }

    /// Joins the world, and answers its messages until the farewell.
    async fn play(&mut self, channel: Channel, run_state: &RunState) -> Result<(), RuntimeError> {
        let (sender, requests) = mpsc::channel(4);
        let mut outbox = Outbox::new(sender);
        outbox.send(play_request::Message::Hello(run_state.hello.clone())).await;
        let responses = AgentServiceClient::new(channel).play(ReceiverStream::new(requests)).await;
        let mut responses = responses.map_err(ClientError::from)?.into_inner();
        // Set here and not at the `Welcome`, which is lost if the stream fails straight after it.
        let is_return = std::mem::replace(&mut self.has_joined, true);
        let mut progress = None;
        loop {
            let give_up = sleep_until(self.leaving_until.unwrap_or_else(Instant::now));
            let response = tokio::select! {
                response = responses.message() => response.map_err(ClientError::from)?,
                () = &mut self.stop, if self.leaving_until.is_none() => {
                    self.leaving_until = Some(Instant::now() + MAX_LEAVE);
                    outbox.send(play_request::Message::Leave(v1::Leave {})).await;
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
                    if self.lost_at.is_some() && is_return {
                        self.summary.reconnections += 1;
                    }
                    self.lost_at = None;
                }
                Some(Message::Percepts(batch)) => {
                    self.answer_part(batch, &mut progress, run_state, &mut outbox).await?
                }
                Some(Message::Recall(recall)) => {
                    let wrap =
                        |more, memories| play_request::Message::Memories(v1::Memories { more, memories });
                    outbox.send_memories(run_state.workers.recall(recall).await?, wrap).await;
                }
                Some(Message::CopyRequest(_)) => {
                    let wrap = |more, memories| play_request::Message::Copies(v1::Copies { more, memories });
                    outbox.send_memories(run_state.workers.copy().await?, wrap).await;
                }
                Some(Message::Notice(notice)) => self.handle_notice(&notice),
                Some(Message::Farewell(farewell)) => {
                    self.summary.state_hash = Some(farewell.state_hash).filter(|hash| !hash.is_empty());
                    return Ok(());
                }
                None => {}
            }
        }
    }

    /// Answers one part of a batch. `earlier` is the work on the parts before it.
    async fn answer_part(
        &mut self,
        part: v1::Percepts,
        earlier: &mut Option<BatchProgress>,
        run_state: &RunState,
        outbox: &mut Outbox,
    ) -> Result<(), RuntimeError> {
        let moment = part.moment.clone();
        let more = part.more;
        let is_last = part.answer_expected;
        let started = Instant::now();
        let mut progress = earlier.take().unwrap_or_else(|| BatchProgress {
            span: self.tracer.continued("cognize", &part.traceparent),
            ..BatchProgress::default()
        });
        let decisions = run_state.workers.decide(part).await?;
        let count = decisions.iter().map(Vec::len).sum::<usize>() as u64;
        let took = progress.took + started.elapsed();
        progress.percepts += count;
        progress.took = took;
        let failed = decisions.iter().flatten().filter(|(_, decision)| decision.failed).count() as u64;
        self.summary.decisions += count - failed;
        self.summary.failed_decisions += failed;
        if more {
            *earlier = Some(progress);
        } else {
            progress.span.number("ecotone.tick", moment.as_ref().map_or(0, |moment| moment.tick));
            progress.span.number("ecotone.percepts", progress.percepts);
            progress.span.text("ecotone.process", &self.process.name);
            drop(progress);
        }
        outbox.send_decisions(moment, decisions.iter().flatten(), took, is_last).await;
        Ok(())
    }

    fn handle_notice(&mut self, notice: &v1::Notice) {
        if notice.kind() != v1::NoticeKind::MissedDeadline {
            tracing::warn!("{}", notice.text);
            return;
        }
        self.summary.missed_deadlines += 1;
        // A slow link misses thousands, so only the 1st, 10th, 100th and so on get a warning.
        let missed = self.summary.missed_deadlines;
        if missed == 10_u64.pow(missed.ilog10()) {
            tracing::warn!("{} (missed so far: {missed})", notice.text);
        } else {
            tracing::debug!("{}", notice.text);
        }
    }
}
