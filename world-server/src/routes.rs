//! The gRPC server round the services, and the port for monitors.

use std::{net::TcpListener, sync::Arc, time::Duration};

use actix::Addr;
use ecotone_proto::{
    DESCRIPTORS, FLOW_WINDOW_BYTES, FRAME_BYTES,
    v1::{
        agent_service_server::AgentServiceServer, avatar_service_server::AvatarServiceServer,
        operator_service_server::OperatorServiceServer, viewer_service_server::ViewerServiceServer,
    },
};
use tonic::{service::Routes, transport::server::TcpIncoming};

use crate::{
    Access, ServerError,
    error::broken,
    keeper::{Event, Keeper},
    metrics::{self, Metrics},
    services::Services,
};

/// A peer that answers no ping is gone, though its machine never closed the connection.
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// The port stays taken when this is dropped, so that clients wait there for the next run.
pub(crate) fn incoming(listener: &TcpListener) -> Result<TcpIncoming, ServerError> {
    let listener = listener.try_clone().map_err(broken)?;
    Ok(TcpIncoming::from(tokio::net::TcpListener::from_std(listener).map_err(broken)?)
        .with_nodelay(Some(true)))
}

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

async fn with_health(routes: Routes) -> Routes {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<AgentServiceServer<Services>>().await;
    reporter.set_serving::<AvatarServiceServer<Services>>().await;
    reporter.set_serving::<OperatorServiceServer<Services>>().await;
    reporter.set_serving::<ViewerServiceServer<Services>>().await;
    routes.add_service(health)
}

pub(crate) async fn routes(extras: Routes, services: Services) -> Result<Routes, ServerError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(with_health(extras)
        .await
        .add_service(reflection().build_v1().map_err(broken)?)
        .add_service(reflection().build_v1alpha().map_err(broken)?)
        .add_service(AgentServiceServer::new(services.clone()))
        .add_service(AvatarServiceServer::new(services.clone()))
        .add_service(OperatorServiceServer::new(services.clone()))
        .add_service(ViewerServiceServer::new(services)))
}

pub(crate) async fn monitor_routes(metrics: Arc<Metrics>, keeper: Addr<Keeper>) -> Routes {
    let page = async move || {
        _ = keeper.send(Event::Scrape).await;
        ([("content-type", metrics::CONTENT_TYPE)], metrics.text())
    };
    let nothing = async || (axum::http::StatusCode::NOT_FOUND, "The metrics are at /metrics.\n");
    with_health(Routes::default())
        .await
        .into_axum_router()
        .route("/metrics", axum::routing::get(page))
        .fallback(nothing)
        .into()
}
