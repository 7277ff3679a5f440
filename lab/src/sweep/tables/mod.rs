//! The tables of a sweep. They are made from the files of its runs, one at a time, so memory does not grow with it.

mod csv_file;
mod parquet_file;
mod rows;

use std::{
    fs::File,
    path::{Path, PathBuf},
    str::FromStr,
};

use self::{csv_file::CsvFile, parquet_file::ParquetFile};
use super::{Design, Run, Status, Sweep};
use crate::LabError;

/// The sort of file that tables are written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Text, for anything.
    Csv,
    /// Typed and compressed, for long series.
    Parquet,
}

/// What the tables of a sweep hold.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tabulated {
    /// How many runs have a result.
    pub ok: usize,
    /// The runs that have failed.
    pub failed: Vec<Run>,
    /// The runs that have not ended.
    pub missing: Vec<Run>,
    /// The files.
    pub tables: Vec<PathBuf>,
}

struct Column {
    name: String,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Whole,
    Decimal,
    Truth,
}

/// It is empty, or of its column's kind.
enum Cell {
    Empty,
    Text(String),
    Whole(i64),
    Decimal(f64),
    Truth(bool),
}

/// A file that is being written. Nobody sees it until it is finished.
trait TableFile {
    fn add(&mut self, row: &[Cell]) -> Result<(), LabError>;
    fn finish(self: Box<Self>) -> Result<(), LabError>;
}

impl Sweep {
    /// Writes `runs.csv`, and the tables in `format` and in any that they had before, so that none is ever stale.
    #[doc(hidden)]
    pub fn tabulate(&self, format: Option<TableFormat>) -> Result<Tabulated, LabError> {
        // Or a shard that looked sooner could write later. Some network file systems have no locks.
        let lock = File::create(self.folder.join(".lock"));
        _ = lock.as_ref().map(File::lock);

        let Design { sets, seeds, .. } = Self::open(&self.folder)?.design;
        if (&sets, &seeds) != (&self.design.sets, &self.design.seeds) {
            let problem = "has been given another plan meanwhile. The results are kept, and `ecotone merge` writes the tables";
            return Err(LabError::Input(format!("{} {problem}", self.folder.display())));
        }

        let wants = |wanted, name| format == Some(wanted) || self.folder.join(name).exists();
        let has_parquet = wants(TableFormat::Parquet, "series.parquet");
        let has_csv = wants(TableFormat::Csv, "series.csv") || !has_parquet;
        let (layout, mut tally) = (rows::Layout::of(&self.design), Tabulated::default());
        let mut create = |files: [(bool, &str); 2], columns: &[Column]| -> Result<Vec<_>, LabError> {
            let paths =
                files.into_iter().filter(|&(wanted, _)| wanted).map(|(_, name)| self.folder.join(name));
            paths.map(|path| create(tally.tables.push_mut(path), columns)).collect()
        };
        let mut runs = create([(true, "runs.csv"), (has_parquet, "runs.parquet")], &layout.run_columns())?;
        let mut series =
            create([(has_csv, "series.csv"), (has_parquet, "series.parquet")], &rows::series_columns())?;

        for run in self.design.runs() {
            let status = self.status(run)?;
            add(&mut runs, &layout.run_row(run, &status))?;
            match status {
                Status::Ok(outcome) => {
                    rows::series(&self.design.run_id(run), &outcome)
                        .try_for_each(|row| add(&mut series, &row))?;
                    tally.ok += 1;
                }
                Status::Failed(_) => tally.failed.push(run),
                Status::Missing => tally.missing.push(run),
            }
        }
        series.into_iter().chain(runs).try_for_each(TableFile::finish)?;

        // With runs missing, other shards may have added to the folder meanwhile.
        let others = self.record_paths().count().saturating_sub(self.design.runs().len());
        if tally.missing.is_empty() && others > 0 {
            tracing::warn!(
                "the folder keeps runs that the plan no longer has ({others}); the tables leave them out"
            );
        }
        Ok(tally)
    }
}

fn create(path: &Path, columns: &[Column]) -> Result<Box<dyn TableFile>, LabError> {
    Ok(match path.extension().is_some_and(|extension| extension == "csv") {
        true => Box::new(CsvFile::create(path, columns)?),
        false => Box::new(ParquetFile::create(path, columns)?),
    })
}

fn add(files: &mut [Box<dyn TableFile>], row: &[Cell]) -> Result<(), LabError> {
    files.iter_mut().try_for_each(|file| file.add(row))
}

impl FromStr for TableFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_lowercase() {
            "csv" => Ok(Self::Csv),
            "parquet" => Ok(Self::Parquet),
            _ => Err("expected csv or parquet"),
        }
    }
}
