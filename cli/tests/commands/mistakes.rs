//! Each mistake gets one clear message, the right exit status, and no panic.

use std::{fs, net::TcpListener, path::Path};

use crate::process::{Running, ecotone, outputs_in};

fn assert_refused(folder: &Path, line: &str, status: i32, expected: &str) {
    let output = ecotone(line).current_dir(folder).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {message}");
    assert!(message.starts_with("error: ") && message.contains(expected), "{line}: {message}");
    assert!(message.matches("error: ").count() == 1 && output.stdout.is_empty(), "{line}: {message}");
}

#[test]
fn bad_input_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    let meadow = String::from_utf8(ecotone("new").output().unwrap().stdout).unwrap();
    fs::write(folder.path().join("typo.toml"), meadow.replace("burrow_places", "burow_places")).unwrap();
    fs::write(folder.path().join("range.toml"), meadow.replace("tick = 0.1", "tick = 7")).unwrap();
    fs::write(folder.path().join("pasted.toml"), "seed\u{a0}= 1").unwrap();
    fs::write(folder.path().join("plan.toml"), "ticks = 1\nseeds = 2\nset.species.fox.mind = \"reactiv\"")
        .unwrap();
    fs::write(folder.path().join("map.txt"), "T").unwrap();
    fs::create_dir_all(folder.path().join("runs/first/run.json")).unwrap();
    let cases = [
        ("check pasted.toml", "no-break space"),
        ("check plan.toml", "this is the plan of a sweep"),
        ("sweep plan.toml --out out", "no set can run"),
        ("check map.txt", "give its folder"),
        ("explain runs", "such as runs/first"),
        ("check typo.toml", "unknown key `terrain.burow_places`; did you mean `burrow_places`?"),
        ("run range.toml", "range.toml:8: `tick` is 7, but must be from 0.001 to 1"),
        ("demo typo.toml", "burow_places"),
        ("demo typo.toml --xmpp-insecure", "need --five"),
        ("run medow", "`medow` is neither a file nor a built-in scenario (meadow, "),
        ("new nope", "The minds to start from are bdi-fox, bdi-pack, bdi-rabbit"),
        ("run --set species.fox.mind=clever", "there is no mind called `clever` for `fox`"),
        ("check meadow --set species.fox.instincts.apetite=1", "unknown key `instincts.apetite`"),
        ("run --out .", "already holds something"),
        ("run --threads 0", "from 1 to 1024"),
        ("run --seconds nan", "a number from 0 up"),
        ("run --backend tpu", "use auto, cpu or gpu"),
        ("serve --pace 0", "a number above 0, or `max`"),
        ("serve --listen 7420", "expected host:port"),
        ("agents --server nonsense", "`nonsense` is not a server address"),
        ("bench flock --count 0", "count"),
        ("bench paths typo.toml typo.toml", "typo.toml:1: expected `type octile`"),
    ];
    for (line, expected) in cases {
        assert_refused(folder.path(), line, 2, expected);
    }
}

#[test]
fn a_backslash_in_a_plan_or_a_file_of_tokens_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let plans = [
        r#"scenario = "maps\hill.toml""#,
        r#"scenario = "maps\north.toml""#,
        r#"csv = "data\table.csv""#,
        r#"set.terrain.height_map = "maps\north.png""#,
        r#"vary.species.fox.mind = ["minds\bold.asl"]"#,
    ];
    for plan in plans {
        fs::write(folder.path().join("plan.toml"), format!("ticks = 1\nseeds = 1\n{plan}")).unwrap();
        assert_refused(folder.path(), "sweep plan.toml --dry-run", 2, "single quotation marks");
    }
    fs::write(folder.path().join("tokens.toml"), "[[token]]\nname = \"lab\\ada\"").unwrap();
    let serve = "serve --tokens tokens.toml --listen 127.0.0.1:0 --no-record";
    assert_refused(folder.path(), serve, 2, "line 2: this is not valid TOML: a backslash");
}

#[test]
fn what_may_be_a_mistake_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("fox.asl"), "bold :- instinct(boldness, B) & B > 0.").unwrap();
    let model = r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_materials_transmission"],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "glass.bin"}]}"#;
    fs::write(folder.path().join("glass.gltf"), model).unwrap();
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    fs::write(folder.path().join("glass.bin"), corners.as_flattened()).unwrap();
    let cases = [
        ("species.fox.mind=fox.asl --set species.fox.instincts.boldnes=1", "did you mean `boldness`?"),
        ("species.rabbit.instincts.roming=1", "did you mean `roaming`?"),
        ("avatars.Glass.appearance.model=glass.gltf", "glass.gltf requires KHR_materials_transmission"),
    ];
    for (change, expected) in cases {
        let (status, _, log) = outputs_in(folder.path(), &format!("check meadow --set {change}"));
        assert!(status == 0 && log.contains(expected), "{change}: {log}");
    }
}

#[test]
fn a_busy_port_is_named_and_leaves_no_recording() {
    let folder = tempfile::tempdir().unwrap();
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let busy = holder.local_addr().unwrap();
    for command in ["serve --out run", "demo --out run", &format!("view --server {busy}")] {
        assert_refused(
            folder.path(),
            &format!("{command} --listen {busy}"),
            1,
            &format!("{busy}: the port is in use"),
        );
    }
    assert!(!folder.path().join("run").exists());
}

#[test]
fn an_absent_server_is_named() {
    // A socket that is bound and not listening refuses connections, and keeps other tests off its port.
    let holder = tokio::net::TcpSocket::new_v4().unwrap();
    holder.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let absent = holder.local_addr().unwrap();
    for command in ["agents --reconnect 0", "status", "view --reconnect 0 --listen 127.0.0.1:0"] {
        assert_refused(
            Path::new("."),
            &format!("{command} --server {absent}"),
            1,
            &format!("no world server answers at {absent}"),
        );
    }
}

#[test]
fn a_wrong_claim_or_mind_costs_only_its_sender() {
    let mut server =
        Running::start("serve --ticks 5 --listen 127.0.0.1:0 --wait-for 1 --pace max --deadline none");
    let agents = format!("agents --server {}", server.address());
    assert_refused(
        Path::new("."),
        &format!("{agents} --species yeti"),
        2,
        "`yeti` is not one of the species",
    );
    assert_refused(
        Path::new("."),
        &format!("{agents} --mind clever"),
        2,
        "the minds are flocker, reactive, wanderer, bdi-fox",
    );
    assert_eq!(Running::start(&agents).finish()["state_hash"], server.finish()["state_hash"]);
}
