//! What can go wrong with a run's folder.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use ecotone_world::WorldError;

/// Why a run could not be recorded or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// Nothing is ever recorded over.
    #[error("{} already holds something; record into a new or empty folder", .0.display())]
    Occupied(PathBuf),
    /// Another process is recording there.
    #[error("{} is still being recorded by another process", .0.display())]
    InUse(PathBuf),
    /// A run that had begun could not be recorded any further, and has stopped.
    #[error(
        "{cause}. The run has stopped, and is safe up to tick {durable_tick}; once that is mended, `ecotone resume {}` \
         goes on with it",
        folder.display()
    )]
    Stopped {
        /// What could not be written, and why.
        cause: String,
        /// The run.
        folder: PathBuf,
        /// The last tick that is known to be on disk.
        durable_tick: u64,
    },
    /// A log or a checkpoint is not as it was written.
    #[error("{} is damaged at byte {offset}: {problem}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// Where the first bad frame starts.
        offset: u64,
        /// What is wrong there.
        problem: String,
    },
    /// The rules or the adapter are not those of the recording.
    #[error(
        "{} cannot be simulated again: {why}. Its tables and lives can still be read, and it can be forked at a \
         checkpoint",
        folder.display()
    )]
    Unrepeatable {
        /// The run.
        folder: PathBuf,
        /// Which, by name.
        why: String,
    },
    /// Simulating it again gave another history.
    #[error("{} does not replay as it was recorded: at tick {tick}, {sign}", folder.display())]
    Diverged {
        /// The run.
        folder: PathBuf,
        /// Where that showed.
        tick: u64,
        /// How.
        sign: String,
    },
    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// The world could not be read.
    #[error(transparent)]
    World(#[from] WorldError),
    /// A file is missing, or is not what a recording holds.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl RecordingError {
    /// Whether the user can mend this by naming another folder.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Stopped { .. } | Self::Write { .. } | Self::Diverged { .. } => false,
            Self::World(error) => error.is_bad_input(),
            _ => true,
        }
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Write { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::Read { path: path.into(), cause: cause.to_string() }
    }
}
