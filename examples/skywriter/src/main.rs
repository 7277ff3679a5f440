//! Takes twenty birds out of a flock, and flies them round a ring over the middle of the map.
//!
//! Start a world with `ecotone demo murmuration`, and then run `cargo run --release -p skywriter -- 127.0.0.1:7420`.

use std::process::ExitCode;

use ecotone_agent_runtime::{
    AgentProcess, Mind, Minds,
    contract::{Action, ActionKind, AgentId, Decision, Percept, Stream, Vector},
};

const RADIUS: f32 = 20.0;
const HEIGHT: f32 = 45.0;
const SPEED: f32 = 6.0;

struct Skywriter {
    centre: Vector,
}

impl Mind for Skywriter {
    type Memory = ();

    fn decide(&self, (): &mut (), percept: &Percept, _: &mut Stream) -> Decision {
        let here = percept.body.position;
        let outwards = (here - self.centre).flat().direction().unwrap_or(percept.body.heading);
        let to_ring = self.centre + outwards * RADIUS - here;
        let velocity = outwards.turned(2) * SPEED + to_ring;
        Decision::act(Action::at(ActionKind::Steer, velocity))
            .because("the ring is {0} tiles away", [to_ring.length(), 0.0])
    }
}

fn main() -> ExitCode {
    let server = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:7420".into());
    let minds = Minds::built_in().with("skywriter", |world, _species| {
        let corner = Vector::new(world.origin_x as f32, HEIGHT, world.origin_z as f32);
        Ok(Skywriter { centre: corner + Vector::new(world.width as f32, 0.0, world.depth as f32) * 0.5 })
    });
    let process = AgentProcess::new(&server).agents((1..=20).map(AgentId)).every_ticks(1).mind("skywriter");
    match process.run(&minds, std::future::pending()) {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
