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
        matches!(self, Self::Occupied(_) | Self::Read { .. })
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Write { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::Read { path: path.into(), cause: cause.to_string() }
    }
}
