//! The HTTP/2 settings and the routes of the main port, and the routes of the monitoring port.

use std::{sync::Arc, time::Duration};

use actix::Addr;
use ecotone_proto::{
    DESCRIPTORS,
    internal::{FLOW_WINDOW_BYTES, FRAME_BYTES},
    v1::{
        agent_service_server::AgentServiceServer, avatar_service_server::AvatarServiceServer,
        operator_service_server::OperatorServiceServer, viewer_service_server::ViewerServiceServer,
    },
};
use tonic::{codec::CompressionEncoding::Gzip, service::Routes};

use crate::{
    Access, ServerError,
    error::broken,
    health::HealthStatus,
    metrics::{self, Metrics},
    services::GrpcServices,
    world_actor::{WorldActor, WorldEvent},
};

/// Pings find a peer whose machine has gone without closing the connection.
const PING_INTERVAL: Duration = Duration::from_secs(20);

pub(crate) fn transport(access: &Access) -> Result<tonic::transport::Server, ServerError> {
    let server = tonic::transport::Server::builder()
        .initial_stream_window_size(FLOW_WINDOW_BYTES)
        .initial_connection_window_size(FLOW_WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_INTERVAL));
    match access.tls.clone() {
        Some(tls) => server.tls_config(tls).map_err(broken),
        None => Ok(server),
    }
}

/// Requests may come in gzip. Replies never do, since most clients offer to take it, and it would slow every tick.
pub(crate) fn routes(
    extras: Routes,
    services: GrpcServices,
    health: &HealthStatus,
) -> Result<Routes, ServerError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(extras
        .add_service(health.service())
        .add_service(reflection().build_v1().map_err(broken)?.accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha().map_err(broken)?.accept_compressed(Gzip))
        .add_service(AgentServiceServer::new(services.clone()).accept_compressed(Gzip))
        .add_service(AvatarServiceServer::new(services.clone()).accept_compressed(Gzip))
        .add_service(OperatorServiceServer::new(services.clone()).accept_compressed(Gzip))
        .add_service(ViewerServiceServer::new(services).accept_compressed(Gzip)))
}

pub(crate) fn monitor_routes(
    metrics: Arc<Metrics>,
    world_actor: Addr<WorldActor>,
    health: &HealthStatus,
) -> Routes {
    let page = async move || {
        _ = world_actor.send(WorldEvent::Scrape).await;
        ([("content-type", metrics::CONTENT_TYPE)], metrics.text())
    };
    let nothing = async || (axum::http::StatusCode::NOT_FOUND, "The metrics are at /metrics.\n");
    Routes::new(health.service())
        .into_axum_router()
        .route("/metrics", axum::routing::get(page))
        .fallback(nothing)
        .into()
}
