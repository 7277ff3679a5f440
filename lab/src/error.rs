//! Why a run cannot be studied.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use ecotone_recording::RecordingError;

/// Why a run cannot be studied. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// A file is missing, or is not what a recording holds.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// One row of a table is wrong.
    #[error("{}, line {line}: {problem}", path.display())]
    Row {
        /// The table.
        path: PathBuf,
        /// Counted from 1, as editors and spreadsheets do.
        line: u64,
        /// What is wrong there.
        problem: String,
    },
}

impl LabError {
    /// Whether the user can mend this by naming another folder or correcting a file.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Recording(error) => error.is_bad_input(),
            Self::Row { .. } => true,
        }
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        RecordingError::Read { path: path.into(), cause: cause.to_string() }.into()
    }
}
