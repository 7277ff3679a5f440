//! Starts the actors and the gRPC server, and stops them.

use std::{
    error::Error,
    io,
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use actix::{Actor, Arbiter, Context, System, dev::channel};
use ecotone_contract::Host;
use ecotone_proto::{
    DESCRIPTORS, FLOW_WINDOW_BYTES,
    v1::{
        agent_service_server::AgentServiceServer, operator_service_server::OperatorServiceServer,
        viewer_service_server::ViewerServiceServer,
    },
};
use ecotone_world::{World, WorldError};
use tokio::sync::oneshot;
use tonic::transport::server::{Router, TcpIncoming};

use crate::{
    keeper::{Event, Keeper},
    services::{Run, Services},
    session::Session,
    watch::{FanOut, Publisher},
};

/// How long clients get to take their last messages. A frozen one never does.
const FAREWELL: Duration = Duration::from_secs(2);
/// A peer that answers no ping is gone, though its machine never closed the connection.
const PING_INTERVAL: Duration = Duration::from_secs(20);

type AnyError = Box<dyn Error + Send + Sync>;
pub(crate) type Observer = Box<dyn FnMut(&World) -> Result<(), AnyError> + Send>;

/// How a run is conducted. Only `deadline` can change its history, and only if a client misses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The first tick waits for this many clients.
    pub wait_for: usize,
    /// How long a tick waits for its answers. `None` is for ever.
    pub deadline: Option<Duration>,
    /// Simulated seconds to each real one. `None` is as fast as possible.
    pub pace: Option<f64>,
    /// The run ends at this tick.
    pub ticks: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { wait_for: 0, deadline: Some(Duration::from_millis(100)), pace: Some(1.0), ticks: None }
    }
}

/// A run that has ended.
#[non_exhaustive]
pub struct Finished {
    /// The world in its last state.
    pub world: World,
    /// How many of its decisions came from clients.
    pub remote_decisions: u64,
    /// How often a tick went on without an answer that it had waited for.
    pub missed_deadlines: u64,
}

/// Why a world could not be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The address cannot be listened on.
    #[error("cannot listen on {address}: {}", advice(cause))]
    Listen {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The world could not go on.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The function that was given to [`Server::observe`] failed.
    #[error(transparent)]
    Observer(AnyError),
    /// The server itself broke down.
    #[error("the server failed: {0}")]
    Broken(String),
}

impl ServerError {
    /// Whether the user can mend this by changing what they wrote.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Listen { cause, .. } => cause.kind() == io::ErrorKind::AddrNotAvailable,
            Self::World(error) => error.is_bad_input(),
            Self::Observer(_) | Self::Broken(_) => false,
        }
    }
}

fn advice(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::AddrInUse => "the port is in use; choose another, or port 0 for any free one".into(),
        io::ErrorKind::AddrNotAvailable => "this machine does not have that address".into(),
        _ => cause.to_string(),
    }
}

/// A server that holds its port. Clients that connect now are served once it runs.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    observer: Observer,
}

impl Server {
    /// Takes the port.
    pub fn bind(address: SocketAddr) -> Result<Self, ServerError> {
        let bound = TcpListener::bind(address).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok(Self { address: listener.local_addr()?, listener, observer: Box::new(|_| Ok(())) })
        });
        bound.map_err(|cause| ServerError::Listen { address, cause })
    }

    /// Where it listens. If port 0 was asked for, this has the port that was picked.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Shows `observer` the world after every step, on the world's thread. An error from it ends the run.
    pub fn observe(self, observer: impl FnMut(&World) -> Result<(), AnyError> + Send + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Blocks until the run ends, or until `stop` completes. `host` decides for the agents that no client has
    /// claimed. Do not call it from async code.
    pub fn run(
        self,
        world: World,
        host: impl Host + 'static,
        options: Options,
        stop: impl Future<Output = ()> + 'static,
    ) -> Result<Finished, ServerError> {
        System::new().block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(broken)?;
            let (run, (done, finished)) = (Run::new(&world.info()), oneshot::channel());
            let [world_thread, viewers_thread] = [(); 2].map(|()| Arbiter::new());

            // The keeper and the fan-out each need the other's address, so one mailbox is made ahead of its actor.
            let (keeper, mailbox) = channel::channel(16);
            let keeper = actix::Addr::new(keeper);
            let fan_out = FanOut::new(run.clone(), world.terrain().clone(), keeper.clone().recipient());
            let fan_out = FanOut::start_in_arbiter(&viewers_thread.handle(), |_| fan_out);
            let publisher = Publisher::new(fan_out.clone(), &world);
            let session = Session::new(world, Box::new(host), run.clone(), options.deadline);
            world_thread.spawn_fn(move || {
                Context::with_receiver(mailbox).run(Keeper::new(
                    session,
                    options,
                    publisher,
                    self.observer,
                    done,
                ));
            });

            let (close, closed) = oneshot::channel::<()>();
            let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
            let router = router(Services::new(run, keeper.clone(), fan_out)).await?;
            let serving =
                tokio::spawn(router.serve_with_incoming_shutdown(incoming, async { _ = closed.await }));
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

async fn router(services: Services) -> Result<Router, ServerError> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<AgentServiceServer<Services>>().await;
    reporter.set_serving::<OperatorServiceServer<Services>>().await;
    reporter.set_serving::<ViewerServiceServer<Services>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(tonic::transport::Server::builder()
        .initial_stream_window_size(FLOW_WINDOW_BYTES)
        .initial_connection_window_size(FLOW_WINDOW_BYTES)
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_INTERVAL))
        .add_service(health)
        .add_service(reflection().build_v1().map_err(broken)?)
        .add_service(reflection().build_v1alpha().map_err(broken)?)
        .add_service(AgentServiceServer::new(services.clone()))
        .add_service(OperatorServiceServer::new(services.clone()))
        .add_service(ViewerServiceServer::new(services)))
}
