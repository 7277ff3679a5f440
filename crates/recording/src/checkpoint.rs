//! A checkpoint: a world, what its own minds remember, and what its tables need in order to go on.

use std::path::PathBuf;

use ecotone_world::{FlockGauge, SavedWorld};
use serde::{Deserialize, Serialize};

use crate::{
    Memory, RecordingError,
    codec::{Malformed, take},
    frames::{self, Frames, damaged},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint<'a> {
    pub world: SavedWorld<'a>,
    /// By ascending id.
    pub memories: Vec<Memory>,
    pub gauge: FlockGauge,
}

impl Checkpoint<'static> {
    pub fn read(path: PathBuf) -> Result<Self, RecordingError> {
        let mut bytes = &payload(path.clone())?[..];
        let checkpoint =
            take(&mut bytes).and_then(|whole| bytes.is_empty().then_some(whole).ok_or(Malformed));
        checkpoint.map_err(|error| damaged(&path, frames::CHECKPOINT.len() as u64, error))
    }
}

/// The file's one frame.
pub(crate) fn payload(path: PathBuf) -> Result<Vec<u8>, RecordingError> {
    let mut frames = Frames::open(path, frames::CHECKPOINT)?;
    match frames.next(|| "the checkpoint".into())? {
        Some(_) if frames.is_torn() => Err(frames.damaged("it goes on after its end")),
        Some(payload) => Ok(payload),
        None => Err(frames.damaged("it is cut short, or its checksum is wrong")),
    }
}
