//! The folder in which an Ecotone run is recorded: tables, a log and checkpoints. `docs/formats.md` describes them.
//!
//! A [`Recording`] reads one, and a [`Playback`] simulates it again. Neither knows any mind.
//!
//! Items that these pages do not show are for Ecotone's other crates, and may change in any release.

mod checkpoint;
mod codec;
mod disk;
mod error;
mod frames;
mod log;
mod manifest;
mod playback;
mod recorder;
mod recording;
mod table;
mod tables;
mod writer;

pub use crate::{
    error::RecordingError,
    log::TornTail,
    manifest::{Manifest, Origin, Plan, SpeciesEntry},
    playback::Playback,
    recording::{Recording, Verified},
};
// Writing a recording, and its log entry by entry.
#[doc(hidden)]
pub use crate::{
    log::{
        Answers, Cast, Choice, Entry, Glance, KnownMind, Log, Memory, NEEDY, OWN_MINDS, Page, Process, Sheet,
    },
    playback::Audience,
    recorder::Recorder,
};
