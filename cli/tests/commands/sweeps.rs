//! Sweeps: whole, in shards, killed, and with runs that fail.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    thread::sleep,
    time::{Duration, SystemTime},
};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::process::{Running, outputs_in, result_in};

const GLADE: &str = "\
terrain = { width = 40, depth = 40, island = false }
species.rabbit = { count = 30, grazes = [\"grass\"] }
species.fox = { count = 4, prey.rabbit = { adult = 0.3 } }
";
/// At the higher upkeep the foxes starve.
const PLAN: &str = "\
scenario = \"glade.toml\"
seconds = 30
seeds = 3
stop_at_extinction = \"fox\"

[vary]
\"species.fox.body.upkeep\" = [0.5, 40]
\"species.rabbit.mind\" = [\"reactive\", \"bdi-rabbit\"]
";

fn study(plan: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("glade.toml"), GLADE).unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    folder
}

fn tables(sweep: &Path) -> [String; 2] {
    ["runs.csv", "series.csv"].map(|name| fs::read_to_string(sweep.join(name)).unwrap())
}

fn rows(sweep: &Path) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(sweep.join("runs.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

/// When each run's result was written.
fn results(sweep: &Path) -> BTreeMap<String, SystemTime> {
    let files = fs::read_dir(sweep.join("runs")).into_iter().flatten().flatten();
    let named = files.map(|file| (file.file_name().into_string().unwrap(), file));
    let whole = named.filter(|(name, _)| name.ends_with(".json"));
    whole.map(|(name, file)| (name, file.metadata().unwrap().modified().unwrap())).collect()
}

/// The exit status, and the last line.
fn ending(folder: &Path, line: &str) -> (i32, Value) {
    let (status, out, log) = outputs_in(folder, &format!("{line} --json"));
    (status, serde_json::from_str(out.lines().last().expect(&log)).unwrap())
}

#[test]
fn the_tables_are_the_same_in_one_go_and_in_three_shards_whether_they_share_a_folder_or_not() {
    let study = study(PLAN);
    let folder = study.path();
    assert_eq!(result_in(folder, "sweep plan.toml --out whole --threads 2 --jobs 1")["ok"], 12);
    let at_once = [1, 2, 3]
        .map(|shard| Running::start_in(folder, &format!("sweep plan.toml --out shared --shard {shard}/3")));
    assert_eq!(at_once.map(|shard| shard.finish()["ran"].as_u64()), [Some(4); 3]);
    assert_eq!(tables(&folder.join("shared")), tables(&folder.join("whole")));

    for shard in 1..=3 {
        result_in(folder, &format!("sweep plan.toml --out part{shard} --shard {shard}/3"));
    }
    let (status, two) = ending(folder, "merge part1 part3 --out merged");
    assert_eq!((status, two["missing_runs"].as_array().unwrap().len()), (1, 4));
    assert!(
        results(&folder.join("part2"))
            .contains_key(&format!("{}.json", two["missing_runs"][0].as_str().unwrap()))
    );
    result_in(folder, "merge merged part2");
    assert_eq!(tables(&folder.join("merged")), tables(&folder.join("whole")));
}

#[test]
fn a_sweep_that_is_killed_goes_on_with_what_is_missing() {
    let study = study(&PLAN.replace("seeds = 3", "seeds = 8"));
    let folder = study.path();
    let killed = study.path().join("killed");
    let mut sweep = Running::start_in(folder, "sweep plan.toml --out killed --threads 1");
    while results(&killed).len() < 6 {
        assert!(sweep.child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(1));
    }
    drop(sweep);
    let kept = results(&killed);
    assert!(kept.len() < 32);
    assert_eq!(kept.keys().filter(|name| name.ends_with("-1.json")).count(), 4);
    assert_eq!(result_in(folder, "sweep plan.toml --out killed --dry-run")["to_do"], 32 - kept.len());
    assert_eq!(result_in(folder, "sweep plan.toml --out killed")["ran"], 32 - kept.len());
    assert!(kept.iter().all(|(name, written)| results(&killed)[name] == *written));
    result_in(folder, "sweep plan.toml --out whole");
    assert_eq!(tables(&killed), tables(&folder.join("whole")));

    fs::write(folder.join("glade.toml"), GLADE.replace("30", "31")).unwrap();
    let (status, _, log) = outputs_in(folder, "sweep plan.toml --out killed");
    assert!(status == 2 && log.contains("`species.rabbit.count` was 30, and is 31"), "{log}");
}

#[test]
fn a_row_is_the_run_that_its_values_give_and_can_be_recorded() {
    let study = study(&PLAN.replace("seeds = 3", "seeds = [5]"));
    let folder = study.path();
    result_in(folder, "sweep plan.toml --out out");
    let [_, lasting, _, starving] = &rows(&folder.join("out"))[..] else { panic!() };
    assert_eq!(["seconds", "fox_extinct_at", "fox_censored"].map(|name| &lasting[name]), ["30", "", "true"]);
    assert_eq!(
        ["fox_count", "fox_censored", "rabbit_censored"].map(|name| &starving[name]),
        ["0", "false", "true"]
    );
    assert!(starving["seconds"] == starving["fox_extinct_at"] && starving["seconds"] != "30");

    let flags = "--seed 5 --set species.fox.body.upkeep=40 --set species.rabbit.mind=bdi-rabbit";
    let ticks: u64 = starving["ticks"].parse().unwrap();
    let [before, alone] =
        [ticks - 1, ticks].map(|ticks| result_in(folder, &format!("run glade.toml {flags} --ticks {ticks}")));
    assert_eq!(alone["state_hash"], *starving["state_hash"]);
    assert!(before["populations"]["fox"].as_u64().unwrap() > 0);

    // The sweep has its own copy.
    fs::remove_file(folder.join("glade.toml")).unwrap();
    let recorded = result_in(folder, &format!("rerun out {}", starving["run_id"]));
    let run = recorded["run"].as_str().unwrap();
    assert_eq!(result_in(folder, &format!("replay {run}"))["state_hash"], alone["state_hash"]);
    assert!(!Running::start_in(folder, &format!("view {run} --listen 127.0.0.1:0")).address().is_empty());
    result_in(folder, "report out");
    assert!(fs::read_to_string(folder.join("out/report.html")).unwrap().contains("died out in 1 of 1 runs"));
}

#[test]
fn a_dry_run_names_each_set_that_would_fail_and_a_sweep_goes_on_past_them() {
    let vary = "species.fox.count = [4, -1]\nterrain.classes = [{ water = 0.3 }, { water = 1, sand = 1, grass = 1, mountain = 1 }]";
    let study = study(&format!("scenario = \"glade.toml\"\nticks = 5\nseeds = 1\n[vary]\n{vary}"));
    let folder = study.path();
    let (status, _, log) = outputs_in(folder, "sweep plan.toml --out out --dry-run");
    assert!(status == 2 && log.contains("3 of 4 sets cannot run") && !folder.join("out").exists(), "{log}");

    let (status, summary) = ending(folder, "sweep plan.toml --out out");
    assert_eq!((status, summary["ok"].as_u64(), summary["failed"].as_u64()), (1, Some(1), Some(3)));
    for row in &rows(&folder.join("out"))[1..] {
        assert_eq!(
            ["status", "fox_count", "fox_extinct_at", "fox_censored"].map(|name| &row[name]),
            ["failed", "", "", ""]
        );
        assert!(!row["error"].is_empty());
    }
}

#[test]
fn neither_a_mind_that_crashes_nor_a_control_is_an_extinction() {
    let vary = "species.fox.count = [0]\nspecies.rabbit.mind = [\"unlucky.asl\", \"sum.asl\", \"typo.asl\", \"deep.asl\"]";
    let study = study(&format!(
        "scenario = \"glade.toml\"\nticks = 30\nseeds = 1\nstop_at_extinction = true\n[vary]\n{vary}"
    ));
    let minds = [("unlucky", "?lucky"), ("sum", "X = foo + 1"), ("typo", "!og"), ("deep", "!go; true")];
    for (name, body) in minds {
        fs::write(study.path().join(format!("{name}.asl")), format!("!go. +!go <- {body}.")).unwrap();
    }
    let (status, _, log) = outputs_in(study.path(), "sweep plan.toml --out out");
    assert!(status == 1 && log.contains("has warnings") && log.contains("lucky"), "{log}");
    let rows = rows(&study.path().join("out"));
    assert_eq!(
        ["status", "ticks", "fox_extinct_at", "fox_censored"].map(|name| &rows[0][name]),
        ["ok", "30", "", ""]
    );
    for row in rows[1..].iter() {
        assert!(row["error"].starts_with("the mind of agent 1 crashed"), "{row:?}");
    }
    assert!(
        outputs_in(study.path(), "check typo.asl --json")
            .1
            .contains("no plan is for `!og` with 0 arguments; did you mean `go`?")
    );
}

#[test]
fn an_edited_result_is_named_and_done_again_and_the_users_table_stops_a_sweep_before_its_runs() {
    let study = study("scenario = \"glade.toml\"\nticks = 5\nseeds = 1");
    let folder = study.path();
    let out = study.path().join("out");
    result_in(folder, "sweep plan.toml --out out");
    let sound = tables(&out);
    let file = out.join(format!("runs/{}.json", rows(&out)[0]["run_id"]));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("[30,", "[31,")).unwrap();
    let (status, _, log) = outputs_in(folder, "merge out --out all");
    assert!(status == 1 && log.contains("is damaged (it has been changed"), "{log}");

    fs::write(out.join("series.csv"), "mine").unwrap();
    let (status, _, log) = outputs_in(folder, "sweep plan.toml --out out");
    assert!(status == 2 && log.contains("series.csv is not a table"), "{log}");
    fs::rename(out.join("series.csv"), out.join("mine.csv")).unwrap();
    assert_eq!(result_in(folder, "sweep plan.toml --out out")["ran"], 1);
    assert_eq!(tables(&out), sound);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_crashes_has_failed_and_one_that_is_interrupted_is_missing() {
    use rustix::process::{Pid, Signal, kill_process};

    let study = study("scenario = \"glade.toml\"\nticks = 4_000_000_000\nsample_seconds = 1000\nseeds = 2");
    let mut sweep = Running::start_in(study.path(), "sweep plan.toml --out out --threads 1");
    let children = format!("/proc/{0}/task/{0}/children", sweep.child.id());
    let child_other_than = |known: i32| loop {
        match fs::read_to_string(&children).unwrap().trim().parse() {
            Ok(child) if child != known => break child,
            _ => sleep(Duration::from_millis(5)),
        }
    };
    let first = child_other_than(0);
    kill_process(Pid::from_raw(first).unwrap(), Signal::KILL).unwrap();
    let second = child_other_than(first);
    sweep.interrupt();
    sweep.last_line();
    assert_eq!(sweep.child.wait().unwrap().code(), Some(1));

    let [crashed, interrupted] = &rows(&study.path().join("out"))[..] else { panic!() };
    assert_eq!(
        [&crashed["status"], &crashed["fox_extinct_at"], &interrupted["status"]],
        ["failed", "", "missing"]
    );
    assert!(crashed["error"].contains("killed"));
    // It would otherwise run for hours.
    while fs::read(format!("/proc/{second}/cmdline")).is_ok_and(|line| !line.is_empty()) {
        sleep(Duration::from_millis(5));
    }
}
