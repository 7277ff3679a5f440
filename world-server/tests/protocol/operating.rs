//! Steering a boid, and changing its flock.

use ecotone_proto::v1::{self, operator_service_client::OperatorServiceClient};
use ecotone_world::Scenario;
use tonic::{Code, Status};

use crate::test_server::{TestServer, agents_in, ids, options, order, tick_of};

/// Fifty boids that keep clear of nothing.
fn gnats() -> Scenario {
    let text = "terrain = { width = 40, depth = 40 }
        sky.wraps = true
        species.gnat = { count = 50, boid = {}, flock.min_speed = 0.5 }";
    Scenario::parse(text, &[]).unwrap()
}

async fn set(server: &TestServer, protocol_version: u32, changes: &[&str]) -> Result<u64, Status> {
    let request =
        v1::SetRequest { protocol_version, changes: changes.iter().map(|&change| change.into()).collect() };
    let response = OperatorServiceClient::new(server.channel().await).set(request).await?;
    Ok(response.into_inner().moment.unwrap().tick)
}

fn velocity(batch: &v1::Percepts) -> [f32; 3] {
    let v1::Vector { x, y, z } = batch.percepts[0].body.as_ref().unwrap().velocity.unwrap();
    [x, y, z].map(|part| (part * 100.0).round() / 100.0)
}

#[tokio::test]
async fn a_client_steers_one_boid_within_limits_that_an_operator_can_change() {
    let server = TestServer::start(&gnats(), options(1, None));
    let mut client = server.join(&[ids(&[7])]).await;
    let mut batch = client.batch().await;
    batch = client.turn(&batch, &[order(7, 1, v1::ActionKind::Steer, 0)]).await;
    while tick_of(&batch) < 20 {
        assert_eq!(agents_in(&batch), [7]);
        batch = client.turn(&batch, &[]).await;
    }
    assert_eq!(velocity(&batch), [1.0, 0.0, 0.0]);

    // As from inside a mind, while the world waits for its answer.
    assert_eq!(set(&server, 1, &["species.gnat.flock.min_speed=4"]).await.unwrap(), 21);
    let refusal = set(&server, 1, &["species.gnat.flock.max_speed=3"]).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument, "it is checked against the change that waits");
    for is_changed in [false, true] {
        batch = client.turn(&batch, &[]).await;
        assert_eq!(velocity(&batch)[0] > 3.0, is_changed);
    }
}

#[tokio::test]
async fn a_bad_change_costs_only_its_sender() {
    let server = TestServer::start(&gnats(), options(1, None));
    let noise = "species.gnat.flock.noise=2";
    let padded = noise.to_owned() + &" ".repeat(256 << 10);
    let cases: [(u32, &[&str], Code); 6] = [
        (1, &[&padded], Code::InvalidArgument),
        (2, &[noise], Code::FailedPrecondition),
        (1, &[], Code::InvalidArgument),
        (1, &[noise; 257], Code::InvalidArgument),
        (1, &["seed=2"], Code::InvalidArgument),
        (1, &["="], Code::InvalidArgument),
    ];
    for (version, changes, code) in cases {
        assert_eq!(set(&server, version, changes).await.unwrap_err().code(), code);
    }
    assert_eq!(set(&server, 1, &[noise]).await.unwrap(), 0);
}
