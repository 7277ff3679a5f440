//! Hosts the minds of Ecotone's agents, inside a world's process or over gRPC.
//!
//! Implement [`Mind`], add it to a [`Minds`] catalogue, and hand that to an [`AgentProcess`]. `examples/homebody`
//! in the repository does this in one file.

mod bdi;
mod catalogue;
mod error;
mod host;
mod minds;
mod process;

pub use ecotone_contract::{self as contract, Mind};
pub use ecotone_proto::{ClientError, WorldAddress};

pub use crate::{
    catalogue::Minds,
    error::RuntimeError,
    process::{AgentProcess, Summary},
};

/// For Ecotone's other crates.
#[doc(hidden)]
pub mod internal {
    pub use crate::bdi::compile;
}
