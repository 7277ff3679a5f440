//! The example, as a process of its own, against a real server.

use std::process::Command;

use ecotone_agent_runtime::{
    Minds,
    contract::{Figure, Vector},
};
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};
use ecotone_world_server::{LiveWorld, Options, Server};

#[test]
fn its_twenty_birds_reach_the_ring_and_the_others_do_not() {
    let small = [
        "terrain.width=200",
        "terrain.depth=200",
        "species.starling.count=500",
        "species.hawk.count=0",
        "species.starling.flock.fatigue_rate=0",
    ];
    let world =
        World::new(&Scenario::load("murmuration", &small.map(String::from)).unwrap(), Backend::Cpu).unwrap();
    let host = Minds::built_in().host(&world.info()).unwrap();
    let mut server = Server::bind(([127, 0, 0, 1], 0).into(), Default::default()).unwrap();
    let example = Command::new(env!("CARGO_BIN_EXE_skywriter")).arg(server.local_addr().to_string()).spawn();

    let mut options = Options::default();
    options.wait_for = 1;
    options.deadline = None;
    options.pace = None;
    options.ticks = Some(300);
    let finished = server.run(LiveWorld::new(world, host), options, std::future::pending()).unwrap();
    assert!(example.unwrap().wait().unwrap().success());
    assert_eq!(finished.remote_decisions, 20 * 300);
    let on_ring = |bird: &&Figure| {
        let away = bird.position - Vector::new(100.0, 45.0, 100.0);
        // Gusts push it sideways.
        (away.flat().length() - 20.0).abs() < 2.0 && away.y.abs() < 0.01
    };
    let figures = finished.world.snapshot().unwrap().figures;
    assert_eq!(Vec::from_iter(figures.iter().filter(on_ring).map(|bird| bird.id.0)), Vec::from_iter(1..=20));
}
