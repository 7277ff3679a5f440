//! Minds that are slow, that fail, or that are gone.

use std::{fs, path::Path, process::Stdio, thread::sleep, time::Duration};

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{
    process::{Running, ecotone, refusal_in, result, result_in, status_when},
    recordings::{LOCKSTEP, PACK, assert_same_end},
    running::table,
};

const FAST: &str = "--listen 127.0.0.1:0 --pace max";

fn wanderers(address: &str) -> Running {
    Running::start(&format!("agents --server {address} --species fox --mind wanderer --name foxes"))
}

/// Runs a server to its end, with wandering foxes from a process of their own.
fn with_wanderers(folder: &Path, line: &str) -> Value {
    let mut server = Running::start_in(folder, line);
    let _foxes = wanderers(&server.address());
    server.finish()
}

fn has_played(status: &Value) -> bool {
    status["clients"][0]["decisions"].as_u64() > Some(50)
}

fn losses(summary: &Value) -> Vec<(&str, &str)> {
    let lost = summary["lost"].as_array().unwrap();
    lost.iter().map(|one| (one["species"].as_str().unwrap(), one["cause"].as_str().unwrap())).collect()
}

#[test]
fn a_run_goes_on_with_the_mind_that_drove_it_or_with_one_that_is_named() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let served = |line: &str| with_wanderers(folder.path(), line);
    let straight = served(&format!("serve {PACK} --ticks 200 --wait-for 1 {LOCKSTEP}"));
    served(&format!("serve {PACK} --ticks 100 --out run --wait-for 1 {LOCKSTEP}"));
    for line in ["resume run --ticks 1", "fork run --tick 0", "fork run --tick 50", "fork run --tick 100"] {
        let log = refusal_in(folder.path(), line);
        assert!(
            log.contains("`fox` was driven by \"wanderer\"") && log.contains("--mind fox=bdi-pack"),
            "{log}"
        );
    }
    assert!(refusal_in(folder.path(), "resume run --mind fox=reactive").contains("`ecotone fork`"));
    assert!(!folder.path().join("run-fork-1").exists());

    // With a port it waits unasked, for that mind and no other, and keeps its lack of a deadline.
    let mut server =
        Running::start_in(folder.path(), "fork run --tick 0 --ticks 1 --out waiting --listen 127.0.0.1:0");
    let address = server.address();
    let _scenario_minds = Running::start(&format!("agents --server {address}"));
    let status = status_when(&address, |status| status["clients"][0].is_object());
    assert_eq!(json!([status["tick"], status["clients_wanted"], status["deadline_ms"]]), json!([0, 1, null]));
    drop(server);
    assert!(refusal_in(folder.path(), "resume waiting").contains("wanderer"));
    assert_same_end(&served(&format!("fork run --tick 0 --ticks 200 {FAST}")), &straight);
    assert_same_end(&served(&format!("resume run --ticks 100 {FAST}")), &straight);

    here("fork run --tick 50 --mind fox=bdi-pack --out tame");
    let diff = here("diff run tame");
    assert_eq!(
        json!([diff["outside_minds"][0][0]["name"], diff["outside_minds"][1]]),
        json!(["wanderer", []])
    );
    here("resume run --ticks 10 --mind fox=bdi-pack");
    assert_eq!(here("resume run --ticks 10")["ticks"], 220);
}

#[test]
fn a_world_that_is_not_in_real_time_waits_for_a_slow_mind_unless_a_deadline_is_stated() {
    let folder = tempdir().unwrap();
    let with_a_nap = |more: &str| {
        let line = format!("serve {PACK} --listen 127.0.0.1:0 --pace 20 --patience 120 --wait-for 1 {more}");
        let mut server = Running::start_in(folder.path(), &line);
        let address = server.address();
        let foxes = wanderers(&address);
        status_when(&address, has_played);
        foxes.signal(Signal::STOP);
        let status = status_when(&address, |status| {
            status["waited_seconds"].as_f64() > Some(0.5)
                || status["lost"][0]["agent_seconds"].as_f64() > Some(50.0)
        });
        foxes.signal(Signal::CONT);
        status_when(&address, |later| later["tick"].as_u64() > status["tick"].as_u64());
        server.interrupt();
        (status, server.finish())
    };
    let (_, waited) = with_a_nap("");
    let line = format!("serve {PACK} --ticks {} --wait-for 1 {LOCKSTEP}", waited["ticks"]);
    assert_same_end(&waited, &with_wanderers(folder.path(), &line));
    assert_eq!(json!([waited["missed_deadlines"], waited["lost"]]), json!([0, []]));

    let (status, hurried) = with_a_nap("--deadline 100 --out run");
    assert_eq!([losses(&status), losses(&hurried)], [[("fox", "late")]; 2]);
    let rows = table(&folder.path().join("run/losses.csv"));
    let seconds: f64 = rows.iter().map(|row| row["agent_seconds"].parse::<f64>().unwrap()).sum();
    assert!((seconds - hurried["lost"][0]["agent_seconds"].as_f64().unwrap()).abs() < 1e-3);
}

#[test]
fn a_mind_that_stays_silent_is_dropped_after_the_patience_and_its_stand_in_is_counted() {
    let mut server =
        Running::start(&format!("serve {PACK} --listen 127.0.0.1:0 --pace 20 --patience 3 --wait-for 1"));
    let address = server.address();
    let foxes = wanderers(&address);
    status_when(&address, has_played);
    foxes.signal(Signal::STOP);
    let status = status_when(&address, |status| status["lost"][0]["agent_seconds"].as_f64() > Some(50.0));
    assert_eq!((losses(&status), &status["clients"]), (vec![("fox", "replaced")], &json!([])));

    // The count stops when the mind is back.
    foxes.signal(Signal::CONT);
    let back = status_when(&address, has_played);
    let later = status_when(&address, |status| status["tick"].as_u64() > back["tick"].as_u64());
    assert_eq!(later["lost"][0]["agent_seconds"], back["lost"][0]["agent_seconds"]);
}

#[test]
fn a_run_with_no_deadline_stops_when_its_mind_is_gone_for_good_and_resumes_to_the_same_history() {
    let folder = tempdir().unwrap();
    let line = format!(
        "serve {PACK} --out run --listen 127.0.0.1:0 --pace 20 --deadline none --patience 0.5 --wait-for 1 --json"
    );
    let mut server = Running::spawn(ecotone(&line).current_dir(&folder).stderr(Stdio::piped()));
    let address = server.address();
    let foxes = wanderers(&address);
    status_when(&address, has_played);
    drop(foxes);
    let (status, log) = server.ending();
    assert!(
        status == 1 && log.contains("`fox` lost its mind") && log.contains("ecotone resume run"),
        "{log}"
    );

    let resumed = with_wanderers(folder.path(), &format!("resume run --ticks 30 {FAST}"));
    let line = format!("serve {PACK} --ticks {} --wait-for 1 {LOCKSTEP}", resumed["ticks"]);
    assert_same_end(&resumed, &with_wanderers(folder.path(), &line));
}

#[test]
fn a_run_with_no_deadline_stands_still_for_a_mind_that_comes_back() {
    let line =
        format!("serve {PACK} --listen 127.0.0.1:0 --pace 20 --deadline none --patience 120 --wait-for 1");
    let mut server = Running::start(&line);
    let address = server.address();
    let foxes = wanderers(&address);
    status_when(&address, has_played);
    drop(foxes);
    let held = status_when(&address, |status| status["clients_wanted"] == 1);
    sleep(Duration::from_millis(300));
    let later = result(&format!("status --server {address}"));
    assert!(later["tick"].as_u64().unwrap() <= held["tick"].as_u64().unwrap() + 1);
    let _foxes = wanderers(&address);
    status_when(&address, has_played);
    server.interrupt();
    // At most the one tick that the lost process left unanswered.
    let summary = server.finish();
    let lost = summary["lost"].as_array().unwrap().iter().map(|one| one["agent_seconds"].as_f64().unwrap());
    assert!(lost.sum::<f64>() <= 16.0 * 0.1 + 1e-6, "{summary}");
}

#[test]
fn the_time_after_a_plan_has_failed_is_lost_wherever_the_mind_runs() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    fs::write(folder.path().join("brief.asl"), "!live.\n+!live <- rest(5); !no_such_goal.").unwrap();
    let run = format!("{PACK} --set species.fox.mind=brief.asl");
    let alone = here(&format!("run {run} --seconds 20 -q"));
    // Sixteen foxes, from the fifth second to the twentieth.
    assert_eq!(
        alone["lost"],
        json!([{ "species": "fox", "cause": "failed", "agent_seconds": 240.0, "share": 0.75 }])
    );
    assert!(alone["failed_decisions"].as_u64().unwrap() >= 16);

    let mut server = Running::start_in(
        folder.path(),
        &format!("serve {run} --seconds 12.5 --out run --wait-for 1 {LOCKSTEP}"),
    );
    let process = result(&format!("agents --server {}", server.address()));
    let served = server.finish();
    assert_eq!([&process["decisions"], &served["remote_decisions"]], [&served["decisions"]; 2]);
    assert_eq!(process["failed_decisions"], served["failed_decisions"]);
    let resumed = here("resume run --seconds 7.5 -q");
    assert_same_end(&resumed, &alone);
    assert_eq!(resumed["failed_decisions"], alone["failed_decisions"]);
    // After a resume, an agent's loss is counted again from its next percept.
    assert!((224.0..=240.0).contains(&resumed["lost"][0]["agent_seconds"].as_f64().unwrap()));
    here("report run");
    assert!(
        fs::read_to_string(folder.path().join("run/report.html"))
            .unwrap()
            .contains("after their mind had failed")
    );
}

#[test]
fn a_run_with_no_deadline_does_not_go_on_with_another_clients_mind() {
    let folder = tempdir().unwrap();
    let line = format!("serve {PACK} --wait-for 2 --patience 2 {LOCKSTEP} --json --quiet");
    let mut server = Running::spawn(ecotone(&line).current_dir(&folder).stderr(Stdio::piped()));
    let address = server.address();
    let reactive = format!("agents --server {address} --species fox --mind reactive");
    let _peer = Running::start(&reactive);
    let foxes = wanderers(&address);
    status_when(&address, has_played);
    foxes.signal(Signal::KILL);
    let _newcomer = Running::start(&reactive);
    let (status, log) = server.ending();
    assert!(status == 1 && log.contains("`fox` lost its mind"), "{log}");
}

#[test]
fn a_run_that_waited_for_its_minds_by_its_pace_still_waits_when_it_is_resumed() {
    let folder = tempdir().unwrap();
    with_wanderers(folder.path(), &format!("serve {PACK} --ticks 20 --out run --wait-for 1 {FAST}"));
    let mut server = Running::start_in(folder.path(), "resume run --ticks 5 --listen 127.0.0.1:0");
    assert_eq!(result(&format!("status --server {}", server.address()))["deadline_ms"], 5000);
}

#[test]
fn rows_cut_from_the_losses_or_the_changes_are_missed() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("broken.asl"), "!live.\n+!live <- !no_such_goal.\n").unwrap();
    result_in(folder.path(), &format!("run {PACK} --ticks 30 --out first --quiet"));
    result_in(folder.path(), "fork first --tick 10 --ticks 40 --mind fox=broken.asl --out run");
    for file in ["losses.csv", "changes.csv"] {
        result_in(folder.path(), "replay run");
        let path = folder.path().join("run").join(file);
        let whole = fs::read_to_string(&path).unwrap();
        fs::write(&path, whole.split_inclusive('\n').next().unwrap()).unwrap();
        for line in ["replay run", "resume run --ticks 1"] {
            assert!(refusal_in(folder.path(), line).contains(file), "{line}");
        }
        fs::write(&path, whole).unwrap();
    }
    fs::remove_file(folder.path().join("run/losses.csv")).unwrap();
    assert!(refusal_in(folder.path(), "report run").contains("losses.csv"));
}
