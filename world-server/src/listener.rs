//! Accepts connections, up to a number that leaves the world the files that it needs.
//!
//! When all places are taken, the oldest connection that has not shown a valid token makes way. So strangers can
//! neither stop the recording nor keep clients out.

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
/// For the recording, explanations, a renewal, the GPU and the monitors' port.
const RESERVED_FILES: u64 = 128;
const RETRY_AFTER: Duration = Duration::from_millis(50);

/// How many connections each port may have.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub clients: usize,
    pub monitors: usize,
}

impl Capacity {
    /// Raises the process's limit on open files as far as it may.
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
pub(crate) struct Connections {
    places: Arc<Semaphore>,
    /// Those that have shown no token, each with its number. Dropping the sender closes one.
    strangers: Arc<Mutex<Strangers>>,
}

type Strangers = FxHashMap<SocketAddr, (u64, oneshot::Sender<()>)>;

impl Connections {
    pub fn new(capacity: usize) -> Self {
        Self { places: Arc::new(Semaphore::new(capacity)), strangers: Arc::default() }
    }

    /// The connection from `peer` has shown a valid token, and keeps its place.
    pub fn trust(&self, peer: SocketAddr) {
        if let Some((_, verdict)) = self.strangers().remove(&peer) {
            _ = verdict.send(());
        }
    }

    /// The port stays taken when this is dropped, so that clients wait there for the next run.
    pub fn incoming(
        &self,
        listener: &std::net::TcpListener,
    ) -> Result<impl Stream<Item = io::Result<Socket>> + use<>, ServerError> {
        let listener = TcpListener::from_std(listener.try_clone().map_err(broken)?).map_err(broken)?;
        Ok(stream::unfold((self.clone(), listener, 0), |(connections, listener, number)| async move {
            let socket = connections.accept(&listener, number).await;
            Some((Ok(socket), (connections, listener, number + 1)))
        }))
    }

    async fn accept(&self, listener: &TcpListener, number: u64) -> Socket {
        loop {
            let Ok((stream, peer)) = listener.accept().await else {
                tokio::time::sleep(RETRY_AFTER).await;
                continue;
            };
            if self.places.available_permits() == 0 && !self.close_oldest_stranger() {
                continue;
            }
            let Ok(place) = self.places.clone().acquire_owned().await else { continue };
            _ = stream.set_nodelay(true);
            let (sender, verdict) = oneshot::channel();
            self.strangers().insert(peer, (number, sender));
            return Socket {
                stream,
                peer,
                number,
                verdict: Some(verdict),
                connections: self.clone(),
                _place: place,
            };
        }
    }

    fn close_oldest_stranger(&self) -> bool {
        let mut strangers = self.strangers();
        let oldest = strangers.iter().min_by_key(|(_, (number, _))| number).map(|(&peer, _)| peer);
        oldest.and_then(|peer| strangers.remove(&peer)).is_some()
    }

    fn strangers(&self) -> MutexGuard<'_, Strangers> {
        self.strangers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection that holds a place, and fails once it has had to make way.
pub(crate) struct Socket {
    stream: TcpStream,
    peer: SocketAddr,
    number: u64,
    /// `None` once it is trusted.
    verdict: Option<oneshot::Receiver<()>>,
    connections: Connections,
    _place: OwnedSemaphorePermit,
}

impl Socket {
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

impl Drop for Socket {
    fn drop(&mut self) {
        let mut strangers = self.connections.strangers();
        if strangers.get(&self.peer).is_some_and(|&(number, _)| number == self.number) {
            strangers.remove(&self.peer);
        }
    }
}

impl Connected for Socket {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.stream.connect_info()
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.get_mut().stream(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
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
