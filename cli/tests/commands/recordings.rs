//! `replay`, `resume`, `fork` and `diff`.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::process::{Running, outputs_in, result_in};

/// Rabbits and foxes with AgentSpeak minds, which send each other mail.
pub const PACK: &str = "pack --set species.rabbit.count=80 --set species.fox.count=16 --set terrain.width=70 \
                        --set terrain.depth=70 --checkpoint-seconds 12";
pub const LOCKSTEP: &str = "--listen 127.0.0.1:0 --deadline none --pace max";

pub fn assert_same_tables(one: &Path, other: &Path) {
    for table in ["populations", "traits", "flocks", "births", "deaths", "changes"] {
        let [one, other] =
            [one, other].map(|run| fs::read_to_string(run.join(table).with_extension("csv")).unwrap());
        assert!(one == other, "{table}.csv differs");
    }
}

fn assert_same_end(one: &Value, other: &Value) {
    for key in ["ticks", "state_hash", "populations", "deaths", "decisions"] {
        assert_eq!(one[key], other[key], "{key}");
    }
}

#[test]
fn five_hundred_ticks_a_stop_and_five_hundred_more_equal_a_thousand() {
    for run in ["meadow --sample-seconds 7", PACK] {
        let folder = tempdir().unwrap();
        let here = |line: &str| result_in(folder.path(), line);
        let straight = here(&format!("run {run} --ticks 1000 --out straight"));
        here(&format!("run {run} --ticks 500 --out broken"));
        assert_same_end(&here("resume broken --ticks 500"), &straight);
        assert_same_tables(&folder.path().join("broken"), &folder.path().join("straight"));
        let replayed = here("replay broken");
        assert_eq!(
            json!([replayed["verified"], replayed["ticks"], replayed["state_hash"]]),
            json!([true, 1000, straight["state_hash"]])
        );
        assert_eq!(here("diff straight broken")["identical"], true);
    }
}

#[test]
fn what_an_agent_process_remembered_comes_back_to_the_next_or_to_the_worlds_own_minds() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    fs::write(folder.path().join("mine.asl"), "{ include(\"$ecotone/fox.asl\") }\nunlike(any_other).")
        .unwrap();
    let serve = |line: &str, agents: &str| {
        let mut server = Running::start_in(folder.path(), &format!("{line} {LOCKSTEP} --wait-for 1"));
        here(&format!("agents --server {} {agents}", server.address()));
        server.finish()
    };
    // The stop is at a checkpoint, for which the process has not sent its memories.
    serve(&format!("serve {PACK} --ticks 240 --out shared"), "");
    assert_same_end(&here("resume shared --ticks 160"), &here(&format!("run {PACK} --ticks 400")));

    // The world's own foxes cannot take these memories, which wait for the next process.
    let foxes = "--species fox --mind mine.asl";
    serve(&format!("serve {PACK} --ticks 200 --out foreign"), foxes);
    here("resume foreign --ticks 0");
    let (resumed, straight) =
        (serve("resume foreign --ticks 200", foxes), serve(&format!("serve {PACK} --ticks 400"), foxes));
    assert_same_end(&resumed, &straight);
    assert_eq!(resumed["remote_decisions"], straight["remote_decisions"]);
    assert_eq!(here("replay foreign")["state_hash"], straight["state_hash"]);
}

#[test]
fn a_run_on_a_gpu_replays_and_resumes_on_that_adapter_and_on_no_other() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    for (name, size) in [("murmuration", "--set species.starling.count=300"), ("meadow", "")] {
        let run = format!("{name} {size} --backend gpu --checkpoint-seconds 2");
        let served = here(&format!("serve {run} --ticks 50 --out {name} {LOCKSTEP}"));
        assert_ne!(served["adapter"], "cpu");
        assert_eq!(here(&format!("replay {name}"))["state_hash"], served["state_hash"]);
        assert_same_end(&here(&format!("resume {name} --ticks 20")), &here(&format!("run {run} --ticks 70")));
    }
    let manifest = folder.path().join("meadow/run.json");
    fs::write(
        &manifest,
        fs::read_to_string(&manifest).unwrap().replace("\"adapter\": \"", "\"adapter\": \"Other "),
    )
    .unwrap();
    let (status, _, log) = outputs_in(folder.path(), "replay meadow");
    assert!(status == 2 && log.contains("the adapter `Other "), "{log}");
    assert_eq!(here("explain meadow --agent 1")["last_tick"], 70);
    assert_eq!(here("fork meadow --tick 40 --backend cpu")["adapter"], "cpu");
}

#[test]
fn a_fork_is_the_same_until_something_is_changed_and_diff_says_what() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let original = here(&format!("run {PACK} --ticks 400 --out run"));
    let twin = here("fork run --tick 155");
    assert_eq!((&twin["run"], &twin["state_hash"]), (&json!("run-fork-1"), &original["state_hash"]));
    assert_eq!(here("diff run run-fork-1")["identical"], true);

    fs::write(
        folder.path().join("idle.asl"),
        "!rest.\n+!rest <- rest(1); !rest.\n-!rest <- .wait(1000); !rest.",
    )
    .unwrap();
    let changes = ["--mind fox=idle.asl", "--set species.fox.body.upkeep=2", "--seed 9"];
    let firsts = [2, 3, 4].map(|number| {
        let fork = here(&format!("fork run/ --tick 155 {}", changes[number - 2]));
        assert_eq!(here(&format!("replay run-fork-{number}"))["state_hash"], fork["state_hash"]);
        let diff = here(&format!("diff run run-fork-{number}"));
        assert_eq!(
            json!([diff["outcomes"][0]["state_hash"], diff["outcomes"][1]["deaths"]]),
            json!([original["state_hash"], fork["deaths"]])
        );
        diff["first_difference"].clone()
    });
    assert_eq!(json!([firsts[0]["species"], firsts[0]["field"]]), json!(["fox", "action"]));
    assert!(firsts[0]["decisions"][1].as_str().unwrap().contains("idle.asl"), "{}", firsts[0]);
    assert_eq!(
        json!([firsts[1]["tick"], firsts[1]["agent"], firsts[1]["field"]]),
        json!([160, 81, "reserve"])
    );
    assert!((156..=160).contains(&firsts[2]["tick"].as_u64().unwrap()));

    here("fork run --tick 55 --ticks 0 --out still");
    here("resume still --ticks 0");
    assert_eq!(fs::read_to_string(folder.path().join("still/populations.csv")).unwrap().lines().count(), 4);
    let life = here("explain still --agent 81");
    assert!(life["text"].as_str().unwrap().contains("It did not eat in this recording."), "{life}");

    for (line, complaint) in [
        ("fork run --tick 401", "goes from 0 to 400"),
        ("fork run --tick 9 --set terrain.width=9", "start a new run"),
        ("fork run --tick 9 --mind wanderer", "--mind fox=wanderer"),
        ("fork run --tick 9 --mind fox=nobody", "no mind called `nobody`"),
        ("fork run --tick 9 --out run-fork-1", "already holds something"),
        ("resume run --pace 2", "--listen"),
        ("replay nowhere", "is this the folder of a run?"),
    ] {
        let (status, _, log) = outputs_in(folder.path(), line);
        assert!(status == 2 && log.contains(complaint), "{line}: {log}");
    }
    assert!(!folder.path().join("run-fork-5").exists());
}

#[test]
fn a_server_records_unasked_within_its_budget_and_never_over_another_run() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let serve =
        |more: &str| here(&format!("serve meadow --runs kept --checkpoint-seconds 3 {LOCKSTEP} {more}"));
    assert_eq!(serve("--ticks 5")["run"], "kept/meadow-1");
    assert_eq!(serve("--ticks 5 --no-record")["run"], Value::Null);
    let served = serve("--ticks 600 --keep-mb 2");
    let log = fs::read_dir(folder.path().join("kept/meadow-2/log")).unwrap();
    assert!(
        (1_000_000..=2_000_000)
            .contains(&log.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>())
    );
    let replayed = here("replay kept/meadow-2");
    assert!(replayed["first_tick"].as_u64().unwrap() > 400 && replayed["state_hash"] == served["state_hash"]);
    assert_eq!(here("explain kept/meadow-2 --agent 1601")["first_tick"], replayed["first_tick"]);
    assert_eq!(here("replay kept/meadow-1")["ticks"], 5);
}

#[test]
fn an_edited_scenario_is_named_and_one_with_other_line_ends_is_not() {
    let folder = tempdir().unwrap();
    result_in(folder.path(), "run rabbits --ticks 20 --out run");
    let path = folder.path().join("run/scenario.toml");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(result_in(folder.path(), "replay run")["verified"], true);
    fs::write(&path, text.replace("seed = 1", "seed = 2")).unwrap();
    let (status, _, log) = outputs_in(folder.path(), "resume run");
    assert!(status == 2 && log.contains("scenario.toml: it has been changed"), "{log}");
}
