//! In a world that wraps, no position is reported on the far edge, however it is rounded.

use std::fs;

use ecotone_proto::{
    WorldAddress,
    v1::{self, viewer_service_client::ViewerServiceClient, watch_response::Message},
};

use crate::process::{Running, outputs_in, result_in};

/// Two starlings that barely move, one on the east edge and one just short of it, and a hawk that catches both.
const SCENARIO: &str = "terrain = { width = 10, depth = 10 }
    sky = { dimensions = 2, wraps = true }
    [species.starling]
    count = 2
    founders.at = [[10, 5], [9.998, 5]]
    boid = {}
    flock = { min_speed = 0, max_speed = 0.001 }
    [species.hawk]
    count = 1
    founders.at = [[9.5, 5]]
    boid = {}
    flock = { predator = true, catch_distance = 2 }";

#[test]
fn explain_and_the_tables_keep_positions_on_the_map() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("torus.toml"), SCENARIO).unwrap();
    result_in(folder.path(), "run torus.toml --ticks 2 --out run");
    for (agent, place) in [(1, "at (0.0, 5.0), aged"), (2, "at (9.9, 5.0), aged")] {
        let text = outputs_in(folder.path(), &format!("explain run --agent {agent} --tick 0")).1;
        assert!(text.contains(place) && !text.contains("(10.0"), "{text}");
    }
    let deaths = fs::read_to_string(folder.path().join("run/deaths.csv")).unwrap();
    let east: Vec<f32> =
        deaths.lines().skip(1).map(|row| row.rsplit(',').nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(east, [0.0, 9.99], "{deaths}");
    result_in(folder.path(), "replay run");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_viewers_frame_keeps_positions_on_the_map() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("torus.toml"), SCENARIO).unwrap();
    let mut server =
        Running::start_in(folder.path(), "serve torus.toml --listen 127.0.0.1:0 --wait-for 1 --no-record");
    let channel = WorldAddress::new(&server.address()).connect().await.unwrap().0;
    let request = v1::WatchRequest { protocol_version: 1, ..Default::default() };
    let mut stream = ViewerServiceClient::new(channel).watch(request).await.unwrap().into_inner();
    loop {
        if let Message::Frame(frame) = stream.message().await.unwrap().unwrap().message.unwrap() {
            assert_eq!(frame.arrivals.unwrap().x, [0, 639, 608]);
            break;
        }
    }
}
