//! A sweep overwrites only what Ecotone has written, and takes up what a failed start has left.

use std::{fs, path::Path, slice};

use ecotone_lab::{internal::TableFormat, merge};
use tempfile::tempdir;

use super::{HEAD, begin, column, rows_of};

const OWN: &str = "site,foxes\nnorth,12\n";

fn put(folder: &Path, files: &[&str]) {
    for file in files {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        fs::write(folder.join(file), OWN).unwrap();
    }
}

#[test]
fn a_folder_of_other_things_is_left_alone() {
    let projects: [&[&str]; 4] = [
        &["notes.txt"],
        &["runs/meadow-1/run.json"],
        &["runs/first.json", "scenarios/hill/scenario.toml", "runs.csv", "series.csv"],
        &["sweep.json"],
    ];
    for files in projects {
        let folder = tempdir().unwrap();
        let project = folder.path().join("project");
        put(&project, files);
        let shard = begin(folder.path(), HEAD, "shard").unwrap();
        for refusal in [begin(folder.path(), HEAD, "project"), merge(&[shard.folder().into()], &project)] {
            let refusal = refusal.err().unwrap().to_string();
            assert!(refusal.contains("; use a"), "{refusal}");
        }
        assert_eq!(fs::read_dir(&project).unwrap().count(), files.len());
        assert!(files.iter().all(|file| fs::read_to_string(project.join(file)).unwrap() == OWN));
    }
}

#[test]
fn no_table_takes_the_place_of_the_users_file() {
    for name in ["runs.csv", "series.csv", "rows.csv", "runs.parquet", "series.parquet", "rows.parquet"] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("sets.csv"), "plants.cap\n0.1\n").unwrap();
        let sweep = begin(folder.path(), format!("{HEAD}csv = \"sets.csv\""), "out").unwrap();
        let format = name.rsplit('.').next().unwrap().parse::<TableFormat>().ok();
        put(sweep.folder(), &[name]);
        assert!(sweep.tabulate(format).unwrap_err().to_string().contains(&format!("{name} is not a table")));
        assert_eq!(fs::read_to_string(sweep.folder().join(name)).unwrap(), OWN);

        fs::remove_file(sweep.folder().join(name)).unwrap();
        let written = sweep.tabulate(format).unwrap().tables;
        assert!(written.contains(&sweep.folder().join(name)));
        assert_eq!(sweep.tabulate(None).unwrap().tables, written);
    }
}

#[test]
fn files_that_only_share_a_name_with_a_sweeps_are_no_obstacle() {
    let folder = tempdir().unwrap();
    let sweep = begin(folder.path(), HEAD, "out").unwrap();
    let files = ["series.parquet", "rows.csv", ".lock"];
    put(sweep.folder(), &files);
    merge(slice::from_ref(&sweep.folder().into()), sweep.folder()).unwrap().tabulate(None).unwrap();
    assert!(files.iter().all(|file| fs::read_to_string(sweep.folder().join(file)).unwrap() == OWN));
}

#[test]
fn what_a_failed_start_has_left_is_no_obstacle() {
    let folder = tempdir().unwrap();
    let drafts =
        ["sweep.json.0123456789abcdef.new", "scenarios/672cf8918b5e75cb.0123456789abcdef.new/scenario.toml"];
    put(&folder.path().join("out"), &drafts);
    fs::create_dir(folder.path().join("out/runs")).unwrap();
    assert_eq!(column(&rows_of(&begin(folder.path(), HEAD, "out").unwrap()), "status"), ["missing"]);
}
