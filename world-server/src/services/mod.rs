//! The gRPC services. They check what comes in, and hand it to the actors.

mod agents;
mod operating;
mod renewal;
mod turnstile;
mod viewing;

use std::sync::Arc;

use actix::{Addr, Arbiter, ArbiterHandle, Recipient};
use ecotone_proto::{check_version, v1};
use ecotone_world::World;
use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{Code, Request, Response, Status};

pub(crate) use self::renewal::{Builder, Renewal, replaced};
use self::turnstile::Turnstiles;
use crate::{
    Access, Role,
    avatars::Darkroom,
    keeper::{Keeper, run_is_over},
    metrics::{Metrics, Traffic},
    watch::{Ask, FanOut},
};

type Reply<T> = Result<Response<T>, Status>;

/// What names a run and does not change during it.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    id: String,
    epoch: u32,
    /// As in `DescribeResponse`.
    pub origin: String,
    pub world: v1::WorldInfo,
}

impl Run {
    pub fn new(id: &str, epoch: u32, world: &World) -> Self {
        Self { id: id.into(), epoch, origin: String::new(), world: (&world.info()).into() }
    }

    pub fn moment(&self, tick: u64) -> v1::Moment {
        v1::Moment { run_id: self.id.clone(), epoch: self.epoch, tick }
    }
}

/// Whom the services hand their calls to.
#[derive(Clone)]
pub(crate) struct Actors {
    /// The keeper, or the projector of a recording.
    pub world: Recipient<Ask>,
    /// A recording has none.
    pub keeper: Option<Addr<Keeper>>,
    pub fan_out: Addr<FanOut>,
    pub darkroom: Arc<Darkroom>,
    pub renewal: Option<Arc<Renewal>>,
}

#[derive(Clone)]
pub(crate) struct Services {
    run: Run,
    access: Access,
    metrics: Arc<Metrics>,
    actors: Actors,
    turnstiles: Arc<Turnstiles>,
    /// Where connections live.
    arbiter: ArbiterHandle,
}

impl Services {
    pub fn new(run: Run, access: Access, metrics: Arc<Metrics>, actors: Actors) -> Self {
        Self { run, access, metrics, actors, turnstiles: Arc::default(), arbiter: Arbiter::current() }
    }

    /// The message of a request that has the right token and states the right version.
    fn admit<T>(&self, request: Request<T>, role: Role, version: fn(&T) -> u32) -> Result<T, Status> {
        self.access.admit(request.metadata(), Some(role))?;
        check_version(version(request.get_ref()))?;
        Ok(request.into_inner())
    }

    fn keeper(&self) -> Result<&Addr<Keeper>, Status> {
        let refusal =
            || Status::failed_precondition("this is a recording, which can only be watched and steered");
        self.actors.keeper.as_ref().ok_or_else(refusal)
    }

    /// `Err` once an operator has asked for another world, and it has been built.
    fn check_current(&self) -> Result<(), Status> {
        if self.actors.renewal.as_ref().is_some_and(|renewal| renewal.is_done()) {
            Err(replaced())
        } else {
            Ok(())
        }
    }

    /// One who comes between two runs should try again, and not give up as at the end of the last.
    fn between_runs(&self, status: Status) -> Status {
        self.check_current().err().filter(|_| status.code() == Code::Aborted).unwrap_or(status)
    }

    async fn ask<T>(&self, ask: impl FnOnce(tokio::sync::oneshot::Sender<T>) -> Ask) -> Result<T, Status> {
        let (reply, answer) = tokio::sync::oneshot::channel();
        _ = self.actors.world.send(ask(reply)).await;
        answer.await.map_err(|_| self.between_runs(run_is_over()))
    }

    fn counted<M: prost::Message + 'static>(
        &self,
        traffic: Traffic,
        messages: impl Stream<Item = Result<M, Status>> + Send + 'static,
    ) -> Response<BoxStream<'static, Result<M, Status>>> {
        let metrics = self.metrics.clone();
        Response::new(messages.inspect_ok(move |message| metrics.count(traffic, message)).boxed())
    }
}
