//! `AgentService` and `AvatarService`.

use std::time::Duration;

use ecotone_proto::{
    PROTOCOL_VERSION,
    v1::{
        self, agent_service_server::AgentService, avatar_service_server::AvatarService, drive_request,
        play_request,
    },
};
use futures_util::stream::BoxStream;
use tokio::sync::oneshot;
use tonic::{Request, Response, Status, Streaming};

use super::Services;
use crate::{
    ClientId, Role,
    avatars::{DriveOutbox, Newcomer},
    client::Outbox,
    connection::Connection,
    keeper::{Heard, Join, run_is_over},
    metrics::Traffic,
    session::Arrival,
};

const HELLO_PATIENCE: Duration = Duration::from_secs(30);

impl Services {
    /// Has the keeper take a client in, and starts to read the rest of its stream.
    async fn seat<R: prost::Message + 'static>(
        &self,
        join: Join,
        heard: fn(ClientId, R) -> Heard,
        requests: Streaming<R>,
    ) -> Result<(), Status> {
        let (keeper, metrics, (verdict, joined)) =
            (self.keeper()?.clone(), self.metrics.clone(), oneshot::channel());
        // This call is cancelled if the client hangs up, and a client that has joined must not be forgotten.
        self.arbiter.spawn(async move {
            let client = keeper.send(join).await.unwrap_or_else(|_| Err(run_is_over()));
            _ = verdict
                .send(client.map(|client| Connection::start(client, heard, keeper, metrics, requests)));
        });
        joined.await.unwrap_or_else(|_| Err(run_is_over())).map_err(|status| self.between_runs(status))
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
            origin: self.run.origin.clone(),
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
        let (outbox, responses) = DriveOutbox::new(&self.actors.darkroom, hello.lockstep);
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
