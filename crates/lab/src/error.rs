//! Why a run cannot be done or studied.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use ecotone_agent_runtime::RuntimeError;
use ecotone_recording::{Recording, RecordingError};
use ecotone_world::WorldError;
use ecotone_world_server::ServerError;

/// Why a run cannot be done or studied. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// A file is missing, or is not what a recording holds.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// The recording holds no such agent, tick or the like.
    #[error("{0}")]
    NotFound(String),
    /// A plan, a job or the folder of a sweep is wrong.
    #[error("{0}")]
    Input(String),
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
    /// The minds of a world cannot be set up.
    #[error(transparent)]
    Minds(#[from] RuntimeError),
    /// A world cannot be served, or cannot go on.
    #[error(transparent)]
    Server(#[from] ServerError),
    /// A run, or the process that does it, has broken down.
    #[error("{0}")]
    Failed(String),
}

impl From<WorldError> for LabError {
    fn from(error: WorldError) -> Self {
        Self::Recording(error.into())
    }
}

impl LabError {
    /// Whether the user can mend this by naming another folder or correcting a file.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Recording(error) => error.is_bad_input(),
            Self::Minds(error) => error.is_bad_input(),
            Self::Server(error) => error.is_bad_input(),
            Self::NotFound(_) | Self::Input(_) | Self::Row { .. } => true,
            Self::Failed(_) => false,
        }
    }

    /// Fails unless the recording holds `tick`. This reads its last segment.
    pub(crate) fn check_tick(recording: &Recording, tick: u64) -> Result<(), Self> {
        let first = recording.first_tick();
        let last = recording.last_tick()?;
        if (first..=last).contains(&tick) {
            return Ok(());
        }
        Err(Self::NotFound(format!(
            "there is no tick {tick} in this recording, which goes from {first} to {last}"
        )))
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        RecordingError::Read { path: path.into(), cause: cause.to_string() }.into()
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        RecordingError::Write { path: path.into(), cause: cause.to_string() }.into()
    }
}
