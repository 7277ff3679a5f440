//! Serves the 3D page of an Ecotone world.
//!
//! The viewer knows the world only through `ViewerService`, and keeps no state of it: each open page gets a
//! stream of its own, relayed as it arrives.

mod error;
mod guard;
mod page;
mod relay;

use std::{net::SocketAddr, time::Duration};

use axum::{middleware, serve::ListenerExt};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use crate::{error::ViewerError, page::check_page};

/// How long a shutdown waits for pages to take the end of their streams. A frozen page never does.
const FAREWELL: Duration = Duration::from_millis(300);

/// A viewer that has reached its world server and holds its port.
#[derive(Debug)]
pub struct Viewer {
    server: String,
    listener: TcpListener,
    address: SocketAddr,
}

impl Viewer {
    /// Checks that this build has the page and that the world server at `server` (`host:port`) answers, and
    /// listens on `listen`.
    pub async fn start(server: &str, listen: SocketAddr) -> Result<Self, ViewerError> {
        check_page()?;
        let cannot_listen = |cause| ViewerError::Listen { address: listen, cause };
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        ecotone_proto::connect(server).await?;
        Ok(Self { server: server.to_owned(), listener, address })
    }

    /// Where the page is served. If port 0 was asked for, this has the port that was picked.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Serves the page until `shutdown` completes. The world server may go and come back in the meantime.
    pub async fn run(self, shutdown: impl Future<Output = ()> + Send + 'static) -> Result<(), ViewerError> {
        let stopping = CancellationToken::new();
        let app = page::routes()
            .merge(relay::routes(self.server, stopping.clone()))
            .layer(middleware::from_fn_with_state(self.address.ip(), guard::admit));
        // Without this option small frames arrive in bursts, which is no reason to refuse a page.
        let listener = self.listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let serving = axum::serve(listener, app).with_graceful_shutdown(stopping.clone().cancelled_owned());
        let deadline = async {
            shutdown.await;
            stopping.cancel();
            tokio::time::sleep(FAREWELL).await;
        };
        tokio::select! {
            result = serving => result.map_err(|cause| ViewerError::Listen { address: self.address, cause }),
            () = deadline => Ok(()),
        }
    }
}
