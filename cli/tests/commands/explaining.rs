//! `explain`, on a folder and on a live world.

use std::{fs, thread::sleep, time::Duration};

use tempfile::tempdir;

use crate::{
    process::{Running, outputs_in, result_in},
    recordings::{LOCKSTEP, PACK},
};

#[test]
fn the_plans_of_a_mind_in_another_process_are_shown_without_its_file() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let program = "!nap(0).\n@never +!nap(N) : N < 0 <- wander(1).\n@doze +!nap(N) <- rest(1); !nap(N + 1).";
    fs::write(folder.path().join("sleepy.asl"), program).unwrap();
    let mut server = Running::start_in(
        folder.path(),
        &format!("serve {PACK} --ticks 300 --out run --wait-for 1 {LOCKSTEP}"),
    );
    here(&format!("agents --server {} --species fox --mind sleepy.asl --name bed", server.address()));
    server.finish();
    fs::remove_file(folder.path().join("sleepy.asl")).unwrap();

    // Only a memory that has come through two checkpoints knows how many naps there have been.
    let decision = here("explain run --agent 81 --tick 285");
    assert_eq!(
        (&decision["turn"]["tick"], &decision["turn"]["controller"]["name"]),
        (&280.into(), &"bed".into())
    );
    assert_eq!(decision["deliberations"][0]["event"], "+!nap(28)");
    let (_, text, _) = outputs_in(folder.path(), "explain run --agent 81 --tick 285");
    for expected in [
        "rejected @never (sleepy.asl:2): `N < 0` does not hold",
        "chose @doze",
        "It chose to carry on (rest)",
        "came in time",
    ] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_live_world_gives_the_answers_of_its_folder_to_those_who_may_watch() {
    let folder = tempdir().unwrap();
    let here = |line: &str| result_in(folder.path(), line);
    let [viewer, agent] = ["viewer", "agent"]
        .map(|role| here(&format!("token {role} --role {role}"))["secret"].as_str().unwrap().to_owned());
    let mut server = Running::start_in(
        folder.path(),
        &format!("serve {PACK} --out run --tokens tokens.toml --listen 127.0.0.1:0 --pace 30"),
    );
    let address = server.address();
    let ask = |question: &str| here(&format!("explain --server {address} --token {viewer} {question}"));
    let death = (0..1200).find_map(|_| {
        sleep(Duration::from_millis(100));
        ask("--cause eaten")["deaths"].get(0).cloned()
    });
    let (victim, tick) = death.map(|death| (death["agent"].clone(), death["tick"].clone())).unwrap();
    for question in [format!("--agent {victim}"), format!("--agent {victim} --tick {tick}")] {
        assert_eq!(ask(&question), here(&format!("explain run {question}")));
    }
    for (flags, complaint) in [
        (format!("--token {agent}"), "needs the role `viewer`"),
        (format!("--token {viewer} --agent 99999"), "no agent 99999"),
    ] {
        let (status, _, log) = outputs_in(folder.path(), &format!("explain --server {address} {flags}"));
        assert!(status == 2 && log.contains(complaint), "{log}");
    }

    let mut unrecorded = Running::start("serve rabbits --no-record --listen 127.0.0.1:0");
    let (status, _, log) = outputs_in(folder.path(), &format!("explain --server {}", unrecorded.address()));
    assert!(status == 2 && log.contains("this world is not recorded"), "{log}");
}
