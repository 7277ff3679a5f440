//! The actor that plays a recording to viewers. It answers the same requests as the world actor.

use std::time::{Duration, Instant};

use actix::{Actor, ActorContext, AsyncContext, Context, Handler, SpawnHandle};
use ecotone_proto::v1;
use ecotone_recording::{Playback, Recording, RecordingError};
use tokio::sync::oneshot;

use crate::{
    OWN_MINDS, ServerError,
    pace::{Pacer, WaitUntil},
    run_info::RunInfo,
    viewers::{SnapshotPublisher, WorldRequest, WorldView},
};

/// The actor reads its mailbox this often, so that a newer seek overtakes one that is under way.
const TIME_SLICE: Duration = Duration::from_millis(10);
/// At a pace of 1, a recording that can show only its checkpoints shows each for this long.
const CHECKPOINT_SECONDS: f64 = 1.0;

pub(crate) struct PlaybackActor {
    recording: &'static Recording,
    playback: Playback<'static>,
    run: RunInfo,
    last_tick: u64,
    pace: Pacer,
    publisher: SnapshotPublisher,
    /// The tick that a seek is heading for. Viewers are sent nothing meanwhile.
    seek_target: Option<u64>,
    timer: Option<SpawnHandle>,
    failure: Option<oneshot::Sender<ServerError>>,
}

impl PlaybackActor {
    pub fn new(
        playback: Playback<'static>,
        run: RunInfo,
        last_tick: u64,
        mut publisher: SnapshotPublisher,
        failure: oneshot::Sender<ServerError>,
    ) -> Self {
        let seconds = if playback.check_able().is_ok() { run.world.tick_seconds } else { CHECKPOINT_SECONDS };
        let pace = Pacer::new(seconds, Some(1.0), false);
        publisher.note_transport(pace.transport());
        Self {
            recording: playback.recording(),
            playback,
            run,
            last_tick,
            pace,
            publisher,
            seek_target: None,
            timer: None,
            failure: Some(failure),
        }
    }

    /// Plays for one time slice, and arranges to be woken.
    fn drive(&mut self, context: &mut Context<Self>) {
        if let Some(timer) = self.timer.take() {
            context.cancel_future(timer);
        }
        match self.play_slice().or_else(|error| self.recover_at_checkpoint(error)) {
            Ok(wake) => {
                let delay = wake.map(|time| time.saturating_duration_since(Instant::now()));
                // Never zero, or the timer would starve the mailbox.
                self.timer = delay.map(|delay| context.run_later(delay.max(TIME_SLICE / 10), Self::drive));
            }
            Err(error) => {
                if let Some(failure) = self.failure.take() {
                    _ = failure.send(error.into());
                }
                context.stop();
            }
        }
    }

    /// Plays for one time slice, and returns when to continue.
    fn play_slice(&mut self) -> Result<Option<Instant>, RecordingError> {
        let started = Instant::now();
        while started.elapsed() < TIME_SLICE {
            if let Some(tick) = self.seek_target {
                self.advance_seek(tick)?;
                continue;
            }
            let waiting = if self.publisher.is_watched() {
                self.pace.take_turn(Instant::now())
            } else {
                Err(WaitUntil(None))
            };
            if let Err(WaitUntil(until)) = waiting {
                let next_refresh = self.publisher.refresh(self.playback.world())?;
                return Ok(WaitUntil::earliest(until, next_refresh).0);
            }
            self.step()?;
        }
        Ok(Some(started))
    }

    fn step(&mut self) -> Result<(), RecordingError> {
        let tick = self.tick();
        if self.playback.check_able().is_err() {
            self.seek_target = self.recording.checkpoints().iter().copied().find(|&later| later > tick);
        } else if tick < self.last_tick {
            self.playback.play_to(tick + 1, &mut ())?;
            self.publisher.after_step(self.playback.world(), self.pace.is_at_full_speed)?;
        }
        if self.seek_target.is_none() && (self.tick() == tick || self.tick() >= self.last_tick) {
            self.pause();
        }
        Ok(())
    }

    /// Takes one step towards `tick`, or jumps to the checkpoint before it.
    fn advance_seek(&mut self, tick: u64) -> Result<(), RecordingError> {
        let before = self.tick();
        if !(self.recording.checkpoint_by(tick)..=tick).contains(&before) {
            self.playback = Playback::open(self.recording, tick)?;
        } else if before < tick && self.playback.check_able().is_ok() {
            self.playback.play_to(before + 1, &mut ())?;
        }
        if self.tick() == before {
            self.seek_target = None;
            self.publisher.note_seek(self.playback.world())?;
        }
        Ok(())
    }

    /// After an error, goes to the nearest checkpoint that can be opened, so that damage costs only the part of the
    /// recording that it is in.
    fn recover_at_checkpoint(&mut self, error: RecordingError) -> Result<Option<Instant>, RecordingError> {
        let all = self.recording.checkpoints();
        let tick = self.tick();
        let (earlier, later) = all.split_at(all.partition_point(|&checkpoint| checkpoint < tick));
        let mut whole =
            earlier.iter().rev().chain(later).flat_map(|&tick| Playback::open(self.recording, tick));
        let Some(playback) = whole.next() else { return Err(error) };
        self.playback = playback;
        self.seek_target = None;
        tracing::warn!("{error}; going to tick {}", self.tick());
        self.pause();
        self.publisher.note_seek(self.playback.world())?;
        Ok(Some(Instant::now()))
    }

    fn pause(&mut self) {
        _ = self.pace.steer(&v1::SteerRequest { paused: Some(true), ..Default::default() });
        self.publisher.note_transport(self.pace.transport());
    }

    fn steer(&mut self, request: &v1::SteerRequest) -> Result<v1::Transport, tonic::Status> {
        let transport = self.pace.steer(request)?;
        let is_at_end = self.seek_target.unwrap_or(self.tick()) >= self.last_tick;
        let restarts = is_at_end && request.paused == Some(false);
        let seek = if restarts && request.seek.is_none() { Some(0) } else { request.seek };
        if let Some(tick) = seek {
            self.seek_target = Some(tick.min(self.last_tick).max(self.recording.first_tick()));
        }
        self.publisher.note_transport(transport);
        Ok(transport)
    }

    fn status(&self) -> v1::StatusResponse {
        let world = self.playback.world();
        let client_table = self.playback.clients();
        let mut counts = std::collections::BTreeMap::new();
        for specimen in (0..self.run.world.species.len()).flat_map(|species| world.specimens(species as u8)) {
            let client = Some(specimen.control.controller)
                .filter(|client| client_table.processes.contains_key(client));
            *counts.entry(client.unwrap_or(OWN_MINDS)).or_default() += 1;
        }
        let clients = client_table.processes.iter().map(|(&id, process)| v1::ClientStatus {
            id,
            name: process.name.clone(),
            address: process.address.clone(),
            agents: counts.get(&id).copied().unwrap_or_default(),
            ..Default::default()
        });
        v1::StatusResponse {
            moment: Some(self.run.moment(self.tick())),
            world: self.run.world.name.clone(),
            agents: counts.values().sum(),
            server_agents: counts.get(&OWN_MINDS).copied().unwrap_or_default(),
            missed_deadlines: client_table.missed_deadlines,
            clients: clients.collect(),
            ..Default::default()
        }
    }

    fn tick(&self) -> u64 {
        self.playback.world().tick()
    }
}

impl Actor for PlaybackActor {
    type Context = Context<Self>;
}

impl Handler<WorldRequest> for PlaybackActor {
    type Result = ();

    fn handle(&mut self, request: WorldRequest, context: &mut Context<Self>) {
        let world = self.playback.world();
        let processes = &self.playback.clients().processes;
        match request {
            WorldRequest::ViewersChanged(interval) => self.publisher.set_interval(interval),
            WorldRequest::Query(query) => {
                let name_of = &|client| processes.get(&client).map(|process| process.name.clone());
                let statistics = &self.publisher.statistics;
                let moment = self.run.moment(world.tick());
                query(&WorldView { world, statistics, moment, name_of });
                return;
            }
            WorldRequest::Status(reply) => {
                _ = reply.send(self.status());
                return;
            }
            WorldRequest::Steer(request, reply) => {
                _ = reply.send(self.steer(&request));
            }
        }
        self.drive(context);
    }
}
