//! `ecotone bench viewers`: a served world, and gRPC clients that subscribe to all of it.

use std::{
    net::Ipv4Addr,
    sync::{Arc, OnceLock},
    thread,
    time::Instant,
};

use anyhow::{Result, anyhow, bail};
use ecotone_agent_runtime::Minds;
use ecotone_proto::{
    PROTOCOL_VERSION, WorldAddress,
    v1::{
        self, operator_service_client::OperatorServiceClient, viewer_service_client::ViewerServiceClient,
        watch_response,
    },
};
use ecotone_world_server::{Access, Options, Server};
use prost::Message;
use serde_json::json;
use tokio::task::JoinSet;

use super::bench::peak_megabytes;
use crate::{arguments::BenchViewers, interrupt::Interrupt, output::Output, setup};

/// When the timed ticks began and ended.
type Marks = Arc<[OnceLock<Instant>; 2]>;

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
    let [first, ticks] =
        [arguments.warm_up, arguments.seconds].map(|seconds| world.info().ticks_in(seconds).max(1));
    let mut options = Options::default();
    (options.paused, options.pace, options.ticks) = (true, arguments.pace.0, Some(first + ticks));

    let marks = Marks::default();
    let (marking, watched) = (marks.clone(), marks.clone());
    let mut server =
        Server::bind((Ipv4Addr::LOCALHOST, 0).into(), Access::default())?.observe(move |world| {
            let mark = [first, first + ticks].iter().position(|&tick| tick == world.tick());
            mark.inspect(|&mark| _ = marking[mark].set(Instant::now()));
        });
    let (address, interrupt) = (WorldAddress::new(&server.local_addr().to_string()), Interrupt::catch()?);
    let (subscribers, done) = (arguments.subscribers, interrupt.clone());
    let frozen = arguments.frozen.min(subscribers);
    let clients = thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let watching = |runtime: tokio::runtime::Runtime| {
            runtime.block_on(watch(address, subscribers, frozen, first, watched))
        };
        runtime.map_err(Into::into).and_then(watching).inspect_err(|_| done.raise())
    });
    let world = server.run(world, options, interrupt.wait())?.world;
    let Traffic { frames, bytes, moves } =
        clients.join().unwrap_or_else(|_| Err(anyhow!("the clients failed")))?;
    let [Some(&started), Some(&ended)] = marks.each_ref().map(OnceLock::get) else {
        bail!("the run stopped at tick {}, short of its last", world.tick());
    };

    let (seconds, state_hash) = ((ended - started).as_secs_f64(), world.state_hash()?.to_string());
    let rate = ticks as f64 / seconds;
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
    first_tick: u64,
    marks: Marks,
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
        let marks = marks.clone();
        readers.spawn(async move {
            let mut traffic = Traffic::default();
            // A world that has ended does not wait long for its last frames to be read.
            let has_ended = || marks[1].get().is_some();
            while let Some(response) =
                stream.message().await.or_else(|error| has_ended().then_some(None).ok_or(error))?
            {
                if let Some(watch_response::Message::Frame(frame)) = &response.message
                    && frame.moment.as_ref().is_some_and(|moment| moment.tick > first_tick)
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
