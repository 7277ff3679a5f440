//! Writing files that others may be reading or writing, and reading them back.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use ecotone_recording::Manifest;
use serde::{Deserialize, de::DeserializeOwned};

use super::FORMAT;
use crate::LabError;

/// A file or a folder under a name that no other process has, on this machine or another. It goes unless it is kept.
pub(super) struct Draft {
    pub path: PathBuf,
    destination: PathBuf,
}

impl Draft {
    pub const ENDING: &str = ".new";

    pub fn of(destination: &Path) -> Self {
        let path = destination.with_added_extension(Manifest::new_run_id() + Self::ENDING);
        Self { path, destination: destination.into() }
    }

    pub fn create(&self) -> Result<BufWriter<File>, LabError> {
        File::create(&self.path).map(BufWriter::new).map_err(|error| self.failure(error))
    }

    /// Gives it its own name, once all that was written to `file` is safe.
    pub fn keep_file(self, file: BufWriter<File>) -> Result<(), LabError> {
        let file = file.into_inner().map_err(|error| self.failure(error.error()))?;
        file.sync_data().and_then(|()| self.rename()).map_err(|error| self.failure(error))
    }

    pub fn rename(&self) -> io::Result<()> {
        fs::rename(&self.path, &self.destination)
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> LabError {
        LabError::writing(&self.destination, cause)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path));
    }
}

/// A reader sees all of the file or none of it, whenever this process is killed.
pub(super) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), LabError> {
    let draft = Draft::of(path);
    let mut file = draft.create()?;
    file.write_all(bytes).map_err(|error| draft.failure(error))?;
    draft.keep_file(file)
}

pub(super) enum Unreadable {
    Format { found: u32, newest: u32 },
    Damaged(serde_json::Error),
}

/// JSON that has a `format`.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    match serde_json::from_slice(bytes).map_err(Unreadable::Damaged)? {
        Versioned { format: FORMAT } => serde_json::from_slice(bytes).map_err(Unreadable::Damaged),
        Versioned { format } => Err(Unreadable::Format { found: format, newest: FORMAT }),
    }
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Format { found, newest } => {
                write!(formatter, "it is in format {found}, and this Ecotone reads format {newest}")
            }
            Self::Damaged(error) => write!(formatter, "it is damaged ({error})"),
        }
    }
}
