//! Reads a run's CSV tables a row at a time.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use crate::LabError;

/// No measure in a recording comes near this, and sums and spans of such numbers stay finite.
const MAX_NUMBER: f64 = 1e15;
/// A message quotes no more of a cell than this.
const QUOTED_CHARACTERS: usize = 60;
const ADVICE: &str = "save the table as CSV in UTF-8, with commas between the columns";

/// One CSV file with a header.
pub(crate) struct CsvTable {
    pub path: PathBuf,
    /// Its writer is still at work or was killed, so it may end anywhere.
    pub unfinished: bool,
}

/// The text under one heading in one row.
#[derive(Clone, Copy)]
pub(crate) struct CsvCell<'row> {
    column: &'static str,
    pub text: &'row str,
}

impl CsvTable {
    /// Hands `visit` the cells under `columns` in each row. Its errors are given the file and the line.
    pub fn scan<const N: usize>(
        &self,
        columns: [&'static str; N],
        mut visit: impl FnMut([CsvCell; N]) -> Result<(), String>,
    ) -> Result<(), LabError> {
        let mut header = None;
        self.for_each_record(|record| {
            let Some((width, indices)) = header else {
                header = Some((record.len(), locate(columns, record)?));
                return Ok(());
            };
            if record.len() != width {
                return Err(format!("the header has {width} cells, and this row has {}", record.len()));
            }
            let mut cells = columns.map(|column| CsvCell { column, text: "" });
            for (cell, index) in cells.iter_mut().zip(indices) {
                cell.text = str::from_utf8(record[index].trim_ascii())
                    .map_err(|_| format!("`{}` is in an unknown encoding; {ADVICE}", cell.column))?;
            }
            // R saves an empty cell as NA. Only a killer's and a flock's measures can be empty.
            for cell in cells
                .iter_mut()
                .filter(|cell| cell.text == "NA" && !["species", "measure"].contains(&cell.column))
            {
                cell.text = "";
            }
            visit(cells)
        })?;
        if header.is_none() && !self.unfinished {
            return Err(LabError::reading(&self.path, "it is empty"));
        }
        Ok(())
    }

    /// Leaves out empty rows, and a last row that the writer did not finish.
    fn for_each_record(
        &self,
        mut visit: impl FnMut(&ByteRecord) -> Result<(), String>,
    ) -> Result<(), LabError> {
        let (file, length) = open(&self.path).map_err(|error| LabError::reading(&self.path, error))?;
        // With a line feed added, and no other terminator, the reader stands at the start of a line after every
        // record. That keeps line numbers right under CRLF, and shows which record lacked its own line feed.
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(file.take(length).chain(&b"\n"[..]));
        let mut record = ByteRecord::new();
        while reader.read_byte_record(&mut record).map_err(|error| LabError::reading(&self.path, error))? {
            let text = record.as_slice();
            let end = reader.position();
            let (line, outcome) = if text.contains(&b'\n') {
                let line = record.position().map_or(1, csv::Position::line);
                (line, Err("a quotation mark opens here and does not close on this line".into()))
            } else if text.trim_ascii().is_empty() || (self.unfinished && end.byte() > length) {
                continue;
            } else {
                (end.line() - 1, visit(&record))
            };
            outcome.map_err(|problem| LabError::Row { path: self.path.clone(), line, problem })?;
        }
        Ok(())
    }
}

fn open(path: &Path) -> std::io::Result<(File, u64)> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((file, length))
}

/// Where each of `columns` is in the header.
fn locate<const N: usize>(columns: [&str; N], header: &ByteRecord) -> Result<[usize; N], String> {
    if header.as_slice().trim_ascii().contains(&b'\r') {
        return Err(format!("the lines do not end in line feeds; {ADVICE}"));
    }
    let first = quoted(&String::from_utf8_lossy(&header[0]));
    let mut indices = [0; N];
    for (index, column) in indices.iter_mut().zip(columns) {
        *index = header
            .iter()
            .position(|heading| heading.trim_ascii().eq_ignore_ascii_case(column.as_bytes()))
            .ok_or_else(|| format!("the header has no column `{column}` (its first is {first}); {ADVICE}"))?;
    }
    Ok(indices)
}

impl CsvCell<'_> {
    /// A whole number, also as pandas and R save it: `1200.0` or `1e+05`. Not `1.000`, which may mean a thousand.
    pub fn integer(self) -> Result<u64, String> {
        let scientific = || {
            let number = self.number().ok().filter(|_| self.text.contains(['e', 'E']))?;
            if number.fract() == 0.0 { Some(number as u64) } else { None }
        };
        let plain = self.text.strip_suffix(".0").unwrap_or(self.text).parse().ok();
        plain.or_else(scientific).ok_or_else(|| self.is_not("a whole number such as 1200"))
    }

    /// A number that is not negative.
    pub fn number(self) -> Result<f64, String> {
        let number = self.text.parse().ok().filter(|number| (0.0..MAX_NUMBER).contains(number));
        number.ok_or_else(|| self.is_not("a number such as 0 or 1.25"))
    }

    /// The complaint that this cell does not hold what was `expected`.
    pub fn is_not(self, expected: &str) -> String {
        format!("`{}` is {}, which is not {expected}", self.column, quoted(self.text))
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(QUOTED_CHARACTERS).collect::<String>())
}
