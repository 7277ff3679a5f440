//! Starts the actors and the gRPC server, and stops them.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use actix::{Actor, Addr, Arbiter, Context, System, dev::channel};
use ecotone_proto::{
    DESCRIPTORS, FLOW_WINDOW_BYTES, FRAME_BYTES,
    v1::{
        agent_service_server::AgentServiceServer,
        avatar_service_server::AvatarServiceServer,
        explain_service_server::{ExplainService, ExplainServiceServer},
        operator_service_server::OperatorServiceServer,
        viewer_service_server::ViewerServiceServer,
    },
};
use ecotone_world::World;
use tokio::sync::oneshot;
use tonic::{Request, service::Routes, transport::server::TcpIncoming};

use crate::{
    Access, Finished, LiveWorld, Role, ServerError,
    keeper::{Event, Keeper, Running},
    metrics::{self, Metrics},
    services::{Run, Services},
    session::Session,
    watch::{FanOut, Publisher},
};

/// How long clients get to take their last messages. A frozen one never does.
const FAREWELL: Duration = Duration::from_secs(2);
/// A peer that answers no ping is gone, though its machine never closed the connection.
const PING_INTERVAL: Duration = Duration::from_secs(20);

pub(crate) type Observer = Box<dyn FnMut(&World) + Send>;

/// How a run is conducted. Its history depends on these only if a client misses the deadline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The first tick waits for this many clients.
    pub wait_for: usize,
    /// How long a tick waits for its answers. `None` is for ever.
    pub deadline: Option<Duration>,
    /// A client that owes an answer, and is silent for this long after the deadline, is taken for dead.
    pub patience: Duration,
    /// Simulated seconds to each real one. `None` is as fast as possible.
    pub pace: Option<f64>,
    /// The run ends at this tick.
    pub ticks: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            wait_for: 0,
            deadline: Some(Duration::from_millis(100)),
            patience: Duration::from_secs(5),
            pace: Some(1.0),
            ticks: None,
        }
    }
}

/// A server that holds its port. Clients that connect now are served once it runs.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    access: Access,
    monitor: Option<TcpListener>,
    observer: Observer,
    /// The services that others have built.
    extras: Routes,
}

impl Server {
    /// Takes the port.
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
            monitor: None,
            observer: Box::new(|_| ()),
            extras: Routes::default(),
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

    /// Shows `observer` the world after every step, on the world's thread.
    pub fn observe(self, observer: impl FnMut(&World) + Send + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Serves explanations too, to those who may watch.
    pub fn explaining(self, service: impl ExplainService) -> Self {
        let access = self.access.clone();
        let admit =
            move |request: Request<()>| access.admit(request.metadata(), Some(Role::Viewer)).map(|_| request);
        Self { extras: Routes::new(ExplainServiceServer::with_interceptor(service, admit)), ..self }
    }

    /// Blocks until the run ends, or until `stop` completes. Do not call it from async code.
    pub fn run(
        self,
        world: LiveWorld,
        options: Options,
        stop: impl Future<Output = ()> + 'static,
    ) -> Result<Finished, ServerError> {
        System::new().block_on(async {
            let (run, (done, finished)) = (Run::of(&world), oneshot::channel());
            let metrics = Metrics::new(run.world.species.iter().map(|species| species.name.as_str()));
            let [world_thread, viewers_thread] = [(); 2].map(|()| Arbiter::new());

            // The keeper and the fan-out each need the other's address, so one mailbox is made ahead of its actor.
            let (keeper, mailbox) = channel::channel(16);
            let keeper = Addr::new(keeper);
            let fan_out = FanOut::new(run.clone(), world.terrain().clone(), keeper.clone().recipient());
            let fan_out = FanOut::start_in_arbiter(&viewers_thread.handle(), |_| fan_out);
            let (publisher, darkroom) = (Publisher::new(fan_out.clone(), &world), world.darkroom.clone());
            let session = Session::new(world, run.clone(), &options);
            let running = Running::new(session, options, publisher, self.observer, metrics.clone(), done);
            world_thread.spawn_fn(move || _ = Context::with_receiver(mailbox).run(Keeper::new(running)));

            if let Some(monitor) = self.monitor {
                let mut server = tonic::transport::Server::builder().accept_http1(true);
                tokio::spawn(
                    server
                        .add_routes(monitor_routes(metrics.clone(), keeper.clone()).await)
                        .serve_with_incoming(incoming(monitor)?),
                );
            }
            let (close, closed) = oneshot::channel::<()>();
            let mut server = transport(&self.access)?;
            let services = Services::new(run, self.access, keeper.clone(), fan_out, metrics, darkroom);
            let router = server.add_routes(routes(self.extras, services).await?);
            let serving = tokio::spawn(
                router.serve_with_incoming_shutdown(incoming(self.listener)?, async { _ = closed.await }),
            );
            actix::spawn(async move {
                stop.await;
                keeper.do_send(Event::Stop);
            });

            let finished = finished.await;
            drop(close);
            _ = tokio::time::timeout(FAREWELL, serving).await;
            world_thread.stop();
            viewers_thread.stop();
            finished.map_err(|_| broken("the world's thread stopped"))?
        })
    }
}

fn broken(cause: impl ToString) -> ServerError {
    ServerError::Broken(cause.to_string())
}

fn incoming(listener: TcpListener) -> Result<TcpIncoming, ServerError> {
    Ok(TcpIncoming::from(tokio::net::TcpListener::from_std(listener).map_err(broken)?)
        .with_nodelay(Some(true)))
}

fn transport(access: &Access) -> Result<tonic::transport::Server, ServerError> {
    let server = tonic::transport::Server::builder()
        .initial_stream_window_size(FLOW_WINDOW_BYTES)
        .initial_connection_window_size(FLOW_WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_INTERVAL));
    match access.tls.clone() {
        Some(tls) => server.tls_config(tls).map_err(broken),
        None => Ok(server),
    }
}

async fn with_health(routes: Routes) -> Routes {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<AgentServiceServer<Services>>().await;
    reporter.set_serving::<AvatarServiceServer<Services>>().await;
    reporter.set_serving::<OperatorServiceServer<Services>>().await;
    reporter.set_serving::<ViewerServiceServer<Services>>().await;
    routes.add_service(health)
}

async fn routes(extras: Routes, services: Services) -> Result<Routes, ServerError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(with_health(extras)
        .await
        .add_service(reflection().build_v1().map_err(broken)?)
        .add_service(reflection().build_v1alpha().map_err(broken)?)
        .add_service(AgentServiceServer::new(services.clone()))
        .add_service(AvatarServiceServer::new(services.clone()))
        .add_service(OperatorServiceServer::new(services.clone()))
        .add_service(ViewerServiceServer::new(services)))
}

async fn monitor_routes(metrics: Arc<Metrics>, keeper: Addr<Keeper>) -> Routes {
    let page = async move || {
        _ = keeper.send(Event::Scrape).await;
        ([("content-type", metrics::CONTENT_TYPE)], metrics.text())
    };
    let nothing = async || (axum::http::StatusCode::NOT_FOUND, "The metrics are at /metrics.\n");
    with_health(Routes::default())
        .await
        .into_axum_router()
        .route("/metrics", axum::routing::get(page))
        .fallback(nothing)
        .into()
}
