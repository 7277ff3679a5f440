//! The folder in which an Ecotone run is recorded: tables, a log and checkpoints. `docs/formats.md` describes them.
//!
//! A [`Recording`] reads one, and a [`Playback`] simulates it again. Neither knows any mind.
//!
//! Items that these pages do not show are for Ecotone's other crates, and may change in any release.

mod checkpoint;
mod codec;
mod disk;
#[doc(hidden)]
pub mod disposable;
mod error;
mod frames;
mod log;
mod losses;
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
    manifest::{Deadline, Manifest, Origin, OutsideMind, Plan, SpeciesEntry, Timeouts},
    playback::Playback,
    recording::{Recording, Verified},
};
// Writing a recording, and its log entry by entry.
#[doc(hidden)]
pub use crate::{
    disk::write_whole,
    log::{
        Answers, Cast, Choice, Entry, Glance, KnownMind, Log, Memory, NEEDY, OWN_MINDS, Page, Process, Sheet,
    },
    losses::{LossCause, Losses},
    playback::Audience,
    recorder::Recorder,
};
