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

/// The length of the header and of the whole rows of the ticks before `tick`.
pub(crate) fn length_before(path: &Path, tick: u64) -> io::Result<u64> {
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    let (mut length, mut kept, mut is_quoting) = (0, 0, false);
    while file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let digits = line.iter().skip_while(|&&byte| byte == b'"').take_while(|byte| byte.is_ascii_digit());
        let first_cell = digits.map(|&digit| char::from(digit)).collect::<String>().parse::<u64>();
        // A power cut can leave zeros in place of the last rows.
        if line.contains(&0) || (!is_quoting && first_cell.is_ok_and(|row| row >= tick)) {
            break;
        }
        is_quoting ^= line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        length += line.len() as u64;
        kept = if is_quoting { kept } else { length };
        line.clear();
    }
    if kept == 0 { Err(io::Error::other("it has no header in UTF-8")) } else { Ok(kept) }
}
