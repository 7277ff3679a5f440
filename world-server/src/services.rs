//! The gRPC services. They check what comes in, and hand it to the actors.

use std::{sync::Arc, time::Duration};

use actix::{Addr, Arbiter, ArbiterHandle};
use ecotone_proto::{
    PROTOCOL_VERSION, check_version,
    v1::{
        self, agent_service_server::AgentService, avatar_service_server::AvatarService, drive_request,
        operator_service_server::OperatorService, play_request, viewer_service_server::ViewerService,
    },
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use tokio::sync::oneshot;
use tonic::{Request, Response, Status, Streaming};

use crate::{
    Access, ClientId, LiveWorld, Role,
    avatars::{Darkroom, DriveOutbox, Newcomer},
    client::Outbox,
    connection::Connection,
    keeper::{Event, GetStatus, Heard, Join, Keeper, Order, run_is_over},
    metrics::{Metrics, Traffic},
    session::Arrival,
    watch::{FanOut, Subscribe},
};

const HELLO_PATIENCE: Duration = Duration::from_secs(30);
const MOST_CHANGES: usize = 256;

/// What names a run and does not change during it.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    id: String,
    epoch: u32,
    pub world: v1::WorldInfo,
}

impl Run {
    pub fn of(world: &LiveWorld) -> Self {
        Self { id: world.run_id.clone(), epoch: world.epoch, world: (&world.info()).into() }
    }

    pub fn moment(&self, tick: u64) -> v1::Moment {
        v1::Moment { run_id: self.id.clone(), epoch: self.epoch, tick }
    }
}

#[derive(Clone)]
pub(crate) struct Services {
    run: Run,
    access: Access,
    metrics: Arc<Metrics>,
    keeper: Addr<Keeper>,
    fan_out: Addr<FanOut>,
    darkroom: Arc<Darkroom>,
    /// Where connections live.
    arbiter: ArbiterHandle,
}

impl Services {
    pub fn new(
        run: Run,
        access: Access,
        keeper: Addr<Keeper>,
        fan_out: Addr<FanOut>,
        metrics: Arc<Metrics>,
        darkroom: Arc<Darkroom>,
    ) -> Self {
        Self { run, access, metrics, keeper, fan_out, darkroom, arbiter: Arbiter::current() }
    }

    /// Has the keeper take a client in, and starts to read the rest of its stream.
    async fn seat<R: prost::Message + 'static>(
        &self,
        join: Join,
        heard: fn(ClientId, R) -> Heard,
        requests: Streaming<R>,
    ) -> Result<(), Status> {
        let (keeper, metrics, (verdict, joined)) =
            (self.keeper.clone(), self.metrics.clone(), oneshot::channel());
        // This call is cancelled if the client hangs up, and a client that has joined must not be forgotten.
        self.arbiter.spawn(async move {
            let client = keeper.send(join).await.unwrap_or_else(|_| Err(run_is_over()));
            _ = verdict
                .send(client.map(|client| Connection::start(client, heard, keeper, metrics, requests)));
        });
        joined.await.map_err(|_| run_is_over())?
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

#[tonic::async_trait]
impl AgentService for Services {
    type PlayStream = BoxStream<'static, Result<v1::PlayResponse, Status>>;

    async fn describe(
        &self,
        request: Request<v1::DescribeRequest>,
    ) -> Result<Response<v1::DescribeResponse>, Status> {
        let token = self.access.admit(request.metadata(), None)?;
        let names = self.run.world.species.iter().map(|species| species.name.clone());
        Ok(Response::new(v1::DescribeResponse {
            run_id: self.run.id.clone(),
            epoch: self.run.epoch,
            allowed_species: token.and_then(|token| token.species.clone()).unwrap_or_else(|| names.collect()),
            protocol_version: PROTOCOL_VERSION,
            world: Some(self.run.world.clone()),
        }))
    }

    async fn play(
        &self,
        request: Request<Streaming<v1::PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let token = self.access.admit(request.metadata(), Some(Role::Agent))?;
        let (address, first, requests) = opening(request).await?;
        let Some(play_request::Message::Hello(hello)) = first.and_then(|request| request.message) else {
            return Err(Status::invalid_argument("the first message must be Hello"));
        };
        let (outbox, responses) = Outbox::new();
        self.seat(Join::ForAgents(Arrival { hello, token, address, outbox }), Heard::Play, requests).await?;
        Ok(self.counted(Traffic::ToAgents, responses))
    }
}

#[tonic::async_trait]
impl AvatarService for Services {
    type DriveStream = BoxStream<'static, Result<v1::DriveResponse, Status>>;

    async fn drive(
        &self,
        request: Request<Streaming<v1::DriveRequest>>,
    ) -> Result<Response<Self::DriveStream>, Status> {
        let token = self.access.admit(request.metadata(), Some(Role::Agent))?;
        let (address, first, requests) = opening(request).await?;
        let Some(drive_request::Message::Hello(hello)) = first.and_then(|request| request.message) else {
            return Err(Status::invalid_argument("the first message must be AvatarHello"));
        };
        let (outbox, responses) = DriveOutbox::new(&self.darkroom, hello.lockstep);
        self.seat(Join::ForAvatars(Newcomer { hello, token, address, outbox }), Heard::Drive, requests)
            .await?;
        Ok(self.counted(Traffic::ToAgents, responses))
    }
}

/// Where a stream comes from, its first message, and the rest.
async fn opening<R>(request: Request<Streaming<R>>) -> Result<(String, Option<R>, Streaming<R>), Status> {
    let address = request.remote_addr().map(|address| address.to_string()).unwrap_or_default();
    let mut requests = request.into_inner();
    let first = tokio::time::timeout(HELLO_PATIENCE, requests.message()).await;
    Ok((address, first.map_err(|_| Status::invalid_argument("no Hello came within 30 seconds"))??, requests))
}

#[tonic::async_trait]
impl ViewerService for Services {
    type WatchStream = BoxStream<'static, Result<v1::WatchResponse, Status>>;

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Result<Response<Self::WatchStream>, Status> {
        self.access.admit(request.metadata(), Some(Role::Viewer))?;
        let v1::WatchRequest { protocol_version, max_frames_per_second } = request.into_inner();
        check_version(protocol_version)?;
        let rate = if max_frames_per_second == 0 { 20 } else { max_frames_per_second.min(60) };
        let messages = self
            .fan_out
            .send(Subscribe(Duration::from_secs(1) / rate))
            .await
            .map_err(|_| run_is_over())??;
        Ok(self.counted(
            Traffic::ToViewers,
            messages.map(|message| Ok(v1::WatchResponse { message: Some(message) })),
        ))
    }
}

#[tonic::async_trait]
impl OperatorService for Services {
    async fn status(
        &self,
        request: Request<v1::StatusRequest>,
    ) -> Result<Response<v1::StatusResponse>, Status> {
        self.access.admit(request.metadata(), Some(Role::Viewer))?;
        check_version(request.get_ref().protocol_version)?;
        Ok(Response::new(self.keeper.send(GetStatus).await.ok().flatten().ok_or_else(run_is_over)?))
    }

    async fn set(&self, request: Request<v1::SetRequest>) -> Result<Response<v1::SetResponse>, Status> {
        self.access.admit(request.metadata(), Some(Role::Operator))?;
        let v1::SetRequest { protocol_version, changes } = request.into_inner();
        check_version(protocol_version)?;
        if !(1..=MOST_CHANGES).contains(&changes.len()) {
            return Err(Status::invalid_argument(format!("give from 1 to {MOST_CHANGES} changes")));
        }
        let (reply, verdict) = oneshot::channel();
        self.keeper.send(Event::Order(Order { changes, reply })).await.map_err(|_| run_is_over())?;
        let moment = verdict.await.map_err(|_| run_is_over())??;
        Ok(Response::new(v1::SetResponse { moment: Some(moment) }))
    }
}
