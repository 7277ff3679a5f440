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

/// A file or a folder that is being written, under a name that no other process has on any machine. It is deleted when
/// dropped, unless it has been renamed to its destination.
pub(super) struct PendingPath {
    pub path: PathBuf,
    destination: PathBuf,
}

impl PendingPath {
    pub const ENDING: &str = ".new";

    pub fn of(destination: &Path) -> Self {
        let path = destination.with_added_extension(Manifest::new_run_id() + Self::ENDING);
        Self { path, destination: destination.into() }
    }

    pub fn create(&self) -> Result<BufWriter<File>, LabError> {
        File::create(&self.path).map(BufWriter::new).map_err(|error| self.failure(error))
    }

    /// Renames the file to its destination, once all that was written to `file` is safe.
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

impl Drop for PendingPath {
    fn drop(&mut self) {
        // After a rename there is nothing to remove.
        _ = fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path));
    }
}

/// A reader sees all of the file or none of it, whenever this process is killed.
pub(super) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), LabError> {
    let pending = PendingPath::of(path);
    let mut file = pending.create()?;
    file.write_all(bytes).map_err(|error| pending.failure(error))?;
    pending.keep_file(file)
}

pub(super) enum Unreadable {
    Format { found: u32, newest: u32 },
    Damaged(serde_json::Error),
}

/// Reads JSON whose `format` must be this Ecotone's.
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
