//! The order of things in a run, and in each of its ticks.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ecotone_proto::v1;
use tokio::sync::oneshot;
use tonic::Status;

use super::sets::Sets;
use crate::{
    Finished, LiveWorld, Options, ServerError,
    avatars::Drivers,
    metrics::{self, Metrics},
    pace::Pace,
    server::Observer,
    services::replaced,
    session::{Session, Waiting},
    watch::Publisher,
};

/// With nothing to wait for, the keeper still reads its mail this often.
const SLICE: Duration = Duration::from_millis(2);
/// Whatever the patience, so that a stop comes well within the grace that cluster engines give.
const MAX_STOP: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Waiting for the first clients.
    Gathering,
    BetweenTicks,
    /// The next tick is due, but has not begun, so a stop now leaves the world as lockstep clients saw it.
    AwaitingTurns,
    /// Percepts are out.
    AwaitingAnswers,
}

pub(crate) struct Running {
    pub(super) session: Session,
    pub(super) drivers: Drivers,
    options: Options,
    phase: Phase,
    pace: Pace,
    pub(super) publisher: Publisher,
    observer: Observer,
    pub(super) metrics: Arc<Metrics>,
    /// When the part of the tick that is under way began. It leaves out the wait for the pace.
    lap: Option<Instant>,
    /// How long sharing out has taken in this tick.
    sharing: Duration,
    /// Once it has been told to stop, how long the open tick may still wait for its answers.
    stopping: Option<Instant>,
    /// The world that an operator wants in place of this one.
    pub(super) successor: Option<Box<LiveWorld>>,
    pub(super) sets: Sets,
    done: oneshot::Sender<Result<Finished, ServerError>>,
}

/// Why the keeper has stopped turning ticks.
pub(super) enum Pause {
    ForMail,
    Until(Instant),
    SliceSpent,
    Over,
}

impl From<Waiting> for Pause {
    fn from(Waiting(until): Waiting) -> Self {
        until.map_or(Self::ForMail, Self::Until)
    }
}

impl Running {
    pub fn new(
        session: Session,
        options: Options,
        mut publisher: Publisher,
        observer: Observer,
        metrics: Arc<Metrics>,
        done: oneshot::Sender<Result<Finished, ServerError>>,
    ) -> Self {
        let pace = Pace::new(session.world.info().tick_seconds, options.pace, options.paused);
        publisher.note_transport(pace.transport());
        let mut running = Self {
            drivers: Drivers::new(session.run.clone(), options.deadline),
            session,
            options,
            phase: Phase::Gathering,
            pace,
            publisher,
            observer,
            metrics,
            lap: None,
            sharing: Duration::ZERO,
            stopping: None,
            successor: None,
            sets: Sets::default(),
            done,
        };
        running.fit_deadline_to_pace();
        running
    }

    /// A deadline is there to keep a world in step with the clock on the wall. Out of step, it would only take
    /// decisions away from minds.
    fn fit_deadline_to_pace(&mut self) {
        if self.options.deadline_in_real_time_only {
            self.session.lift_deadline(self.pace.paused || self.pace.factor != Some(1.0));
            self.drivers.deadline = self.session.longest_wait();
        }
    }

    pub(super) fn set(&mut self, changes: Vec<String>) -> Result<v1::Moment, Status> {
        self.sets.take(changes, &mut self.session, self.phase == Phase::AwaitingAnswers)
    }

    pub(super) fn turn(&mut self) -> Result<Pause, ServerError> {
        let until = match self.take_ticks()? {
            Pause::ForMail => None,
            Pause::Until(time) => Some(time),
            going_on => return Ok(going_on),
        };
        if self.pace.paused {
            self.session.world.catch_up()?;
            // No step will show who controls whom now, or what has been set.
            self.publisher.note_change();
        }
        // The wait may be long, and viewers must come to see the state in which the world stands.
        Ok(Waiting(until.into_iter().chain(self.publisher.refresh(&self.session.world)?).min()).into())
    }

    fn take_ticks(&mut self) -> Result<Pause, ServerError> {
        let started = Instant::now();
        loop {
            let now = Instant::now();
            match self.phase {
                Phase::AwaitingAnswers => {
                    // A tick that has begun is finished even when stopping, so that the last state is a whole one.
                    let turns = match self.stopping {
                        // A lockstep client may have joined since it began.
                        None => self.drivers.poll(&mut self.session.world, now),
                        Some(_) => Ok(()),
                    };
                    let answers = turns.and_then(|()| self.session.poll(now));
                    // After the poll, which can drop a client.
                    if self.stopping.is_none()
                        && let Err(waiting) = self.session.await_minds(true, now)?
                    {
                        return Ok(waiting.into());
                    }
                    if let Err(Waiting(until)) = answers {
                        if self.stopping.is_none_or(|latest| now < latest) {
                            return Ok(Waiting(until.into_iter().chain(self.stopping).min()).into());
                        }
                        tracing::warn!("the last tick goes on without the answers that it was waiting for");
                    }
                    self.end_lap(metrics::Phase::Wait);
                    self.session.step()?;
                    self.end_lap(metrics::Phase::Act);
                    (self.observer)(&self.session.world);
                    self.drivers.after_step(&self.session.world)?;
                    self.publisher.after_step(&self.session.world, self.pace.is_pressed)?;
                    self.end_lap(metrics::Phase::Publish);
                    (self.phase, self.lap) = (Phase::BetweenTicks, None);
                    self.sets.apply(&mut self.session)?;
                }
                _ if self.stopping.is_some() => return Ok(Pause::Over),
                Phase::Gathering if self.clients_wanted() > 0 => return Ok(Pause::ForMail),
                Phase::Gathering => self.phase = Phase::BetweenTicks,
                _ if self.options.ticks.is_some_and(|last| self.session.world.tick() >= last) => {
                    return Ok(Pause::Over);
                }
                Phase::BetweenTicks if now - started > SLICE => return Ok(Pause::SliceSpent),
                Phase::AwaitingTurns if self.session.has_absences() => self.phase = Phase::BetweenTicks,
                Phase::AwaitingTurns => {
                    if let Err(waiting) = self.drivers.poll(&mut self.session.world, now) {
                        return Ok(waiting.into());
                    }
                    self.lap = Some(Instant::now());
                    self.session.ask(Instant::now)?;
                    self.end_lap(metrics::Phase::Perceive);
                    self.phase = Phase::AwaitingAnswers;
                }
                Phase::BetweenTicks => {
                    // A paused world can lose nothing, so its clients have all the time that they need.
                    if !self.pace.is_held()
                        && let Err(waiting) = self.session.await_minds(false, now)?
                    {
                        return Ok(waiting.into());
                    }
                    let began = *self.lap.get_or_insert(now);
                    if let Err(waiting) = self.session.settle(now) {
                        return Ok(waiting.into());
                    }
                    (self.sharing, self.lap) = (self.sharing + began.elapsed(), None);
                    if let Err(waiting) = self.pace.take_turn(now) {
                        return Ok(waiting.into());
                    }
                    self.metrics.time(metrics::Phase::ShareOut, std::mem::take(&mut self.sharing));
                    self.phase = Phase::AwaitingTurns;
                }
            }
        }
    }

    fn end_lap(&mut self, phase: metrics::Phase) {
        let now = Instant::now();
        self.metrics.time(phase, now - self.lap.replace(now).unwrap_or(now));
    }

    pub(super) fn steer(&mut self, request: &v1::SteerRequest) -> Result<v1::Transport, Status> {
        if request.seek.is_some() {
            return Err(Status::failed_precondition("only a recording can go to another tick"));
        }
        let (was_paused, transport) = (self.pace.paused, self.pace.steer(request)?);
        if self.phase == Phase::AwaitingTurns && transport.paused && (!was_paused || request.paused.is_some())
        {
            self.phase = Phase::BetweenTicks;
        }
        self.fit_deadline_to_pace();
        self.publisher.note_transport(transport);
        Ok(transport)
    }

    pub(super) fn stop(&mut self) {
        self.stopping = Some(Instant::now() + self.options.patience.min(MAX_STOP));
    }

    pub(super) fn status(&self) -> v1::StatusResponse {
        let now = Instant::now();
        let mut status = self.session.status(self.clients_wanted(), now);
        self.drivers.add_to(&mut status, now);
        status
    }

    fn clients_wanted(&self) -> usize {
        let is_gathering = self.phase == Phase::Gathering;
        let clients = self.session.client_count() + self.drivers.count();
        let wanted = if is_gathering { self.options.wait_for.saturating_sub(clients) } else { 0 };
        wanted.max(self.session.minds_wanted())
    }

    pub(super) fn end(mut self, result: Result<(), ServerError>) {
        let successor = self.successor.take().map(|world| {
            let options = self.options_for(&world);
            (world, options)
        });
        let Self { mut session, drivers, publisher, done, .. } = self;
        publisher.finish(&session.world);
        _ = done.send(match result.and_then(|()| Ok(session.world.state_hash()?)) {
            Ok(state_hash) => {
                if successor.is_some() {
                    drivers.hang_up(&replaced());
                    session.hang_up(&replaced());
                }
                session.finish(state_hash, Instant::now()).map(|finished| Finished { successor, ..finished })
            }
            Err(error) => {
                let status = Status::aborted(format!("the world failed: {error}"));
                drivers.hang_up(&status);
                session.hang_up(&status);
                Err(error)
            }
        });
    }

    /// The next run waits only for clients that are here or awaited now, and that will find their species in it.
    fn options_for(&self, world: &LiveWorld) -> Options {
        let names = |world: &LiveWorld| Vec::from_iter(world.info().species.into_iter().map(|one| one.name));
        let clients = self.session.client_count() + self.drivers.count() + self.clients_wanted();
        let returning = if names(world) == names(&self.session.world) { clients } else { 0 };
        let (pace, paused) = (self.pace.factor, self.pace.paused);
        Options { wait_for: self.options.wait_for.min(returning), pace, paused, ..self.options }
    }
}
