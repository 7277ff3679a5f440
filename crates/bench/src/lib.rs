//! The benchmarks behind `ecotone bench`. `docs/performance.md` gives their methods and results.
//!
//! Each returns plain figures, and computes on the ambient rayon pool. Its items are for Ecotone's other crates, and may
//! change in any release.

mod cameras;
mod error;
mod local;
mod memory;
mod model;
mod paths;
mod remote;
mod serving;
mod viewers;
mod workload;

/// For Ecotone's own command line.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        cameras::{CameraBenchmark, CameraResult, CameraSettings},
        error::BenchError,
        local::{EcosystemResult, FlockResult, ecosystem, flock, murmuration},
        memory::peak_megabytes,
        model::{ModelResult, model},
        paths::{PathsResult, paths},
        remote::{RemoteResult, remote},
        viewers::{ViewerResult, ViewerSettings, viewers},
        workload::{RunLength, Workload, build_world},
    };
}
