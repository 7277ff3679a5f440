//! Results that have been edited, with a checksum and in the first format, which has none.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ecotone_lab::{Sweep, internal::Shard, merge, report_sweep};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::{HEAD, Row, begin, column, folders::finish, rows_of, table};
use crate::runs::copy_of;

/// In the sample, the third run. Its foxes die out at tick 50.
const STARVING: &str = "runs/s12ba3af3e518-1.json";

fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/sweep-1")
}

fn copy_of_sample() -> TempDir {
    copy_of(&sample())
}

fn edit(file: &Path, change: impl FnOnce(&mut Value)) {
    let mut content = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    change(&mut content);
    fs::write(file, format!("{content:#}")).unwrap();
}

fn remove_checksum(result: &mut Value) {
    result.as_object_mut().unwrap().remove("checksum").unwrap();
}

fn merged_rows(folder: &Path) -> Vec<Row> {
    let out = tempdir().unwrap();
    rows_of(&merge(&[folder.into()], out.path()).unwrap())
}

#[test]
fn an_edited_result_is_damaged_and_says_so_with_or_without_its_checksum() {
    type Change = fn(&mut Value);
    let edits: [(Change, &str); 3] = [
        (
            |result| result["outcome"]["populations"][1]["counts"][1] = 3.into(),
            "changed since it was written",
        ),
        (remove_checksum, "its checksum is gone"),
        (
            |result| {
                remove_checksum(result);
                result["format"] = 1.into();
            },
            "its checksum is gone",
        ),
    ];
    for (change, reason) in edits {
        let folder = tempdir().unwrap();
        let sweep = begin(folder.path(), HEAD, "out").unwrap();
        finish(&sweep, 0, 2);
        let file = sweep.folder().join(format!("runs/{}.json", rows_of(&sweep)[0]["run_id"]));
        edit(&file, Value::sort_all_objects);
        assert_eq!(column(&rows_of(&sweep), "status"), ["ok"]);

        edit(&file, change);
        let row = &rows_of(&sweep)[0];
        assert!(row["status"] == "missing" && row["error"].contains(reason), "{row:?}");
        assert!(report_sweep(&sweep, &[]).unwrap().contains(reason));
        assert_eq!(column(&merged_rows(sweep.folder()), "status"), ["missing"]);
        assert_eq!(begin(folder.path(), HEAD, "out").unwrap().pending(Shard::WHOLE).unwrap().len(), 1);
    }
}

#[test]
fn a_sweep_in_the_first_format_opens_whole() {
    let copy = copy_of_sample();
    let expected = table(&sample().join("runs.csv"));
    assert_eq!(merged_rows(&sample()), expected);
    let in_place = merge(&[copy.path().into()], copy.path()).unwrap();
    assert_eq!(rows_of(&in_place), expected);
    assert!(report_sweep(&in_place, &[]).unwrap().contains("4 of 4"));

    fs::remove_file(copy.path().join("sweep.json")).unwrap();
    merge(&[sample()], copy.path()).unwrap();
    assert_eq!(fs::read(copy.path().join(STARVING)).unwrap(), fs::read(sample().join(STARVING)).unwrap());
    assert_eq!(rows_of(&Sweep::open(copy.path()).unwrap()), expected);
}

#[test]
fn a_new_result_needs_its_checksum_among_those_of_the_first_format_too() {
    let copy = copy_of_sample();
    fs::remove_file(copy.path().join(STARVING)).unwrap();
    let sweep = merge(&[sample()], copy.path()).unwrap();
    edit(&copy.path().join(STARVING), remove_checksum);
    assert_eq!(column(&rows_of(&sweep), "status"), ["ok", "ok", "missing", "ok"]);
}

#[test]
fn a_result_in_the_first_format_must_agree_with_itself_and_with_the_plan() {
    for (place, value) in [
        ("/outcome/populations/2/counts/1", json!(3)),
        ("/outcome/populations/2/extinct_at_tick", json!(null)),
        ("/outcome/populations/2/extinct_at_tick", json!(40)),
        ("/outcome/populations/1/counts/1", json!(0)),
        ("/outcome/ticks", json!(60)),
        ("/outcome/stopped", json!(false)),
        ("/outcome/tick_seconds", json!(0.2)),
        ("/outcome/state_hash", json!("same")),
        ("/values/species.fox.body.upkeep", json!(30)),
    ] {
        let copy = copy_of_sample();
        edit(&copy.path().join(STARVING), |result| *result.pointer_mut(place).unwrap() = value);
        assert_eq!(column(&merged_rows(copy.path()), "status"), ["ok", "ok", "missing", "ok"], "{place}");
    }
}

#[test]
fn an_edited_set_does_not_give_its_results_other_values() {
    let copy = copy_of_sample();
    edit(&copy.path().join("sweep.json"), |design| design["sets"][1]["values"][0] = 30.into());
    assert!(Sweep::open(copy.path()).err().unwrap().to_string().contains("values have been changed"));
}
