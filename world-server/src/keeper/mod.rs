//! The actor that owns the world, and turns its ticks.

mod running;
mod sets;

use std::time::Instant;

use actix::{Actor, ActorContext, AsyncContext, Context, Handler, Message, SpawnHandle};
use ecotone_proto::v1;
use tokio::sync::oneshot;
use tonic::Status;

use self::running::Pause;
pub(crate) use self::running::Running;
use crate::{
    ClientId, LiveWorld, ServerError,
    avatars::Newcomer,
    session::Arrival,
    watch::{Ask, Lookout},
};

pub(crate) struct Keeper {
    /// `None` once the run is over.
    running: Option<Running>,
    timer: Option<SpawnHandle>,
    wake_posted: bool,
}

impl Keeper {
    pub fn new(running: Running) -> Self {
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

pub(crate) enum Join {
    ForAgents(Arrival),
    ForAvatars(Newcomer),
}

impl Message for Join {
    type Result = Result<ClientId, Status>;
}

impl Handler<Join> for Keeper {
    type Result = Result<ClientId, Status>;

    fn handle(&mut self, join: Join, context: &mut Context<Self>) -> Self::Result {
        self.post_wake(context);
        let Running { session, drivers, .. } = self.running.as_mut().ok_or_else(run_is_over)?;
        match join {
            Join::ForAgents(arrival) => session.join(arrival),
            Join::ForAvatars(newcomer) => drivers.join(session.lend_id()?, newcomer, &session.world),
        }
    }
}

/// A message from a client. The answer is whether the client is still there.
pub(crate) enum Heard {
    Play(ClientId, v1::PlayRequest),
    Drive(ClientId, v1::DriveRequest),
}

impl Message for Heard {
    type Result = bool;
}

impl Handler<Heard> for Keeper {
    type Result = bool;

    fn handle(&mut self, heard: Heard, context: &mut Context<Self>) -> bool {
        self.post_wake(context);
        self.running.as_mut().is_some_and(|Running { session, drivers, publisher, .. }| match heard {
            Heard::Play(client, request) => session.hear(client, request.message, Instant::now()),
            Heard::Drive(client, request) => {
                publisher.note_change();
                drivers.hear(client, request.message, &mut session.world)
            }
        })
    }
}

impl Handler<Ask> for Keeper {
    type Result = ();

    fn handle(&mut self, ask: Ask, context: &mut Context<Self>) {
        let Some(running) = &mut self.running else { return };
        let Running { session, publisher, .. } = running;
        match ask {
            Ask::Watched(interval) => publisher.watched(interval),
            Ask::Look(look) => {
                let (annals, name_of) = (&publisher.annals, &|client| session.name_of(client));
                return look(&Lookout { world: &session.world, annals, moment: session.moment(), name_of });
            }
            Ask::Status(reply) => return drop(reply.send(running.status())),
            Ask::Steer(request, reply) => _ = reply.send(running.steer(&request)),
        }
        self.post_wake(context);
    }
}

pub(crate) fn run_is_over() -> Status {
    Status::aborted("the run is over")
}

/// An operator's changes to the settings.
pub(crate) struct SetCall {
    pub changes: Vec<String>,
    pub reply: oneshot::Sender<Result<v1::Moment, Status>>,
}

/// Everything that the keeper is told and need not answer at once.
pub(crate) enum Event {
    /// With the client's fault, if it did not leave by choice.
    Gone(ClientId, Option<Status>),
    Set(SetCall),
    /// The metrics are about to be read.
    Scrape,
    /// Stop, and have this world served next.
    Replace(Box<LiveWorld>),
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
            Event::Gone(client, fault) => {
                running.drivers.dismiss(client, fault.clone());
                running.session.dismiss(client, fault);
            }
            Event::Set(SetCall { changes, reply }) => _ = reply.send(running.set(changes)),
            Event::Scrape => {
                let mut levels = running.session.levels();
                levels.clients += running.drivers.count();
                return running.metrics.show(&levels, running.sets.len());
            }
            Event::Replace(world) => {
                running.successor = Some(world);
                running.stop();
            }
            Event::Stop => running.stop(),
        }
        self.post_wake(context);
    }
}
