//! Serves one Ecotone world over gRPC: the tick barrier, the agents' connections, and the viewers' deltas.
//!
//! Three kinds of actor share the work. The keeper owns the world and has a thread to itself. A connection
//! reads one client's stream. The fan-out turns snapshots into frames, off the world's thread. Cameras have threads
//! of their own. For a recording, a projector takes the keeper's place.
//!
//! Items that these pages do not show are for Ecotone's other crates, and may change in any release.

mod access;
mod avatars;
mod barrier;
mod client;
mod connection;
mod error;
mod health;
mod keeper;
mod listener;
mod live;
mod metrics;
mod pace;
mod projector;
mod roster;
mod routes;
mod server;
mod services;
mod session;
mod tokens;
mod watch;

#[doc(hidden)]
pub use crate::live::lost_time;
pub use crate::{
    access::Access,
    error::ServerError,
    live::{Finished, LiveWorld},
    server::{Options, Server},
    tokens::{Role, Token},
};

/// Numbers a client, from 1. 0 stands for the server's own minds.
type ClientId = u32;
const LOCAL: ClientId = ecotone_recording::internal::OWN_MINDS;
