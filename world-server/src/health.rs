//! The gRPC health service.

use ecotone_proto::v1::{
    agent_service_server, avatar_service_server, explain_service_server, operator_service_server,
    viewer_service_server,
};
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::{
    ServingStatus,
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};

/// The empty name stands for the server as a whole.
const NAMES: [&str; 6] = [
    "",
    agent_service_server::SERVICE_NAME,
    avatar_service_server::SERVICE_NAME,
    explain_service_server::SERVICE_NAME,
    operator_service_server::SERVICE_NAME,
    viewer_service_server::SERVICE_NAME,
];

#[derive(Clone)]
pub(crate) struct HealthStatus(HealthReporter);

impl HealthStatus {
    /// A recording takes no clients, and a world that is not recorded explains nothing.
    pub async fn new(takes_clients: bool, explains: bool) -> Self {
        let reporter = HealthReporter::new();
        for name in NAMES {
            let is_serving = match name {
                agent_service_server::SERVICE_NAME | avatar_service_server::SERVICE_NAME => takes_clients,
                explain_service_server::SERVICE_NAME => explains,
                _ => true,
            };
            let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
            reporter.set_service_status(name, status).await;
        }
        Self(reporter)
    }

    pub fn service(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.0.clone())).accept_compressed(Gzip)
    }

    /// Reports every service as not serving, because the run is ending.
    pub async fn stop_serving(&self) {
        for name in NAMES {
            self.0.set_service_status(name, ServingStatus::NotServing).await;
        }
    }

    /// Ends the health watchers' streams, which would otherwise hold up the server's shutdown.
    pub async fn close(mut self) {
        self.stop_serving().await;
        for name in NAMES {
            self.0.clear_service_status(name).await;
        }
    }
}
