//! What is kept of a server's recordings, and what makes way.

use std::{fs, path::Path};

use tempfile::tempdir;

use crate::{
    process::{Running, refusal_in, result_in},
    recordings::LOCKSTEP,
};

/// Each such run takes a little more than its budget.
fn serve(folder: &Path) -> String {
    let line = format!("serve meadow --runs runs --keep-mb 1 --checkpoint-seconds 3 --ticks 90 {LOCKSTEP}");
    result_in(folder, &line)["run"].as_str().unwrap().into()
}

#[test]
fn a_resume_drops_nothing_unless_it_is_given_a_budget() {
    let folder = tempdir().unwrap();
    let run = serve(folder.path());
    let first_tick = || result_in(folder.path(), &format!("replay {run}"))["first_tick"].as_u64().unwrap();
    let recorded_from = first_tick();
    result_in(folder.path(), &format!("resume {run} --ticks 120"));
    assert_eq!(first_tick(), recorded_from);
    result_in(folder.path(), &format!("resume {run} --ticks 30 --keep-mb 1"));
    assert!(first_tick() > 120);
}

#[test]
fn disposable_runs_make_way_but_none_that_somebody_wants() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let path = |run: &str| folder.path().join(run);
    let mut going = Running::start_in(
        folder.path(),
        "serve meadow --runs runs --keep-mb 1 --paused --listen 127.0.0.1:0",
    );
    let mut wanted = vec![going.line()["run"].as_str().unwrap().to_owned(), "runs/meadow-2".into()];
    here(&format!("serve meadow --ticks 1 --out runs/meadow-2 {LOCKSTEP}"));
    for command in ["resume RUN --ticks 0", "fork RUN --tick 90 --ticks 0 --out fork", "report RUN"] {
        let run = serve(folder.path());
        here(&command.replace("RUN", &run));
        wanted.push(run);
    }
    fs::rename(path(&serve(folder.path())), path("runs/best")).unwrap();
    wanted.push("runs/best".into());

    let unwanted = [(); 4].map(|()| serve(folder.path()));
    assert!(!path(&unwanted[0]).exists() && path(&unwanted[2]).exists() && path(&unwanted[3]).exists());
    assert_eq!(serve(folder.path()), "runs/meadow-10", "a number is not used again");
    for run in wanted {
        assert_eq!(here(&format!("replay {run}"))["verified"], true, "{run}");
    }
}

#[test]
fn a_report_replaces_only_a_report() {
    let folder = tempdir().unwrap();
    result_in(folder.path(), "run rabbits --ticks 1 --out run");
    for _ in 0..2 {
        result_in(folder.path(), "report run");
    }
    let path = folder.path().join("run/report.html");
    fs::write(&path, "<h1>My thesis</h1>").unwrap();
    assert!(refusal_in(folder.path(), "report run").contains("not a report of Ecotone's"));
    assert_eq!(fs::read_to_string(path).unwrap(), "<h1>My thesis</h1>");
}
