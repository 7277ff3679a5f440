//! What a generic gRPC tool can find out.

use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::bench::{Bench, options, strip};

#[tokio::test]
async fn reflection_lists_the_services_and_each_is_healthy() {
    let bench = Bench::start(&strip(&[]), options(1, None));
    let request = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let replies = ServerReflectionClient::new(bench.channel().await)
        .server_reflection_info(tokio_stream::once(request))
        .await;
    let reply = replies.unwrap().into_inner().message().await.unwrap().unwrap().message_response;
    let Some(MessageResponse::ListServicesResponse(listed)) = reply else { panic!("{reply:?}") };

    for service in ["Agent", "Avatar", "Operator", "Viewer"].map(|name| format!("ecotone.v1.{name}Service")) {
        assert!(listed.service.iter().any(|listed| listed.name == service));
        let health = HealthClient::new(bench.channel().await).check(HealthCheckRequest { service }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
}
