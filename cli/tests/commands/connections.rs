//! Who can reach a server, and which server a client will join.

use std::{
    net::{TcpListener, TcpStream},
    process::Stdio,
};

use tempfile::tempdir;

use crate::process::{Running, ecotone, limited, refusal_in, result, result_in, status_when};

#[test]
fn idle_strangers_stop_neither_the_recording_nor_a_client() {
    let folder = tempdir().unwrap();
    let secret = result_in(folder.path(), "token all --role operator")["secret"].as_str().unwrap().to_owned();
    let line = "serve rabbits --out run --checkpoint-seconds 1 --ticks 100 --tokens tokens.toml --wait-for 1 \
                --pace max --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --json --quiet";
    let mut server = Running::spawn(limited("-n 200", line).current_dir(&folder));
    let first = server.line();
    let ports = ["listening", "metrics"].map(|key| first[key].as_str().unwrap());
    let _strangers = ports.map(|port| Vec::from_iter((0..300).map(|_| TcpStream::connect(port).unwrap())));
    result(&format!("agents --server {} --token={secret}", ports[0]));
    assert_eq!(server.finish()["ticks"], 100);
    assert_eq!(result_in(folder.path(), "replay run")["verified"], true);
}

#[test]
fn a_wait_that_could_never_end_is_refused() {
    let folder = tempdir().unwrap();
    let serve = "serve rabbits --listen 127.0.0.1:0 --out run --wait-for";
    assert!(refusal_in(folder.path(), &format!("{serve} 2000")).contains("at most 1024"));
    let output = limited("-n 200", &format!("{serve} 150")).current_dir(&folder).output().unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("open files")
    );
    assert!(!folder.path().join("run").exists());

    // A soft limit is simply raised.
    let mut server = Running::spawn(limited("-Sn 200", &format!("{serve} 150 --json")).current_dir(&folder));
    assert_eq!(status_when(&server.address(), |_| true)["clients_wanted"], 150);
}

#[test]
fn a_client_waits_for_its_server_follows_a_restart_and_refuses_another_world() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let agents = format!("agents --server {address} --reconnect 120 --species rabbit");
    let mut client = Running::spawn(ecotone(&agents).stderr(Stdio::piped()));
    let mut first_byte = [0];
    std::io::Read::read_exact(client.child.stderr.as_mut().unwrap(), &mut first_byte).unwrap();
    let serve = |seed| {
        let mut server =
            Running::start(&format!("serve rabbits --seed {seed} --no-record --listen {address}"));
        server.address();
        server
    };
    for _ in ["start", "restart"] {
        let _server = serve(1);
        status_when(&address, |status| status["clients"][0]["decisions"].as_u64() > Some(0));
    }
    let _unrelated = serve(2);
    let (status, log) = client.ending();
    assert!(log.contains("waiting up to 120s for a world server"), "{log}");
    assert!(
        status == 1 && log.contains("another world is now served") && log.contains("with seed 2"),
        "{log}"
    );
}
