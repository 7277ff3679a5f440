//! The folder in which an Ecotone run is recorded. `docs/results.md` describes its files.

mod error;
mod manifest;
mod recorder;
mod table;

pub use crate::{
    error::RecordingError,
    manifest::{Manifest, SpeciesEntry},
    recorder::Recorder,
};
