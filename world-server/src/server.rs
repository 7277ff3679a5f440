//! Starts the actors and the gRPC server, and stops them.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use actix::{Addr, Arbiter, Context, System, dev::channel};
use ecotone_contract::AgentId;
use ecotone_proto::v1::{
    self,
    explain_service_server::{ExplainService, ExplainServiceServer},
};
use ecotone_recording::{Playback, Recording};
use ecotone_world::{Scenario, World};
use tokio::sync::oneshot;
use tonic::{
    Request,
    codec::CompressionEncoding,
    service::{InterceptorLayer, Routes, interceptor::InterceptedService},
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Access, Finished, LiveWorld, Role, ServerError,
    avatars::Darkroom,
    error::broken,
    health::Health,
    keeper::{Event, Keeper, Running},
    listener::{Capacity, Connections},
    metrics::Metrics,
    projector::Projector,
    routes::{monitor_routes, routes, transport},
    services::{Actors, Builder, Renewal, Run, Services},
    session::{MAX_CLIENTS, Session},
    watch::{Annals, Backdrop, FanOut, Past, Publisher},
};

/// How long clients get to take their last messages. A frozen one never does.
const FAREWELL: Duration = Duration::from_secs(2);

pub(crate) type Observer = Arc<dyn Fn(&World) + Send + Sync>;

/// How a run is conducted. Its history depends on these only if a client misses the deadline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The first tick waits for this many clients.
    pub wait_for: usize,
    /// How long a tick waits for its answers. `None` is for ever, and the run then fails if it loses a client and no
    /// other takes its place in time.
    pub deadline: Option<Duration>,
    /// Whether the deadline holds only while the world runs at a pace of 1. At any other, a tick then waits for each
    /// client until that is taken for dead.
    pub deadline_in_real_time_only: bool,
    /// An action that comes more simulated seconds than this after its percept is refused, unless its client has
    /// asked for another lag.
    pub max_lag_seconds: f64,
    /// A client that owes an answer, and is silent for this long after the deadline, is taken for dead.
    pub patience: Duration,
    /// With no deadline, how long the world stands still for a client to take the place of one that it has lost.
    pub replacement_wait: Duration,
    /// Simulated seconds to each real one. `None` is as fast as possible.
    pub pace: Option<f64>,
    /// Whether it starts paused, for an operator to step or release.
    pub paused: bool,
    /// The run ends at this tick.
    pub ticks: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            wait_for: 0,
            deadline: Some(Duration::from_millis(100)),
            deadline_in_real_time_only: false,
            max_lag_seconds: 2.0,
            patience: Duration::from_secs(5),
            // Longer than clients try to reconnect for.
            replacement_wait: Duration::from_secs(15),
            pace: Some(1.0),
            paused: false,
            ticks: None,
        }
    }
}

/// A server that holds its port. Clients that connect now are served once it runs.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    access: Access,
    capacity: Capacity,
    monitor: Option<TcpListener>,
    observer: Observer,
    /// The service that explains, which another crate builds.
    explainer: Option<Routes>,
    builder: Option<Builder>,
    past: Past,
    /// That of the first world that it served. Those that an operator puts in its place keep it.
    origin: Option<String>,
}

impl Server {
    /// Takes the port, and raises the limit on open files.
    pub fn bind(address: SocketAddr, access: Access) -> Result<Self, ServerError> {
        access.check_address(address)?;
        let (listener, address) = ecotone_proto::listen(address)?;
        if access.exposes_tokens(address) {
            tracing::warn!("without --tls-cert, tokens cross the network in the clear");
        }
        Ok(Self {
            listener,
            address,
            access,
            capacity: Capacity::claim()?,
            monitor: None,
            observer: Arc::new(|_| ()),
            explainer: None,
            builder: None,
            past: Past::default(),
            origin: None,
        })
    }

    /// Takes a second port for Prometheus metrics and gRPC health checks, which need no token and have no TLS.
    /// Returns its address.
    pub fn monitor(&mut self, address: SocketAddr) -> Result<SocketAddr, ServerError> {
        self.access.check_address(address)?;
        let (listener, address) = ecotone_proto::listen(address)?;
        self.monitor = Some(listener);
        Ok(address)
    }

    /// Where it listens. If port 0 was asked for, this has the port that was picked.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Fails if so many clients could never join at once.
    #[doc(hidden)]
    pub fn check_room_for(&self, clients: usize) -> Result<(), ServerError> {
        let why = if clients > MAX_CLIENTS {
            format!("a world takes at most {MAX_CLIENTS}")
        } else if clients > self.capacity.clients {
            format!("the limit on open files (`ulimit -Hn`) leaves room for {}", self.capacity.clients)
        } else {
            return Ok(());
        };
        Err(ServerError::TooManyAwaited(format!("cannot wait for {clients} agent processes: {why}")))
    }

    /// Shows `observer` the world after every step, on the world's thread.
    pub fn observe(self, observer: impl Fn(&World) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self }
    }

    /// Serves explanations too, to those who may watch.
    #[doc(hidden)]
    pub fn explaining(self, service: impl ExplainService) -> Self {
        let access = self.access.clone();
        let admit =
            move |request: Request<()>| access.admit(request.metadata(), Some(Role::Viewer)).map(|_| request);
        let service = ExplainServiceServer::new(service).accept_compressed(CompressionEncoding::Gzip);
        Self { explainer: Some(Routes::new(InterceptedService::new(service, admit))), ..self }
    }

    /// Lets an operator end a run and have `build` make the next. See `Finished::successor`.
    #[doc(hidden)]
    pub fn renewing(
        self,
        build: impl Fn(&Scenario) -> Result<LiveWorld, String> + Send + Sync + 'static,
    ) -> Self {
        Self { builder: Some(Arc::new(build)), ..self }
    }

    /// Tells viewers what a recording holds of the next run: its censuses, and each birth with its mother and father.
    #[doc(hidden)]
    pub fn recalling(self, history: Vec<v1::Census>, births: Vec<[AgentId; 3]>) -> Self {
        Self { past: Past { history, births, is_whole: false }, ..self }
    }

    /// Blocks until the run ends, or until `stop` completes. Do not call it from async code.
    pub fn run(
        &mut self,
        world: LiveWorld,
        options: Options,
        stop: impl Future<Output = ()> + 'static,
    ) -> Result<Finished, ServerError> {
        self.check_room_for(options.wait_for)?;
        let annals = Annals::new(&world, std::mem::take(&mut self.past))?;
        let mut run = Run::new(&world.run_id, world.epoch, &world);
        let origin = format!("{:016x}", xxh3_64(world.scenario().resolved()?.as_bytes()));
        run.origin = self.origin.get_or_insert(origin).clone();
        System::new().block_on(async {
            let (done, finished) = oneshot::channel();
            let health = Health::new(true, self.explainer.is_some() && world.recorder().is_some()).await;
            let (metrics, threads) = (metrics_of(&run), Threads::new());
            // The keeper and the fan-out each need the other's address, so one mailbox is made ahead of its actor.
            let (keeper, mailbox) = channel::channel(16);
            let keeper: Addr<Keeper> = Addr::new(keeper);
            let backdrop = Backdrop::new(&world, world.recorder().map(|recorder| recorder.manifest()), None);
            let fan_out = FanOut::new(run.clone(), backdrop, keeper.clone().recipient());
            let publisher = Publisher::new(fan_out, &threads.viewers.handle(), annals);
            let actors = Actors {
                world: keeper.clone().recipient(),
                keeper: Some(keeper.clone()),
                fan_out: publisher.fan_out.clone(),
                darkroom: world.darkroom.clone(),
                renewal: self
                    .builder
                    .clone()
                    .map(|build| Renewal::new(world.scenario().clone(), build).into()),
            };
            let session = Session::new(world, run.clone(), &options);
            let running =
                Running::new(session, options, publisher, self.observer.clone(), metrics.clone(), done);
            threads.world.spawn_fn(move || _ = Context::with_receiver(mailbox).run(Keeper::new(running)));

            if let Some(monitor) = &self.monitor {
                let mut server = tonic::transport::Server::builder().accept_http1(true);
                let router = server.add_routes(monitor_routes(metrics.clone(), keeper.clone(), &health));
                let incoming = Connections::new(self.capacity.monitors).incoming(monitor)?;
                tokio::spawn(router.serve_with_incoming(incoming));
            }
            let ending = health.clone();
            actix::spawn(async move {
                stop.await;
                ending.stop_serving().await;
                keeper.do_send(Event::Stop);
            });
            let services = Services::new(run, self.access.clone(), metrics, actors);
            self.serve(services, health, finished).await?.map_err(|_| broken("the world's thread stopped"))?
        })
    }

    /// Plays a recording to viewers until `stop` completes, starting where `playback` is. Do not call it from async
    /// code.
    #[doc(hidden)]
    pub fn play(
        mut self,
        playback: Playback<'static>,
        mut timeline: v1::Timeline,
        stop: impl Future<Output = ()>,
    ) -> Result<(), ServerError> {
        let (recording, world): (&Recording, _) = (playback.recording(), playback.world());
        timeline.limitation = playback.check_able().err().map(|why| why.to_string()).unwrap_or_default();
        let annals = Annals::new(world, Past { is_whole: true, ..std::mem::take(&mut self.past) })?;
        let run = Run::new(&recording.manifest().run_id, recording.manifest().epoch, world);
        let (last_tick, darkroom) = (timeline.last_tick, Darkroom::new(world).into());
        let backdrop = Backdrop::new(world, Some(recording.manifest()), Some(timeline));
        System::new().block_on(async {
            let (threads, (failure, failed), (projector, mailbox)) =
                (Threads::new(), oneshot::channel(), channel::channel(16));
            let world = Addr::<Projector>::new(projector).recipient();
            let publisher = Publisher::new(
                FanOut::new(run.clone(), backdrop, world.clone()),
                &threads.viewers.handle(),
                annals,
            );
            let actors =
                Actors { world, keeper: None, fan_out: publisher.fan_out.clone(), darkroom, renewal: None };
            let projector = Projector::new(playback, run.clone(), last_tick, publisher, failure);
            threads.world.spawn_fn(move || _ = Context::with_receiver(mailbox).run(projector));

            let services = Services::new(run.clone(), self.access.clone(), metrics_of(&run), actors);
            let ending = async move {
                let _threads = threads;
                tokio::select! {
                    error = failed => Err(error.unwrap_or_else(|_| broken("the world's thread stopped"))),
                    () = stop => Ok(()),
                }
            };
            self.serve(services, Health::new(false, self.explainer.is_some()).await, ending).await?
        })
    }

    /// Answers calls until `ending` completes.
    async fn serve<T>(
        &self,
        services: Services,
        health: Health,
        ending: impl Future<Output = T>,
    ) -> Result<T, ServerError> {
        let (close, closed) = oneshot::channel::<()>();
        let connections = Connections::new(self.capacity.clients);
        let incoming = connections.incoming(&self.listener)?;
        let access = self.access.clone();
        let note_token = move |request: Request<()>| {
            if let Some(peer) = request.remote_addr()
                && access.admit(request.metadata(), None).is_ok()
            {
                connections.trust(peer);
            }
            Ok(request)
        };
        let routes = routes(self.explainer.clone().unwrap_or_default(), services, &health)?;
        let router = transport(&self.access)?.layer(InterceptorLayer::new(note_token)).add_routes(routes);
        let serving = tokio::spawn(router.serve_with_incoming_shutdown(incoming, async { _ = closed.await }));
        let outcome = ending.await;
        drop(close);
        health.close().await;
        _ = tokio::time::timeout(FAREWELL, serving).await;
        Ok(outcome)
    }
}

fn metrics_of(run: &Run) -> Arc<Metrics> {
    Metrics::new(run.world.species.iter().map(|species| species.name.as_str()))
}

/// They stop when this is dropped.
struct Threads {
    world: Arbiter,
    viewers: Arbiter,
}

impl Threads {
    fn new() -> Self {
        Self { world: Arbiter::new(), viewers: Arbiter::new() }
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.world.stop();
        self.viewers.stop();
    }
}
