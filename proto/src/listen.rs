//! Binding a TCP listener, with errors that say what to do.

use std::{
    io,
    net::{SocketAddr, TcpListener},
};

/// An address cannot be listened on.
#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {}", advice(cause))]
pub struct ListenError {
    address: SocketAddr,
    cause: io::Error,
}

impl ListenError {
    /// Whether the address is at fault, rather than the state of the machine.
    pub fn is_bad_input(&self) -> bool {
        self.cause.kind() == io::ErrorKind::AddrNotAvailable
    }
}

fn advice(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::AddrInUse => "the port is in use; choose another, or port 0 for any free one".into(),
        io::ErrorKind::AddrNotAvailable => "this machine does not have that address".into(),
        _ => cause.to_string(),
    }
}

/// A listener that is ready for an async runtime, and its address with the port that was picked.
pub fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), ListenError> {
    let bound = TcpListener::bind(address).and_then(|listener| {
        listener.set_nonblocking(true)?;
        listener.local_addr().map(|address| (listener, address))
    });
    bound.map_err(|cause| ListenError { address, cause })
}
