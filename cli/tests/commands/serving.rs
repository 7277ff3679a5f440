//! `serve`, `agents` and `demo`.

use crate::{
    process::{Running, ecotone, result},
    running::table,
};

const RUN: &str = "meadow --seed 7 --ticks 2000";

#[test]
fn one_seed_gives_one_history_on_any_threads_and_over_any_processes() {
    let alone = result(&format!("run {RUN} --threads 1"));
    assert_eq!(
        (&alone["ticks"], &alone["simulated_seconds"], &alone["remote_decisions"]),
        (&2000.into(), &200.0.into(), &0.into())
    );
    assert_eq!(result(&format!("run {RUN} --threads 2"))["state_hash"], alone["state_hash"]);
    assert_ne!(result("run meadow --seed 8 --ticks 2000")["state_hash"], alone["state_hash"]);

    let mut server =
        Running::start(&format!("serve {RUN} --listen 127.0.0.1:0 --wait-for 2 --deadline none --pace max"));
    let address = server.address();
    let agents =
        [1, 2].map(|threads| Running::start(&format!("agents --server {address} --threads {threads}")));
    let served = server.finish();
    let [first, second] = agents.map(Running::finish);
    for key in ["state_hash", "populations", "deaths", "decisions"] {
        assert_eq!(served[key], alone[key], "{key}");
    }
    let [all, first, second] = [&served["remote_decisions"], &first["decisions"], &second["decisions"]]
        .map(|count| count.as_u64().unwrap());
    assert!(first + second == all && alone["decisions"] == all && first.min(second) > all / 3);
}

#[test]
fn an_agent_process_can_bring_another_mind_to_one_species() {
    let mut server =
        Running::start("serve --ticks 300 --listen 127.0.0.1:0 --wait-for 1 --deadline none --pace max");
    let agents =
        Running::start(&format!("agents --server {} --species fox,hawk --mind wanderer", server.address()));
    let served = server.finish();
    assert_eq!(agents.finish()["decisions"], served["remote_decisions"]);
    assert_eq!(served["deaths"]["rabbit"]["eaten"], 0);
    assert!(result("run --ticks 300")["deaths"]["rabbit"]["eaten"].as_u64().unwrap() > 0);
}

#[test]
fn the_server_steps_its_flock_on_a_gpu() {
    let served = result("serve meadow --backend gpu --ticks 60 --listen 127.0.0.1:0 --pace max");
    let on_cpu = result("run meadow --backend cpu --ticks 60");
    assert!(served["adapter"].is_string() && served["adapter"] != on_cpu["adapter"]);
    assert_eq!(served["ticks"], 60);
}

#[test]
fn a_served_flock_takes_changes_and_records_them_with_its_measures() {
    let folder = tempfile::tempdir().unwrap();
    let run = "vicsek --seconds 100";
    let line =
        format!("serve {run} --listen 127.0.0.1:0 --wait-for 1 --deadline none --pace max --out . --json");
    let mut server = Running::spawn(ecotone(&line).current_dir(&folder));
    let address = server.address();
    assert_eq!(
        ecotone(&format!("set sky.rule=flockers --server {address}")).output().unwrap().status.code(),
        Some(2)
    );
    assert_eq!(result(&format!("set sky.vicsek.noise=6 --server {address}"))["tick"], 0);
    Running::start(&format!("agents --server {address}")).finish();

    let served = server.finish();
    let alone = result(&format!("run {run} --set sky.vicsek.noise=6"));
    assert_eq!(served["state_hash"], alone["state_hash"]);
    let [changes, flocks] = ["changes.csv", "flocks.csv"].map(|file| table(&folder.path().join(file)));
    assert_eq!((changes.len(), &*changes[0]["tick"], &*changes[0]["change"]), (1, "1", "sky.vicsek.noise=6"));
    let recorded: f64 = flocks[10]["polarisation"].parse().unwrap();
    assert!((alone["flocks"]["particle"]["polarisation"].as_f64().unwrap() - recorded).abs() < 1e-4);
    assert!(recorded < 0.2 && flocks[10]["polarisation_sd"] != "0.0");
}

#[cfg(target_os = "linux")]
mod demo {
    use std::{
        fs,
        io::{Read, Write},
        net::TcpStream,
        time::{Duration, Instant},
    };

    use super::*;

    fn children(parent: &Running) -> Vec<String> {
        let parent_of = |pid: &String| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
            status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse::<u32>().ok())
        };
        let all =
            fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        all.filter(|pid| parent_of(pid) == Some(parent.child.id())).collect()
    }

    fn is_running(pid: &String) -> bool {
        fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|status| !status.contains("(zombie)"))
    }

    fn start() -> (Running, Vec<String>) {
        let mut demo = Running::start("demo --listen 127.0.0.1:0");
        let address = demo.address();
        let mut page = String::new();
        let mut socket = TcpStream::connect(&address).unwrap();
        write!(socket, "GET / HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        socket.read_to_string(&mut page).unwrap();
        assert!(page.starts_with("HTTP/1.1 200") && page.contains("Ecotone"));
        let children = children(&demo);
        assert_eq!(children.len(), 2);
        (demo, children)
    }

    #[test]
    fn ctrl_c_stops_every_process_cleanly() {
        let (demo, children) = start();
        demo.interrupt();
        assert!(demo.finish()["state_hash"].is_string());
        assert!(!children.iter().any(is_running));
    }

    #[test]
    fn the_children_do_not_outlive_a_demo_that_is_killed() {
        let (demo, children) = start();
        drop(demo);
        let killed_at = Instant::now();
        while children.iter().any(is_running) {
            assert!(killed_at.elapsed() < Duration::from_secs(60));
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[test]
    fn it_ends_at_its_last_tick_with_the_history_of_a_run() {
        let demo = result("demo --listen 127.0.0.1:0 --ticks 50 --pace max --deadline none");
        assert_eq!(demo["state_hash"], result("run --ticks 50")["state_hash"]);
        assert_eq!(demo["remote_decisions"], demo["decisions"]);
    }
}
