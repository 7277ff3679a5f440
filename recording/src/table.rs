//! A CSV file that is written row by row.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::RecordingError;

pub(crate) struct Table {
    path: PathBuf,
    writer: csv::Writer<File>,
}

impl Table {
    /// Every table starts with the columns `tick` and `seconds`.
    pub fn create(folder: &Path, file: &str, columns: &[&str]) -> Result<Self, RecordingError> {
        let path = folder.join(file);
        let file = File::create_new(&path).map_err(|error| RecordingError::writing(&path, error))?;
        let mut table = Self { path, writer: csv::WriterBuilder::new().has_headers(false).from_writer(file) };
        table.row(("tick", "seconds", columns))?;
        Ok(table)
    }

    /// Tuples and slices within `row` are laid out flat.
    pub fn row(&mut self, row: impl Serialize) -> Result<(), RecordingError> {
        self.writer.serialize(row).map_err(|error| RecordingError::writing(&self.path, error))
    }

    pub fn flush(&mut self) -> Result<(), RecordingError> {
        self.writer.flush().map_err(|error| RecordingError::writing(&self.path, error))
    }
}
