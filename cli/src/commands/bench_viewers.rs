//! `ecotone bench viewers`: a served world, and gRPC clients that subscribe to all of it.

use anyhow::Result;
use ecotone_agent_runtime::Minds;
use ecotone_proto::{
    PROTOCOL_VERSION, WorldAddress,
    v1::{
        self, operator_service_client::OperatorServiceClient, viewer_service_client::ViewerServiceClient,
        watch_response,
    },
};
use ecotone_world_server::Options;
use prost::Message;
use serde_json::json;
use tokio::task::JoinSet;

use super::{
    bench::peak_megabytes,
    bench_serving::{Stopwatch, start_clients},
};
use crate::{arguments::BenchViewers, interrupt::Interrupt, output::Output, setup};

/// The deltas of the timed ticks.
#[derive(Default)]
struct Traffic {
    frames: u64,
    bytes: u64,
    moves: u64,
}

pub fn viewers(arguments: &BenchViewers, output: Output) -> Result<()> {
    let threads = setup::threads(arguments.machine.threads)?;
    let scenario = setup::scenario(&arguments.scenario, &arguments.changes)?.grown_to(arguments.count)?;
    let world = setup::live(&scenario, arguments.machine.backend, &Minds::built_in())?;
    let (stopwatch, mut options) =
        (Stopwatch::new(&world, arguments.warm_up, arguments.seconds), Options::default());
    (options.paused, options.pace, options.ticks) = (true, arguments.pace.0, Some(stopwatch.last));

    let mut server = stopwatch.server()?;
    let (address, interrupt) = (WorldAddress::new(&server.local_addr().to_string()), Interrupt::catch()?);
    let (subscribers, frozen) = (arguments.subscribers, arguments.frozen.min(arguments.subscribers));
    let join = start_clients(watch(address, subscribers, frozen, stopwatch.clone()), interrupt.clone());
    let world = server.run(world, options, interrupt.wait())?.world;
    let Traffic { frames, bytes, moves } = join()?;

    let ((seconds, _), state_hash) = (stopwatch.read(&world)?, world.state_hash()?.to_string());
    let rate = stopwatch.ticks() as f64 / seconds;
    let frame_rate = frames as f64 / f64::from((subscribers - frozen).max(1)) / seconds;
    let bytes_per_move = bytes as f64 / moves.max(1) as f64;
    let json = json!({
        "count": arguments.count,
        "threads": threads,
        "subscribers": subscribers,
        "ticks_per_second": rate,
        "frames_per_second": frame_rate,
        "bytes_per_moving_agent": bytes_per_move,
        "peak_megabytes": peak_megabytes(),
        "state_hash": state_hash,
    });
    let text = format!(
        "{rate:.1} ticks a second, with {subscribers} subscribers of which {frozen} read nothing (threads: {threads})\n\
         {frame_rate:.1} frames a second each, and {bytes_per_move:.2} bytes a frame for each agent that moved\n\
         state hash {state_hash}"
    );
    output.say(&json, &text)
}

/// Subscribes, each on a connection of its own, and then lets the world go.
async fn watch(
    address: WorldAddress,
    subscribers: u16,
    frozen: u16,
    stopwatch: Stopwatch,
) -> Result<Traffic> {
    let (mut readers, mut unread) = (JoinSet::new(), Vec::new());
    for number in 0..subscribers {
        let focus = Some(v1::Focus { attributes: vec![v1::Attribute::Coat.into()], ..Default::default() });
        let request =
            v1::WatchRequest { protocol_version: PROTOCOL_VERSION, max_frames_per_second: 20, focus };
        let mut stream =
            ViewerServiceClient::new(address.connect().await?.0).watch(request).await?.into_inner();
        if number < frozen {
            unread.push(stream);
            continue;
        }
        let stopwatch = stopwatch.clone();
        readers.spawn(async move {
            let mut traffic = Traffic::default();
            // A world that has ended does not wait long for its last frames to be read.
            while let Some(response) = stream
                .message()
                .await
                .or_else(|error| stopwatch.has_stopped().then_some(None).ok_or(error))?
            {
                if let Some(watch_response::Message::Frame(frame)) = &response.message
                    && frame.moment.as_ref().is_some_and(|moment| moment.tick > stopwatch.first)
                {
                    traffic.frames += u64::from(!frame.more);
                    traffic.bytes += response.encoded_len() as u64;
                    traffic.moves += frame.moves.as_ref().map_or(0, |moves| moves.id_gaps.len() as u64);
                }
            }
            anyhow::Ok(traffic)
        });
    }
    let start =
        v1::SteerRequest { protocol_version: PROTOCOL_VERSION, paused: Some(false), ..Default::default() };
    OperatorServiceClient::new(address.connect().await?.0).steer(start).await?;
    readers.join_all().await.into_iter().try_fold(Traffic::default(), |all, one| {
        one.map(|one| Traffic {
            frames: all.frames + one.frames,
            bytes: all.bytes + one.bytes,
            moves: all.moves + one.moves,
        })
    })
}
