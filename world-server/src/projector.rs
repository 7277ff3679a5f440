//! The actor that plays a recording to viewers, as the keeper shows them a live world.

use std::time::{Duration, Instant};

use actix::{Actor, ActorContext, AsyncContext, Context, Handler, SpawnHandle};
use ecotone_proto::v1;
use ecotone_recording::{Playback, Recording, RecordingError};
use tokio::sync::oneshot;

use crate::{
    LOCAL, ServerError,
    pace::Pace,
    services::Run,
    session::Waiting,
    watch::{Ask, Lookout, Publisher},
};

/// It reads its mail this often, so that a newer seek overtakes one that is under way.
const SLICE: Duration = Duration::from_millis(10);
/// At a pace of 1, a recording that can show only its checkpoints shows each for this long.
const CHECKPOINT_SECONDS: f64 = 1.0;

pub(crate) struct Projector {
    recording: &'static Recording,
    playback: Playback<'static>,
    run: Run,
    last_tick: u64,
    pace: Pace,
    publisher: Publisher,
    /// The tick that it is on its way to. Nothing is shown meanwhile.
    sought: Option<u64>,
    timer: Option<SpawnHandle>,
    failure: Option<oneshot::Sender<ServerError>>,
}

impl Projector {
    pub fn new(
        playback: Playback<'static>,
        run: Run,
        last_tick: u64,
        mut publisher: Publisher,
        failure: oneshot::Sender<ServerError>,
    ) -> Self {
        let seconds = if playback.check_able().is_ok() { run.world.tick_seconds } else { CHECKPOINT_SECONDS };
        let pace = Pace::new(seconds, Some(1.0), false);
        publisher.note_transport(pace.transport());
        Self {
            recording: playback.recording(),
            playback,
            run,
            last_tick,
            pace,
            publisher,
            sought: None,
            timer: None,
            failure: Some(failure),
        }
    }

    fn drive(&mut self, context: &mut Context<Self>) {
        self.timer.take().map(|timer| context.cancel_future(timer));
        match self.turn().or_else(|error| self.retreat(error)) {
            Ok(wake) => {
                let delay = wake.map(|time| time.saturating_duration_since(Instant::now()));
                // Never at once, or the timer would keep the mail waiting.
                self.timer = delay.map(|delay| context.run_later(delay.max(SLICE / 10), Self::drive));
            }
            Err(error) => {
                self.failure.take().map(|failure| failure.send(error.into()));
                context.stop();
            }
        }
    }

    /// Goes on for a slice, and returns when to go on again.
    fn turn(&mut self) -> Result<Option<Instant>, RecordingError> {
        let started = Instant::now();
        while started.elapsed() < SLICE {
            if let Some(tick) = self.sought {
                self.approach(tick)?;
                continue;
            }
            let waiting = if self.publisher.is_watched() {
                self.pace.take_turn(Instant::now())
            } else {
                Err(Waiting(None))
            };
            if let Err(Waiting(until)) = waiting {
                return Ok(until.into_iter().chain(self.publisher.refresh(self.playback.world())?).min());
            }
            self.step()?;
        }
        Ok(Some(started))
    }

    fn step(&mut self) -> Result<(), RecordingError> {
        let tick = self.tick();
        if self.playback.check_able().is_err() {
            self.sought = self.recording.checkpoints().iter().copied().find(|&later| later > tick);
        } else if tick < self.last_tick {
            self.playback.play_to(tick + 1, &mut ())?;
            self.publisher.after_step(self.playback.world(), self.pace.is_pressed)?;
        }
        if self.sought.is_none() && (self.tick() == tick || self.tick() >= self.last_tick) {
            self.pause();
        }
        Ok(())
    }

    /// Takes one step towards `tick`, or starts from the checkpoint before it.
    fn approach(&mut self, tick: u64) -> Result<(), RecordingError> {
        let before = self.tick();
        if !(self.recording.checkpoint_by(tick)..=tick).contains(&before) {
            self.playback = Playback::open(self.recording, tick)?;
        } else if before < tick && self.playback.check_able().is_ok() {
            self.playback.play_to(before + 1, &mut ())?;
        }
        if self.tick() == before {
            self.sought = None;
            self.publisher.note_seek(self.playback.world())?;
        }
        Ok(())
    }

    /// Damage costs only the part of the recording that it is in.
    fn retreat(&mut self, error: RecordingError) -> Result<Option<Instant>, RecordingError> {
        let (all, tick) = (self.recording.checkpoints(), self.tick());
        let (earlier, later) = all.split_at(all.partition_point(|&checkpoint| checkpoint < tick));
        let mut whole =
            earlier.iter().rev().chain(later).flat_map(|&tick| Playback::open(self.recording, tick));
        let Some(playback) = whole.next() else { return Err(error) };
        (self.playback, self.sought) = (playback, None);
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
        let is_at_end = self.sought.unwrap_or(self.tick()) >= self.last_tick;
        let seek = request.seek.or((is_at_end && request.paused == Some(false)).then_some(0));
        self.sought =
            seek.map(|tick| tick.min(self.last_tick).max(self.recording.first_tick())).or(self.sought);
        self.publisher.note_transport(transport);
        Ok(transport)
    }

    fn status(&self) -> v1::StatusResponse {
        let (world, cast) = (self.playback.world(), self.playback.clients());
        let mut counts = std::collections::BTreeMap::new();
        for specimen in (0..self.run.world.species.len()).flat_map(|species| world.specimens(species as u8)) {
            let client =
                Some(specimen.control.controller).filter(|client| cast.processes.contains_key(client));
            *counts.entry(client.unwrap_or(LOCAL)).or_default() += 1;
        }
        let clients = cast.processes.iter().map(|(&id, process)| v1::ClientStatus {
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
            server_agents: counts.get(&LOCAL).copied().unwrap_or_default(),
            missed_deadlines: cast.missed_deadlines,
            clients: clients.collect(),
            ..Default::default()
        }
    }

    fn tick(&self) -> u64 {
        self.playback.world().tick()
    }
}

impl Actor for Projector {
    type Context = Context<Self>;
}

impl Handler<Ask> for Projector {
    type Result = ();

    fn handle(&mut self, ask: Ask, context: &mut Context<Self>) {
        let (world, processes) = (self.playback.world(), &self.playback.clients().processes);
        match ask {
            Ask::Watched(interval) => self.publisher.watched(interval),
            Ask::Look(look) => {
                let name_of = &|client| processes.get(&client).map(|process| process.name.clone());
                let (annals, moment) = (&self.publisher.annals, self.run.moment(world.tick()));
                return look(&Lookout { world, annals, moment, name_of });
            }
            Ask::Status(reply) => return drop(reply.send(self.status())),
            Ask::Steer(request, reply) => _ = reply.send(self.steer(&request)),
        }
        self.drive(context);
    }
}
