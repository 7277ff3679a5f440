//! The rows of a CSV file that have not been written yet, and finding where a file's rows pass a tick.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use serde::Serialize;

/// Far more than any row has.
const MAX_LINE: u64 = 16 << 20;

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

/// Where the rows of the ticks before `tick` end. Whatever damage lies before that stays. It fails if the table has
/// been saved in such a way that cutting it there would lose a row or keep one twice.
pub(crate) fn length_before(path: &Path, tick: u64) -> io::Result<u64> {
    let refuse = |problem: &str| Err(io::Error::other(format!("{problem}, so rows cannot be added to it")));
    let mut file = BufReader::new(File::open(path)?);
    let mut line = Vec::new();
    let mut length = 0;
    let mut kept = 0;
    let mut has_later = false;
    let mut has_stray = false;
    while file.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        let first_cell =
            line.iter().position(|&byte| byte == b',').and_then(|end| str::from_utf8(&line[..end]).ok());
        let first_cell = first_cell.unwrap_or_default().trim_matches(['"', ' ', '\u{feff}']);
        // A crash can cut the last row short, and a power cut can leave zeros in place of the last few.
        let is_whole = line.ends_with(b"\n") && !line.contains(&0);
        length += line.len() as u64;
        match first_cell.parse::<f64>() {
            _ if kept == 0 && is_whole && first_cell.eq_ignore_ascii_case("tick") => kept = length,
            _ if kept == 0 => break,
            Ok(row) if row >= tick as f64 => has_later |= is_whole,
            Ok(_) if has_later => return refuse("its rows are not in the order of their ticks"),
            Ok(_) if !line.ends_with(b"\n") => return refuse("its last row has no line end"),
            Ok(_) => (kept, has_stray) = (length, false),
            Err(_) => has_stray |= is_whole && line.iter().any(u8::is_ascii_alphanumeric),
        }
        line.clear();
    }
    match (kept, has_stray) {
        (0, _) => refuse("it does not start with the column `tick`, in UTF-8 with commas"),
        (_, true) => refuse("one of its last rows has no tick"),
        _ => Ok(kept),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_cut_after_its_early_rows_or_not_at_all() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cut = |text: &str| {
            std::fs::write(&file, text).unwrap();
            length_before(file.path(), 30)
                .map(|length| text[..length as usize].to_owned())
                .map_err(|error| error.to_string())
        };
        for kept in
            ["tick,x\n", "tick,x\n1,a\n29,b\n", "\u{feff}\"Tick\",x\r\n1.0,a\r\n", "tick,x\n\0\"?\n2,b\n"]
        {
            for rest in ["", "30,c\n31,d\n", "30,c\n3", "\0\0\0", ",\n"] {
                assert_eq!(cut(&format!("{kept}{rest}")).as_deref(), Ok(kept));
            }
        }
        let faults = [
            ("tick;x\n", "start with"),
            ("tick,x\n1,a", "line end"),
            ("tick,x\n40,a\n2,b\n", "order"),
            ("tick,x\n1,a\nsum,9\n", "no tick"),
        ];
        for (text, problem) in faults {
            assert!(cut(text).is_err_and(|error| error.contains(problem)), "{text}");
        }
    }
}
