//! The actor that owns the world, and turns its ticks.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use actix::{Actor, ActorContext, AsyncContext, Context, Handler, Message, SpawnHandle};
use ecotone_proto::v1::{self, play_request};
use tokio::sync::oneshot;
use tonic::Status;

use crate::{
    ClientId, Finished, Options, ServerError,
    metrics::{self, Metrics},
    pace::Pace,
    server::Observer,
    session::{Arrival, Session, Waiting},
    watch::Publisher,
};

/// With nothing to wait for, the keeper still reads its mail this often.
const SLICE: Duration = Duration::from_millis(2);
const MOST_ORDERS: usize = 64;
/// Whatever the patience, so that a stop comes well within the grace that cluster engines give.
const LONGEST_STOP: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Waiting for the first clients.
    Gathering,
    BetweenTicks,
    /// Percepts are out.
    AwaitingAnswers,
}

pub(crate) struct Keeper {
    /// `None` once the run is over.
    running: Option<Running>,
    timer: Option<SpawnHandle>,
    wake_posted: bool,
}

struct Running {
    session: Session,
    options: Options,
    phase: Phase,
    pace: Pace,
    publisher: Publisher,
    observer: Observer,
    metrics: Arc<Metrics>,
    /// When the part of the tick that is under way began. It leaves out the wait for the pace.
    lap: Option<Instant>,
    /// How long sharing out has taken in this tick.
    sharing: Duration,
    /// Once it has been told to stop, how long the open tick may still wait for its answers.
    stopping: Option<Instant>,
    /// They wait for the end of the tick, so that every mind decides and acts under the same settings.
    orders: Vec<Order>,
    done: oneshot::Sender<Result<Finished, ServerError>>,
}

/// Why the keeper has stopped turning ticks.
enum Pause {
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
    fn turn(&mut self) -> Result<Pause, ServerError> {
        let started = Instant::now();
        loop {
            if self.phase != Phase::AwaitingAnswers {
                for Order { changes, reply } in self.orders.drain(..) {
                    _ = reply.send(self.session.set(&changes));
                }
            }
            let now = Instant::now();
            match self.phase {
                Phase::AwaitingAnswers => {
                    // A tick that has begun is finished even when stopping, so that the last state is a whole one.
                    if let Err(Waiting(until)) = self.session.poll(now) {
                        if self.stopping.is_none_or(|latest| now < latest) {
                            return Ok(Waiting(until.into_iter().chain(self.stopping).min()).into());
                        }
                        tracing::warn!("the last tick goes on without the answers that it was waiting for");
                    }
                    self.end_lap(metrics::Phase::Wait);
                    self.session.step()?;
                    self.end_lap(metrics::Phase::Act);
                    (self.observer)(&self.session.world);
                    self.publisher.after_step(&self.session.world)?;
                    self.end_lap(metrics::Phase::Publish);
                    (self.phase, self.lap) = (Phase::BetweenTicks, None);
                }
                _ if self.stopping.is_some() => return Ok(Pause::Over),
                Phase::Gathering if self.clients_wanted() > 0 => return Ok(Pause::ForMail),
                Phase::Gathering => self.phase = Phase::BetweenTicks,
                _ if self.options.ticks.is_some_and(|last| self.session.world.tick() >= last) => {
                    return Ok(Pause::Over);
                }
                _ if now - started > SLICE => return Ok(Pause::SliceSpent),
                _ => {
                    let began = *self.lap.get_or_insert(now);
                    if let Err(waiting) = self.session.settle(now) {
                        return Ok(waiting.into());
                    }
                    (self.sharing, self.lap) = (self.sharing + began.elapsed(), None);
                    if let Err(until) = self.pace.take_turn(now) {
                        return Ok(Pause::Until(until));
                    }
                    self.metrics.time(metrics::Phase::ShareOut, std::mem::take(&mut self.sharing));
                    self.lap = Some(Instant::now());
                    self.session.ask(Instant::now)?;
                    self.end_lap(metrics::Phase::Perceive);
                    self.phase = Phase::AwaitingAnswers;
                }
            }
        }
    }

    fn end_lap(&mut self, phase: metrics::Phase) {
        let now = Instant::now();
        self.metrics.time(phase, now - self.lap.replace(now).unwrap_or(now));
    }

    fn clients_wanted(&self) -> usize {
        let is_gathering = self.phase == Phase::Gathering;
        if is_gathering { self.options.wait_for.saturating_sub(self.session.client_count()) } else { 0 }
    }

    fn end(self, result: Result<(), ServerError>) {
        self.publisher.finish(&self.session.world);
        _ = self.done.send(match result.and_then(|()| Ok(self.session.world.state_hash()?)) {
            Ok(state_hash) => self.session.finish(state_hash, Instant::now()),
            Err(error) => {
                self.session.abort(&format!("the world failed: {error}"));
                Err(error)
            }
        });
    }
}

impl Keeper {
    pub fn new(
        session: Session,
        options: Options,
        publisher: Publisher,
        observer: Observer,
        metrics: Arc<Metrics>,
        done: oneshot::Sender<Result<Finished, ServerError>>,
    ) -> Self {
        let pace = Pace::new(session.world.info().tick_seconds, options.pace);
        let running = Running {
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
            orders: Vec::new(),
            done,
        };
        Self { running: Some(running), timer: None, wake_posted: false }
    }

    /// Goes on as far as it can, and arranges to be woken.
    fn drive(&mut self, context: &mut Context<Self>) {
        let Some(running) = &mut self.running else { return };
        if let Some(timer) = self.timer.take() {
            context.cancel_future(timer);
        }
        match running.turn() {
            Ok(Pause::ForMail) => {}
            Ok(Pause::Until(time)) => {
                self.timer =
                    Some(context.run_later(time.saturating_duration_since(Instant::now()), Self::post_wake));
            }
            Ok(Pause::SliceSpent) => self.post_wake(context),
            Ok(Pause::Over) => self.end(Ok(()), context),
            Err(error) => self.end(Err(error), context),
        }
    }

    fn end(&mut self, result: Result<(), ServerError>, context: &mut Context<Self>) {
        if let Some(running) = self.running.take() {
            running.end(result);
        }
        context.stop();
    }

    /// Going through the mailbox lets answers that have already come be read before a deadline is judged.
    fn post_wake(&mut self, context: &mut Context<Self>) {
        if !std::mem::replace(&mut self.wake_posted, true) {
            context.address().do_send(Wake);
        }
    }
}

impl Actor for Keeper {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.post_wake(context);
    }
}

struct Wake;

impl Message for Wake {
    type Result = ();
}

impl Handler<Wake> for Keeper {
    type Result = ();

    fn handle(&mut self, _: Wake, context: &mut Context<Self>) {
        self.wake_posted = false;
        self.drive(context);
    }
}

pub(crate) struct Join(pub Arrival);

impl Message for Join {
    type Result = Result<ClientId, Status>;
}

impl Handler<Join> for Keeper {
    type Result = Result<ClientId, Status>;

    fn handle(&mut self, Join(arrival): Join, context: &mut Context<Self>) -> Self::Result {
        self.post_wake(context);
        self.running.as_mut().ok_or_else(run_is_over)?.session.join(arrival)
    }
}

/// A message from a client. The answer is whether the client is still there.
pub(crate) struct Heard(pub ClientId, pub Option<play_request::Message>);

impl Message for Heard {
    type Result = bool;
}

impl Handler<Heard> for Keeper {
    type Result = bool;

    fn handle(&mut self, Heard(client, message): Heard, context: &mut Context<Self>) -> bool {
        self.post_wake(context);
        self.running.as_mut().is_some_and(|running| running.session.hear(client, message, Instant::now()))
    }
}

pub(crate) struct GetStatus;

impl Message for GetStatus {
    type Result = Option<v1::StatusResponse>;
}

impl Handler<GetStatus> for Keeper {
    type Result = Option<v1::StatusResponse>;

    fn handle(&mut self, _: GetStatus, _: &mut Context<Self>) -> Self::Result {
        self.running.as_ref().map(|running| running.session.status(running.clients_wanted(), Instant::now()))
    }
}

pub(crate) fn run_is_over() -> Status {
    Status::aborted("the run is over")
}

/// An operator's changes to the settings.
pub(crate) struct Order {
    pub changes: Vec<String>,
    pub reply: oneshot::Sender<Result<v1::Moment, Status>>,
}

/// Everything that the keeper is told and need not answer at once.
pub(crate) enum Event {
    /// With the client's fault, if it did not leave by choice.
    Gone(ClientId, Option<Status>),
    /// The shortest time between frames that any viewer wants, if there are viewers.
    Watched(Option<Duration>),
    Order(Order),
    /// The metrics are about to be read.
    Scrape,
    Stop,
}

impl Message for Event {
    type Result = ();
}

impl Handler<Event> for Keeper {
    type Result = ();

    fn handle(&mut self, event: Event, context: &mut Context<Self>) {
        let Some(running) = &mut self.running else { return };
        match event {
            Event::Gone(client, fault) => running.session.dismiss(client, fault),
            Event::Watched(interval) => {
                if let Err(error) = running.publisher.watched(interval, &running.session.world) {
                    return self.end(Err(error.into()), context);
                }
            }
            Event::Order(order) if running.orders.len() < MOST_ORDERS => running.orders.push(order),
            Event::Order(Order { reply, .. }) => {
                _ = reply.send(Err(Status::resource_exhausted(format!(
                    "{MOST_ORDERS} changes are waiting already"
                ))));
            }
            Event::Scrape => return running.metrics.show(&running.session.levels(), running.orders.len()),
            Event::Stop => {
                running.stopping = Some(Instant::now() + running.options.patience.min(LONGEST_STOP))
            }
        }
        self.post_wake(context);
    }
}
