//! The example, as a process of its own, against a real server.

use std::process::{Command, Stdio};

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};
use ecotone_world_server::{LiveWorld, Options, Server};

#[test]
fn homebodies_feed_themselves_and_breed() {
    let world =
        World::new(&Scenario::load("meadow", &[]).unwrap().grown_to(300).unwrap(), Backend::Cpu).unwrap();
    let host = Minds::built_in().host(&world.info()).unwrap();
    let founders = world.census().animals[0];
    let mut server = Server::bind(([127, 0, 0, 1], 0).into(), Default::default()).unwrap();
    let example = Command::new(env!("CARGO_BIN_EXE_homebody"))
        .arg(server.local_addr().to_string())
        .stdout(Stdio::piped())
        .spawn();

    // By 250 s, a rabbit that neither ate nor drank would be dead.
    let mut options = Options::default();
    options.wait_for = 1;
    options.deadline = None;
    options.pace = None;
    options.ticks = Some(2500);
    let finished = server.run(LiveWorld::new(world, host), options, std::future::pending()).unwrap();
    let said = example.unwrap().wait_with_output().unwrap().stdout;
    assert_eq!(String::from_utf8(said).unwrap(), format!("made {} decisions\n", finished.remote_decisions));
    assert!(finished.world.census().animals[0] > founders / 2 && finished.world.born(0) > 0);
}
