//! The gRPC protocol of Ecotone. The comments in the .proto files are its specification.
//!
//! Items that these pages do not show are for Ecotone's other crates, and may change in any release.

mod connect;
mod convert;
mod error;
mod identity;
mod listen;
mod pem;
mod table;

pub use crate::{
    connect::{Channel, WorldAddress},
    error::ClientError,
    listen::ListenError,
};
#[doc(hidden)]
pub use crate::{
    error::root_cause, identity::WorldIdentity, listen::listen, pem::read_pem, table::MalformedTable,
};

/// The generated messages, clients and servers of the package `ecotone.v1`.
///
/// A later release may add fields, kinds of message and calls. So end each message that you build with
/// `..Default::default()`, and each `match` with `_`.
#[allow(
    missing_docs,
    clippy::large_enum_variant,
    clippy::doc_overindented_list_items,
    reason = "generated code"
)]
pub mod v1 {
    tonic::include_proto!("ecotone.v1");
}

/// The version that both ends state in the handshake.
pub const PROTOCOL_VERSION: u32 = 1;

/// What a server answers to the version that a client states.
#[doc(hidden)]
pub fn check_version(version: u32) -> Result<(), tonic::Status> {
    if version == PROTOCOL_VERSION {
        return Ok(());
    }
    Err(tonic::Status::failed_precondition(error::versions_differ(PROTOCOL_VERSION, version)))
}

/// A key for a client's hello, which nobody else can guess.
pub fn new_key() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system gives random numbers");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

/// The encoded `FileDescriptorSet` of the protocol, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The HTTP/2 flow-control window that both ends use. The default of 64 KiB would stall every large batch.
#[doc(hidden)]
pub const FLOW_WINDOW_BYTES: u32 = 4 << 20;

/// The largest HTTP/2 frame that both ends accept. The default of 16 KiB costs a system call for each.
#[doc(hidden)]
pub const FRAME_BYTES: u32 = 256 << 10;
