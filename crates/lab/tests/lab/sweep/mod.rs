//! Plans, and the folders and reports of sweeps. The runs themselves are tested through the command.

mod edits;
mod folders;
mod ownership;
mod plans;
mod sheets;

use std::{collections::BTreeMap, fs, path::Path};

use ecotone_lab::{LabError, Sweep, internal::PreparedSweep};
use tempfile::tempdir;

const HEAD: &str = "ticks = 10\nseeds = 1\n";

type Row = BTreeMap<String, String>;

fn begin(folder: &Path, plan: impl AsRef<[u8]>, out: &str) -> Result<Sweep, LabError> {
    fs::write(folder.join("plan.toml"), plan).unwrap();
    PreparedSweep::read(&folder.join("plan.toml"), &BTreeMap::new())?.begin(&folder.join(out))
}

fn rows_of(sweep: &Sweep) -> Vec<Row> {
    sweep.tabulate(None).unwrap();
    table(&sweep.folder().join("runs.csv"))
}

fn table(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// The rows of a plan before any has run, or the complaint. `sheet` is saved beside it as sets.csv.
fn rows_with(plan: impl AsRef<[u8]>, sheet: impl AsRef<[u8]>) -> Result<Vec<Row>, String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("sets.csv"), sheet).unwrap();
    let sweep =
        begin(folder.path(), plan, "out").inspect_err(|error| assert!(error.is_bad_input(), "{error}"));
    sweep.map(|sweep| rows_of(&sweep)).map_err(|error| error.to_string())
}

fn rows(plan: &str) -> Vec<Row> {
    rows_with(plan, "").unwrap()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
