//! A served world, and gRPC clients that subscribe to all of it.

use ecotone_lab::internal::Interrupt;
use ecotone_proto::{
    PROTOCOL_VERSION, WorldAddress,
    v1::{
        self, operator_service_client::OperatorServiceClient, viewer_service_client::ViewerServiceClient,
        watch_response,
    },
};
use ecotone_world_server::{LiveWorld, Options};
use prost::Message;
use tokio::task::JoinSet;
use tonic::Streaming;

use crate::{
    error::BenchError,
    serving::{ClientThread, Stopwatch},
    workload::RunLength,
};

/// How [`viewers`] loads the server.
#[derive(Clone, Copy, Debug)]
pub struct ViewerSettings {
    /// How long the world runs.
    pub length: RunLength,
    /// Simulated seconds to each real one. With none, the world runs as fast as it can.
    pub pace: Option<f64>,
    /// How many clients subscribe.
    pub subscribers: u16,
    /// How many of those never read.
    pub frozen: u16,
}

/// What [`viewers`] measured. Rates are over real time.
#[derive(Clone, Debug)]
pub struct ViewerResult {
    /// How many subscribers never read.
    pub frozen: u16,
    /// Of the world.
    pub ticks_per_second: f64,
    /// For each subscriber that read.
    pub frames_per_second: f64,
    /// The bytes of the frames, over the moves in them.
    pub bytes_per_moving_agent: f64,
    /// Of the last state, in hexadecimal.
    pub state_hash: String,
}

/// What subscribers read in the timed ticks.
#[derive(Default)]
struct Traffic {
    frames: u64,
    bytes: u64,
    moves: u64,
}

/// Times a world while subscribers watch it.
pub fn viewers(
    world: LiveWorld,
    settings: ViewerSettings,
    interrupt: Interrupt,
) -> Result<ViewerResult, BenchError> {
    let stopwatch = Stopwatch::new(&world, settings.length);
    let mut options = Options::default();
    options.paused = true;
    options.pace = settings.pace;
    options.ticks = Some(stopwatch.last_tick);

    let mut server = stopwatch.server()?;
    let address = WorldAddress::new(&server.local_addr().to_string());
    let subscribers = settings.subscribers;
    let frozen = settings.frozen.min(subscribers);
    let clients =
        ClientThread::spawn(watch(address, subscribers, frozen, stopwatch.clone()), interrupt.clone());
    let world = server.run(world, options, interrupt.wait())?.world;
    let Traffic { frames, bytes, moves } = clients.join()?;

    let (real_seconds, _) = stopwatch.read(&world)?;
    Ok(ViewerResult {
        frozen,
        ticks_per_second: stopwatch.ticks() as f64 / real_seconds,
        frames_per_second: frames as f64 / f64::from((subscribers - frozen).max(1)) / real_seconds,
        bytes_per_moving_agent: bytes as f64 / moves.max(1) as f64,
        state_hash: world.state_hash()?.to_string(),
    })
}

/// Subscribes, each on a connection of its own, and then starts the paused world.
async fn watch(
    address: WorldAddress,
    subscribers: u16,
    frozen: u16,
    stopwatch: Stopwatch,
) -> Result<Traffic, BenchError> {
    let mut readers = JoinSet::new();
    let mut unread = Vec::new();
    for number in 0..subscribers {
        let focus = Some(v1::Focus { attributes: vec![v1::Attribute::Coat.into()], ..Default::default() });
        let request =
            v1::WatchRequest { protocol_version: PROTOCOL_VERSION, max_frames_per_second: 20, focus };
        let stream = ViewerServiceClient::new(address.connect().await?.0).watch(request).await?.into_inner();
        if number < frozen {
            unread.push(stream);
        } else {
            readers.spawn(read_frames(stream, stopwatch.clone()));
        }
    }
    let start =
        v1::SteerRequest { protocol_version: PROTOCOL_VERSION, paused: Some(false), ..Default::default() };
    OperatorServiceClient::new(address.connect().await?.0).steer(start).await?;

    let mut total = Traffic::default();
    for traffic in readers.join_all().await {
        let traffic = traffic?;
        total.frames += traffic.frames;
        total.bytes += traffic.bytes;
        total.moves += traffic.moves;
    }
    Ok(total)
}

async fn read_frames(
    mut stream: Streaming<v1::WatchResponse>,
    stopwatch: Stopwatch,
) -> Result<Traffic, BenchError> {
    let mut traffic = Traffic::default();
    loop {
        let response = match stream.message().await {
            Ok(Some(response)) => response,
            Ok(None) => return Ok(traffic),
            // A world that has ended does not wait long for its last frames to be read.
            Err(_) if stopwatch.has_stopped() => return Ok(traffic),
            Err(error) => return Err(error.into()),
        };
        if let Some(watch_response::Message::Frame(frame)) = &response.message
            && frame.moment.as_ref().is_some_and(|moment| moment.tick > stopwatch.first_tick)
        {
            traffic.frames += u64::from(!frame.more);
            traffic.bytes += response.encoded_len() as u64;
            traffic.moves += frame.moves.as_ref().map_or(0, |moves| moves.id_gaps.len() as u64);
        }
    }
}
