//! The rows of a CSV file that have not been written yet, and finding where a file's rows pass a tick.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use serde::Serialize;

/// Far more than any row has.
const LONGEST_LINE: u64 = 16 << 20;

pub(crate) struct Table(csv::Writer<Vec<u8>>);

impl Default for Table {
    fn default() -> Self {
        Self(csv::WriterBuilder::new().has_headers(false).flexible(true).from_writer(Vec::new()))
    }
}

impl Table {
    /// Tuples and slices within `row` are laid out flat.
    pub fn row(&mut self, row: impl Serialize) {
        self.0.serialize(row).expect("numbers and text always make a row");
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(self).0.into_inner().unwrap_or_default()
    }
}

/// Where the last whole row of a tick before `tick` ends, or else the header. Whatever damage lies before that stays.
pub(crate) fn length_before(path: &Path, tick: u64) -> io::Result<u64> {
    let (mut file, mut line, mut length, mut kept) = (BufReader::new(File::open(path)?), Vec::new(), 0, 0);
    while file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        let first_cell = line.split(|&byte| byte == b',').next().and_then(|cell| str::from_utf8(cell).ok());
        let is_early = first_cell
            .and_then(|cell| cell.trim_matches('"').parse::<u64>().ok())
            .is_some_and(|row| row < tick);
        // A power cut can leave zeros in place of the last rows.
        let is_whole = line.ends_with(b"\n") && !line.contains(&0);
        if length == 0
            && !(is_whole && first_cell.is_some_and(|cell| cell.trim_matches(['"', '\u{feff}']) == "tick"))
        {
            break;
        }
        length += line.len() as u64;
        if is_whole && (is_early || kept == 0) {
            kept = length;
        }
        line.clear();
    }
    let problem =
        "it does not start with the column `tick`, in UTF-8 with commas, so rows cannot be added to it";
    if kept == 0 { Err(io::Error::other(problem)) } else { Ok(kept) }
}
