//! `ecotone bench cameras`: a world in real time, and a gRPC client whose avatars roam it and take pictures.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail};
use ecotone_contract::{Stream, Vector};
use ecotone_proto::{
    PROTOCOL_VERSION, WorldAddress,
    v1::{self, avatar_service_client::AvatarServiceClient, drive_request, drive_response, order::Kind},
};
use ecotone_world::World;
use ecotone_world_server::Options;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::{
    bench::peak_megabytes,
    bench_serving::{local_server, start_clients},
};
use crate::{
    arguments::BenchCameras,
    failure::BadInput,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup,
};

/// How far from an object an avatar starts, and how far from there it drives.
const STAND_OFF: f32 = 4.0;
const RANGE: f32 = 30.0;

/// One picture: its tick, when it came, and its bytes.
type Delivery = (u64, Instant, usize);

pub fn cameras(arguments: &BenchCameras, output: Output) -> Result<()> {
    let (started, threads) = (Instant::now(), setup::threads(arguments.machine.threads)?);
    let scenario = setup::scenario(&arguments.scenario, &arguments.changes)?;
    let world = setup::live(&scenario, arguments.machine.backend, &ecotone_agent_runtime::Minds::built_in())?;
    let (load_ms, objects) =
        (started.elapsed().as_secs_f64() * 1000.0, world.inspect().scenery().objects.len());
    let (mut roamers, ticks) =
        (Roamers::on(&world, arguments)?, world.info().ticks_in(arguments.seconds).max(1));
    let mut options = Options::default();
    (options.wait_for, options.pace) = (1, Some(arguments.pace));

    let steps = Arc::new(Mutex::new(Vec::new()));
    let (stepping, interrupt) = (steps.clone(), Interrupt::catch()?);
    let mut server =
        local_server()?.observe(move |_| _ = stepping.lock().map(|mut steps| steps.push(Instant::now())));
    let (address, done) = (WorldAddress::new(&server.local_addr().to_string()), interrupt.clone());
    let roaming = async move { roamers.roam(address, ticks).await.inspect(|_| done.raise()) };
    let join = start_clients(roaming, interrupt.clone());
    server.run(world, options, interrupt.wait())?;
    let (first, deliveries, skipped) = join()?;

    let steps = steps.lock().map_err(|_| anyhow!("the world failed"))?;
    let stepped_to = |tick: u64| steps[tick as usize - 1];
    let mut delays: Vec<Duration> =
        deliveries.iter().map(|&(tick, came, _)| came - stepped_to(tick)).collect();
    delays.sort();
    let (Some(&(_, ended, _)), Some(worst)) = (deliveries.last(), delays.last()) else {
        return Err(BadInput("no picture was due: give more --seconds than --period".into()).into());
    };
    let [median_ms, worst_ms] = [delays[delays.len() / 2], *worst].map(|delay| delay.as_secs_f64() * 1000.0);
    let real_seconds = (stepped_to(first + ticks) - stepped_to(first)).as_secs_f64();
    let (pace, rate) = (
        arguments.seconds / real_seconds,
        deliveries.len() as f64 / (ended - stepped_to(first)).as_secs_f64(),
    );
    let mean_bytes = deliveries.iter().map(|&(.., bytes)| bytes).sum::<usize>() / deliveries.len();
    let json = json!({
        "objects": objects,
        "load_ms": load_ms,
        "avatars": arguments.avatars,
        "threads": threads,
        "pictures": deliveries.len(),
        "skipped": skipped,
        "pictures_per_second": rate,
        "pace": pace,
        "median_delay_ms": median_ms,
        "worst_delay_ms": worst_ms,
        "mean_jpeg_bytes": mean_bytes,
        "peak_megabytes": peak_megabytes(),
    });
    let [objects, count] = [objects, deliveries.len()].map(|count| grouped(count as u64));
    let text = format!(
        "{objects} objects loaded in {load_ms:.0} ms (threads: {threads})\n{count} pictures from {} avatars, {rate:.0} a \
         second, and {skipped} skipped\nthe world ran at {pace:.2} times real time, and a picture came {median_ms:.0} ms \
         after its tick (worst: {worst_ms:.0} ms)",
        arguments.avatars
    );
    output.say(&json, &text)
}

/// Tractors that start beside objects all over the map, and drive to and fro while looking to their right.
struct Roamers {
    homes: Vec<Vector>,
    period: f32,
    random: Stream,
}

impl Roamers {
    fn on(world: &World, arguments: &BenchCameras) -> Result<Self, BadInput> {
        let (objects, mut random) =
            (&world.inspect().scenery().objects, Stream::keyed(world.info().seed, 0, 0, 0));
        if objects.is_empty() {
            return Err(BadInput(format!("{} has no map with objects to look at", arguments.scenario)));
        }
        let mut home = || objects[random.below(objects.len() as u32) as usize].position;
        let homes = (0..arguments.avatars).map(|_| home() - Vector::new(STAND_OFF, 0.0, 0.0)).collect();
        Ok(Self { homes, period: arguments.period as f32, random })
    }

    fn first_orders(&mut self, id: u32) -> [v1::Order; 4] {
        let place = Some(v1::create::Place::Position(self.homes[id as usize].into()));
        let rotation = Some(Vector::new(0.0, 90.0, 0.0).into());
        let (mode, period_seconds) = (v1::ShootMode::Periodic.into(), self.period);
        [
            Kind::Create(v1::Create { r#type: "Tractor".into(), place, ..Default::default() }),
            Kind::Adjust(v1::CameraChange { rotation, ..Default::default() }),
            Kind::Shoot(v1::Shoot { mode, period_seconds, ..Default::default() }),
            self.next_move(id),
        ]
        .map(|kind| order(id, kind))
    }

    fn next_move(&mut self, id: u32) -> Kind {
        let [x, z] = [(); 2].map(|()| (self.random.below(2001) as f32 / 1000.0 - 1.0) * RANGE);
        Kind::MoveTo((self.homes[id as usize] + Vector::new(x, 0.0, z)).into())
    }

    /// Returns the tick at which they all were ready, the pictures of so many `ticks` after it, and how many were
    /// skipped.
    async fn roam(&mut self, address: WorldAddress, ticks: u64) -> Result<(u64, Vec<Delivery>, u64)> {
        let (sender, requests) = mpsc::unbounded_channel();
        let say = |message| _ = sender.send(v1::DriveRequest { message: Some(message) });
        let give = |orders| say(drive_request::Message::Orders(v1::Orders { orders, ..Default::default() }));
        let hello = v1::AvatarHello {
            protocol_version: PROTOCOL_VERSION,
            name: "bench".into(),
            ..Default::default()
        };
        say(drive_request::Message::Hello(hello));
        (0..self.homes.len() as u32).for_each(|id| give(self.first_orders(id).into()));
        let mut client = AvatarServiceClient::new(address.connect().await?.0);
        let mut responses = client.drive(UnboundedReceiverStream::new(requests)).await?.into_inner();

        let (mut unconfirmed, mut first) = (3 * self.homes.len(), u64::MAX - ticks);
        let (mut deliveries, mut skipped) = (Vec::new(), 0);
        while let Some(v1::DriveResponse { message }) = responses.message().await? {
            match message {
                Some(drive_response::Message::Receipts(v1::Receipts { moment, receipts, .. })) => {
                    for receipt in receipts {
                        if receipt.status() == v1::ReceiptStatus::Refused {
                            bail!("an order was refused: {}", receipt.problem);
                        } else if receipt.order_id & IS_MOVE != 0 {
                            let id = receipt.order_id ^ IS_MOVE;
                            give(vec![order(id, self.next_move(id))]);
                        } else {
                            unconfirmed -= 1;
                        }
                    }
                    if unconfirmed == 0 {
                        first = first.min(moment.unwrap_or_default().tick.max(1));
                    }
                }
                Some(drive_response::Message::Picture(picture)) => {
                    let tick = picture.moment.unwrap_or_default().tick;
                    if tick > first + ticks {
                        return Ok((first, deliveries, skipped));
                    } else if tick > first {
                        deliveries.push((tick, Instant::now(), picture.jpeg.len()));
                        skipped += u64::from(picture.skipped);
                    }
                }
                _ => {}
            }
        }
        bail!("the run stopped early")
    }
}

/// In an order's id, beside the number of its avatar.
const IS_MOVE: u32 = 1 << 31;

fn order(number: u32, kind: Kind) -> v1::Order {
    let id = if matches!(kind, Kind::MoveTo(_)) { number | IS_MOVE } else { number };
    v1::Order { id, avatar: number.to_string(), kind: Some(kind) }
}
