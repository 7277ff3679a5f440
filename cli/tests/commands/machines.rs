//! Agent processes that come and go, and what an operator sees of them.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
};

use ecotone_proto::v1::{
    self,
    agent_service_server::{AgentService, AgentServiceServer},
};
use serde_json::Value;
use tonic::{Request, Response, Status, Streaming};

use crate::process::{Running, ecotone, result, result_in, status_when};

fn has_worked(status: &Value, name: &str) -> bool {
    let clients = status["clients"].as_array().unwrap();
    clients.iter().any(|client| client["name"] == name && client["decisions"].as_u64().unwrap() > 3000)
}

#[cfg(unix)]
#[test]
fn bdi_minds_keep_their_history_as_processes_join_and_leave() {
    let run = "meadow --set species.rabbit.mind=bdi-rabbit --set species.rabbit.count=400";
    let mut server = Running::start(&format!("serve {run} --listen 127.0.0.1:0 --deadline none --pace 10"));
    let address = server.address();
    status_when(&address, |status| status["tick"].as_u64() > Some(50));
    let hosts = [("first", 1), ("second", 2)].map(|(name, threads)| {
        let host = Running::start(&format!("agents --server {address} --name {name} --threads {threads}"));
        assert_eq!(status_when(&address, |status| has_worked(status, name))["server_agents"], 0);
        host
    });
    for host in hosts {
        host.interrupt();
        assert!(host.finish()["state_hash"].is_null());
    }
    let left_at = result(&format!("status --server {address}"))["tick"].as_u64().unwrap();
    status_when(&address, |status| status["tick"].as_u64() > Some(left_at + 50));
    server.interrupt();
    let served = server.finish();
    assert_eq!(served["state_hash"], result(&format!("run {run} --ticks {}", served["ticks"]))["state_hash"]);
}

fn get(address: &str, path: &str, header: &str) -> String {
    let mut socket = TcpStream::connect(address).unwrap();
    let mut response = String::new();
    write!(socket, "GET {path} HTTP/1.0\r\nHost: {address}\r\n{header}\r\n").unwrap();
    socket.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn metrics_count_ticks_decisions_and_bytes() {
    let mut server =
        Running::start("serve --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --deadline none --pace 5");
    let first = server.line();
    let [address, metrics] = ["listening", "metrics"].map(|key| first[key].as_str().unwrap());
    let _host = Running::start(&format!("agents --server {address} --name host --species rabbit"));
    status_when(address, |status| has_worked(status, "host"));
    let page = get(metrics, "/metrics", "");
    let value = |series: &str| {
        let value = page
            .lines()
            .find_map(|line| line.strip_prefix("ecotone_")?.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series} in {page}")).parse::<f64>().unwrap()
    };
    let remote = value("decisions_total{minds=\"remote\"}");
    assert!(remote > 3000.0 && value("decisions_total{minds=\"server\"}") > 0.0);
    assert!(value("bytes_total{direction=\"sent\",service=\"agent\"}") > 120.0 * remote);
    assert!(value("bytes_total{direction=\"received\",service=\"agent\"}") > 48.0 * remote);
    for phase in ["share_out", "perceive", "wait", "act", "publish"] {
        assert!(value(&format!("tick_phase_seconds_count{{phase=\"{phase}\"}}")) >= value("ticks_total"));
    }
    assert_eq!(
        [value("clients"), value("missed_deadlines_total"), value("queue_depth{queue=\"moving_agents\"}")],
        [1.0, 0.0, 0.0]
    );
}

/// A server of a later release.
struct Future;

#[tonic::async_trait]
impl AgentService for Future {
    type PlayStream = tonic::codegen::BoxStream<v1::PlayResponse>;

    async fn describe(
        &self,
        _: Request<v1::DescribeRequest>,
    ) -> Result<Response<v1::DescribeResponse>, Status> {
        Ok(Response::new(v1::DescribeResponse { protocol_version: 2, ..Default::default() }))
    }

    async fn play(
        &self,
        _: Request<Streaming<v1::PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        Err(Status::internal("the client should have stopped at the version"))
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn four_ways_to_be_turned_away_have_four_messages() {
    let folder = tempfile::tempdir().unwrap();
    let [secret, _] = ["class --species fox", "screen --role viewer"]
        .map(|who| result_in(folder.path(), &format!("token {who}"))["secret"].as_str().unwrap().to_owned());
    let line =
        "serve --listen 127.0.0.1:0 --wait-for 1 --tokens tokens.toml --set species.fox.count=0 --json";
    let mut server = Running::spawn(ecotone(line).current_dir(&folder));
    let world = server.address();
    let nobody = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let incoming = tonic::transport::server::TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let future = incoming.local_addr().unwrap().to_string();
    tokio::spawn(
        tonic::transport::Server::builder().serve_with_incoming(AgentServiceServer::new(Future), incoming),
    );

    let refusals = [
        (&nobody, &*secret, 1, "no world server answers at"),
        (&world, "guess", 2, "the world server refused the token"),
        (&future, &secret, 2, "speaks protocol version 2, and this client 1"),
        (&world, &secret, 1, "no free agent: no `fox` is alive"),
    ];
    for (address, secret, status, expected) in refusals {
        let output = ecotone("agents --reconnect 0")
            .env("ECOTONE_SERVER", address)
            .env("ECOTONE_TOKEN", secret)
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && message.contains(expected), "{message}");
    }
}

#[test]
fn the_remote_benchmark_runs_the_history_of_the_local_one_with_many_clients() {
    let clients = if std::env::var_os("ECOTONE_FULL").is_some() { 500 } else { 20 };
    let size = "--count 3000 --warm-up 1 --seconds 3";
    let remote = result(&format!("bench remote {size} --clients {clients}"));
    let local = result(&format!("bench ecosystem {size}"));
    assert_eq!((&remote["state_hash"], &remote["decisions"]), (&local["state_hash"], &local["decisions"]));
}
