//! A world in real time, and a gRPC client whose avatars roam it and take pictures.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ecotone_contract::{Stream, Vector};
use ecotone_lab::internal::{Interrupt, local_server};
use ecotone_proto::{
    PROTOCOL_VERSION, WorldAddress,
    v1::{self, avatar_service_client::AvatarServiceClient, drive_request, drive_response, order::Kind},
};
use ecotone_world_server::{LiveWorld, Options};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::{error::BenchError, serving::ClientThread};

/// How far from an object an avatar starts.
const START_DISTANCE: f32 = 4.0;
/// How far from its start an avatar drives, along each axis.
const DRIVING_RANGE: f32 = 30.0;
/// Creating an avatar, turning its camera, and starting to shoot.
const SETUP_ORDERS: usize = 3;
/// Set in the id of an order to move. The other bits are the number of the avatar.
const IS_MOVE: u32 = 1 << 31;

/// How a [`CameraBenchmark`] loads the server.
#[derive(Clone, Copy, Debug)]
pub struct CameraSettings {
    /// How many tractors.
    pub avatars: u16,
    /// Simulated seconds between the pictures of each.
    pub period: f64,
    /// Simulated seconds to time.
    pub seconds: f64,
    /// Simulated seconds to each real one.
    pub pace: f64,
}

/// What a [`CameraBenchmark`] measured.
#[derive(Clone, Debug)]
pub struct CameraResult {
    /// On the map.
    pub objects: usize,
    /// How many came.
    pub pictures: usize,
    /// How many were due and left out.
    pub skipped: u64,
    /// Over real time.
    pub pictures_per_second: f64,
    /// The simulated seconds to each real one that the world kept up.
    pub pace: f64,
    /// From a picture's tick to its arrival.
    pub median_delay_ms: f64,
    /// Likewise.
    pub worst_delay_ms: f64,
    /// Of one picture.
    pub mean_jpeg_bytes: usize,
}

/// A world, and the avatars that are to take pictures of it.
pub struct CameraBenchmark {
    world: LiveWorld,
    tractors: Tractors,
    settings: CameraSettings,
}

impl CameraBenchmark {
    /// `None` if the world has no objects to look at.
    pub fn new(world: LiveWorld, settings: CameraSettings) -> Option<Self> {
        let objects = &world.inspect().scenery().objects;
        if objects.is_empty() {
            return None;
        }
        let mut random = Stream::keyed(world.info().seed, 0, 0, 0);
        let mut homes = Vec::new();
        for _ in 0..settings.avatars {
            let object = &objects[random.below(objects.len() as u32) as usize];
            homes.push(object.position - Vector::new(START_DISTANCE, 0.0, 0.0));
        }
        let tractors = Tractors { homes, period: settings.period as f32, random };
        Some(Self { world, tractors, settings })
    }

    /// Serves the world until the timed pictures have come.
    pub fn run(self, interrupt: Interrupt) -> Result<CameraResult, BenchError> {
        let Self { world, mut tractors, settings } = self;
        let objects = world.inspect().scenery().objects.len();
        let ticks = world.info().ticks_in(settings.seconds).max(1);
        let mut options = Options::default();
        options.wait_for = 1;
        options.pace = Some(settings.pace);

        let step_times = Arc::new(Mutex::new(Vec::new()));
        let shared_step_times = step_times.clone();
        let mut server = local_server()?.observe(move |_| {
            if let Ok(mut step_times) = shared_step_times.lock() {
                step_times.push(Instant::now());
            }
        });
        let address = WorldAddress::new(&server.local_addr().to_string());
        let stop = interrupt.clone();
        let driving = async move { tractors.drive(address, ticks).await.inspect(|_| stop.raise()) };
        let client = ClientThread::spawn(driving, interrupt.clone());
        server.run(world, options, interrupt.wait())?;
        let PictureLog { first_tick, pictures, skipped } = client.join()?;

        let step_times = step_times.lock().map_err(|_| BenchError::Failed("the world failed".into()))?;
        let time_of = |tick: u64| step_times[tick as usize - 1];
        let mut delays: Vec<Duration> =
            pictures.iter().map(|picture| picture.arrived - time_of(picture.tick)).collect();
        delays.sort();
        let (Some(last_picture), Some(worst_delay)) = (pictures.last(), delays.last()) else {
            return Err(BenchError::Input("no picture was due: give more --seconds than --period".into()));
        };
        let started = time_of(first_tick);
        Ok(CameraResult {
            objects,
            pictures: pictures.len(),
            skipped,
            pictures_per_second: pictures.len() as f64 / (last_picture.arrived - started).as_secs_f64(),
            pace: settings.seconds / (time_of(first_tick + ticks) - started).as_secs_f64(),
            median_delay_ms: delays[delays.len() / 2].as_secs_f64() * 1000.0,
            worst_delay_ms: worst_delay.as_secs_f64() * 1000.0,
            mean_jpeg_bytes: pictures.iter().map(|picture| picture.bytes).sum::<usize>() / pictures.len(),
        })
    }
}

/// The pictures of the timed ticks.
struct PictureLog {
    /// The tick at which every avatar was ready. The timed ticks follow it.
    first_tick: u64,
    pictures: Vec<ReceivedPicture>,
    skipped: u64,
}

struct ReceivedPicture {
    tick: u64,
    arrived: Instant,
    bytes: usize,
}

/// Avatars that start beside objects all over the map, and drive to and fro while looking to their right.
struct Tractors {
    homes: Vec<Vector>,
    period: f32,
    random: Stream,
}

impl Tractors {
    fn first_orders(&mut self, avatar: u32) -> [v1::Order; SETUP_ORDERS + 1] {
        let place = Some(v1::create::Place::Position(self.homes[avatar as usize].into()));
        let rotation = Some(Vector::new(0.0, 90.0, 0.0).into());
        let mode = v1::ShootMode::Periodic.into();
        [
            Kind::Create(v1::Create { r#type: "Tractor".into(), place, ..Default::default() }),
            Kind::Adjust(v1::CameraChange { rotation, ..Default::default() }),
            Kind::Shoot(v1::Shoot { mode, period_seconds: self.period, ..Default::default() }),
            self.next_move(avatar),
        ]
        .map(|kind| order(avatar, kind))
    }

    fn next_move(&mut self, avatar: u32) -> Kind {
        let mut offset = || (self.random.below(2001) as f32 / 1000.0 - 1.0) * DRIVING_RANGE;
        let x = offset();
        let z = offset();
        Kind::MoveTo((self.homes[avatar as usize] + Vector::new(x, 0.0, z)).into())
    }

    /// Drives until `ticks` after the last avatar is ready.
    async fn drive(&mut self, address: WorldAddress, ticks: u64) -> Result<PictureLog, BenchError> {
        let (sender, requests) = mpsc::unbounded_channel();
        // If the stream has closed, reading the responses says why.
        let send = |message| drop(sender.send(v1::DriveRequest { message: Some(message) }));
        let send_orders =
            |orders| send(drive_request::Message::Orders(v1::Orders { orders, ..Default::default() }));
        let hello = v1::AvatarHello {
            protocol_version: PROTOCOL_VERSION,
            name: "bench".into(),
            ..Default::default()
        };
        send(drive_request::Message::Hello(hello));
        for avatar in 0..self.homes.len() as u32 {
            send_orders(self.first_orders(avatar).into());
        }
        let mut client = AvatarServiceClient::new(address.connect().await?.0);
        let mut responses = client.drive(UnboundedReceiverStream::new(requests)).await?.into_inner();

        let mut unconfirmed = SETUP_ORDERS * self.homes.len();
        // No picture counts until the avatars are ready.
        let mut log = PictureLog { first_tick: u64::MAX - ticks, pictures: Vec::new(), skipped: 0 };
        while let Some(v1::DriveResponse { message }) = responses.message().await? {
            match message {
                Some(drive_response::Message::Receipts(v1::Receipts { moment, receipts, .. })) => {
                    for receipt in receipts {
                        if receipt.status() == v1::ReceiptStatus::Refused {
                            return Err(BenchError::Failed(format!(
                                "an order was refused: {}",
                                receipt.problem
                            )));
                        } else if receipt.order_id & IS_MOVE != 0 {
                            let avatar = receipt.order_id ^ IS_MOVE;
                            send_orders(vec![order(avatar, self.next_move(avatar))]);
                        } else {
                            unconfirmed -= 1;
                        }
                    }
                    if unconfirmed == 0 {
                        log.first_tick = log.first_tick.min(moment.unwrap_or_default().tick.max(1));
                    }
                }
                Some(drive_response::Message::Picture(picture)) => {
                    let tick = picture.moment.unwrap_or_default().tick;
                    if tick > log.first_tick + ticks {
                        return Ok(log);
                    } else if tick > log.first_tick {
                        log.pictures.push(ReceivedPicture {
                            tick,
                            arrived: Instant::now(),
                            bytes: picture.jpeg.len(),
                        });
                        log.skipped += u64::from(picture.skipped);
                    }
                }
                _ => {}
            }
        }
        Err(BenchError::Failed("the run stopped early".into()))
    }
}

fn order(avatar: u32, kind: Kind) -> v1::Order {
    let id = if matches!(kind, Kind::MoveTo(_)) { avatar | IS_MOVE } else { avatar };
    v1::Order { id, avatar: avatar.to_string(), kind: Some(kind) }
}
