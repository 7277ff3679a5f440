//! The folder in which an Ecotone run is recorded: tables, a log and checkpoints. `docs/formats.md` describes them.
//!
//! A [`Recorder`] writes one. A [`Recording`] reads one, as a [`Log`] of what happened or as a [`Playback`] that
//! simulates it again. Neither knows any mind.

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
    log::{
        Answers, Cast, Choice, Entry, Glance, KnownMind, Log, Memory, NEEDY, OWN_MINDS, Page, Process, Sheet,
        TornTail,
    },
    manifest::{Manifest, Origin, Plan, SpeciesEntry},
    playback::{Audience, Playback},
    recorder::Recorder,
    recording::Recording,
};
