//! What a generic gRPC tool can find out.

use ecotone_proto::v1::{self, agent_service_client::AgentServiceClient};
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::test_server::{TestServer, options, strip};

#[tokio::test]
async fn reflection_lists_the_services_and_each_is_healthy() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let request = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let replies = ServerReflectionClient::new(server.channel().await)
        .server_reflection_info(tokio_stream::once(request))
        .await;
    let reply = replies.unwrap().into_inner().message().await.unwrap().unwrap().message_response;
    let Some(MessageResponse::ListServicesResponse(listed)) = reply else { panic!("{reply:?}") };

    for service in ["Agent", "Avatar", "Operator", "Viewer"].map(|name| format!("ecotone.v1.{name}Service")) {
        assert!(listed.service.iter().any(|listed| listed.name == service));
        let health = HealthClient::new(server.channel().await).check(HealthCheckRequest { service }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn health_says_what_cannot_be_served_and_when_the_run_ends() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let mut health = HealthClient::new(server.channel().await);
    let unrecorded = health.check(HealthCheckRequest { service: "ecotone.v1.ExplainService".into() }).await;
    assert_eq!(unrecorded.unwrap().into_inner().status(), ServingStatus::NotServing);

    let mut changes = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let (_, change) = tokio::join!(server.stop(), changes.message());
    assert_eq!(change.unwrap().unwrap().status(), ServingStatus::NotServing);
}

#[tokio::test]
async fn requests_may_come_in_gzip() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let mut client =
        AgentServiceClient::new(server.channel().await).send_compressed(Gzip).accept_compressed(Gzip);
    assert_eq!(client.describe(v1::DescribeRequest {}).await.unwrap().into_inner().protocol_version, 1);
    let mut health = HealthClient::new(server.channel().await).send_compressed(Gzip);
    let reply = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(reply.into_inner().status(), ServingStatus::Serving);
}
