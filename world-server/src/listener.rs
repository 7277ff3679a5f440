//! Accepts TCP connections, up to a limit that leaves enough file descriptors for the world.
//!
//! At the limit, the oldest connection that has not shown a valid token is closed. So unauthenticated peers can neither
//! stop the recording nor keep clients out.

use std::{
    io::{self, IoSlice},
    net::SocketAddr,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{Stream, stream};
use rustc_hash::FxHashMap;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore, oneshot},
};
use tonic::transport::server::{Connected, TcpConnectInfo};

use crate::{ServerError, error::broken};

/// Well above all the clients and viewers that a world takes.
const MAX_CONNECTIONS: u64 = 4096;
/// File descriptors kept for the recording, explanations, a replacement world, the GPU and the monitoring port.
const RESERVED_FILES: u64 = 128;
const RETRY_AFTER: Duration = Duration::from_millis(50);

/// How many connections each port may have.
#[derive(Clone, Copy)]
pub(crate) struct ConnectionLimits {
    pub clients: usize,
    pub monitors: usize,
}

impl ConnectionLimits {
    /// Raises the process's limit on open files as far as allowed, and divides the limit up.
    pub fn claim() -> Result<Self, ServerError> {
        let files = rlimit::increase_nofile_limit(u64::MAX).map_err(broken)?;
        let reserved = RESERVED_FILES.min(files / 4 * 3);
        Ok(Self {
            clients: (files - reserved).min(MAX_CONNECTIONS) as usize,
            monitors: reserved as usize / 8,
        })
    }
}

/// The open connections of one port.
#[derive(Clone)]
pub(crate) struct ConnectionTable {
    slots: Arc<Semaphore>,
    /// The connections that have shown no token, each with its serial number. Dropping a sender closes its connection,
    /// and sending on it marks the connection as trusted.
    unauthenticated: Arc<Mutex<Unauthenticated>>,
}

type Unauthenticated = FxHashMap<SocketAddr, (u64, oneshot::Sender<()>)>;

impl ConnectionTable {
    pub fn new(capacity: usize) -> Self {
        Self { slots: Arc::new(Semaphore::new(capacity)), unauthenticated: Arc::default() }
    }

    /// The connection from `peer` has shown a valid token, and is never closed to make room.
    pub fn trust(&self, peer: SocketAddr) {
        if let Some((_, verdict)) = self.unauthenticated().remove(&peer) {
            _ = verdict.send(());
        }
    }

    /// The stream of accepted connections. The port stays bound when the stream is dropped, so that clients can wait
    /// there for the next run.
    pub fn incoming(
        &self,
        listener: &std::net::TcpListener,
    ) -> Result<impl Stream<Item = io::Result<LimitedSocket>> + use<>, ServerError> {
        let listener = TcpListener::from_std(listener.try_clone().map_err(broken)?).map_err(broken)?;
        Ok(stream::unfold((self.clone(), listener, 0), |(connections, listener, number)| async move {
            let socket = connections.accept(&listener, number).await;
            Some((Ok(socket), (connections, listener, number + 1)))
        }))
    }

    async fn accept(&self, listener: &TcpListener, number: u64) -> LimitedSocket {
        loop {
            let Ok((stream, peer)) = listener.accept().await else {
                tokio::time::sleep(RETRY_AFTER).await;
                continue;
            };
            if self.slots.available_permits() == 0 && !self.close_oldest_unauthenticated() {
                continue;
            }
            let Ok(slot) = self.slots.clone().acquire_owned().await else { continue };
            _ = stream.set_nodelay(true);
            let (sender, verdict) = oneshot::channel();
            self.unauthenticated().insert(peer, (number, sender));
            return LimitedSocket {
                stream,
                peer,
                number,
                verdict: Some(verdict),
                connections: self.clone(),
                _slot: slot,
            };
        }
    }

    fn close_oldest_unauthenticated(&self) -> bool {
        let mut unauthenticated = self.unauthenticated();
        let oldest = unauthenticated.iter().min_by_key(|(_, (number, _))| number).map(|(&peer, _)| peer);
        oldest.and_then(|peer| unauthenticated.remove(&peer)).is_some()
    }

    fn unauthenticated(&self) -> MutexGuard<'_, Unauthenticated> {
        self.unauthenticated.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection that holds a slot. Reads and writes fail once it has been closed to make room.
pub(crate) struct LimitedSocket {
    stream: TcpStream,
    peer: SocketAddr,
    number: u64,
    /// Learns whether the connection is trusted or closed. `None` once it is trusted.
    verdict: Option<oneshot::Receiver<()>>,
    connections: ConnectionTable,
    _slot: OwnedSemaphorePermit,
}

impl LimitedSocket {
    fn stream(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        if let Some(verdict) = &mut self.verdict {
            if verdict.is_terminated() {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            match Pin::new(verdict).poll(context) {
                Poll::Ready(Ok(())) => self.verdict = None,
                Poll::Ready(Err(_)) => return Err(io::ErrorKind::ConnectionAborted.into()),
                Poll::Pending => {}
            }
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl Drop for LimitedSocket {
    fn drop(&mut self) {
        let mut unauthenticated = self.connections.unauthenticated();
        if unauthenticated.get(&self.peer).is_some_and(|&(number, _)| number == self.number) {
            unauthenticated.remove(&self.peer);
        }
    }
}

impl Connected for LimitedSocket {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.stream.connect_info()
    }
}

impl AsyncRead for LimitedSocket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.get_mut().stream(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for LimitedSocket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.get_mut().stream(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.get_mut().stream(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().stream(context)?.poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().stream(context)?.poll_shutdown(context)
    }
}
