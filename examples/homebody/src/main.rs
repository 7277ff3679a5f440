//! A rabbit that never strays far from the first burrow that it sees.
//!
//! Start a world with `ecotone demo`, and then run `cargo run --release -p homebody -- 127.0.0.1:7420`.

use std::process::ExitCode;

use ecotone_agent_runtime::{
    AgentProcess, Mind, Minds,
    contract::{Action, ActionKind, Decision, Percept, Stream, Vector},
};

const RANGE: f32 = 12.0;

/// What all homebodies share: where two needs are in a percept's list.
struct Homebody {
    hunger: usize,
    thirst: usize,
}

impl Mind for Homebody {
    /// Each one's home, once it has one.
    type Memory = Option<Vector>;
    const IS_BRIEF: bool = true;

    fn decide(&self, home: &mut Option<Vector>, percept: &Percept, random: &mut Stream) -> Decision {
        let Percept { body, senses, .. } = percept;
        let hunger = body.needs[self.hunger];
        let thirst = body.needs[self.thirst];
        let go = |kind, point| Decision::act(Action::at(kind, point));
        *home = home.or(senses.burrow());

        if let (Some(home), Some(fox)) = (*home, senses.nearest_threat(4.0)) {
            return go(ActionKind::Hide, home).because("a hunter is {0} tiles away", [fox.distance, 0.0]);
        }
        if matches!(body.doing(), Some(ActionKind::Graze | ActionKind::Drink | ActionKind::Court)) {
            return Decision::carry_on();
        }
        if let Some(water) = senses.water().or(body.last_drink).filter(|_| thirst > 0.35) {
            return go(ActionKind::Drink, water).because("thirst is {0}", [thirst, 0.0]);
        }
        if let Some(plant) = senses.nearest_plant().filter(|_| hunger > 0.25) {
            return go(ActionKind::Graze, plant).because("hunger is {0}", [hunger, 0.0]);
        }
        if let Some(mate) = senses.mate() {
            return Decision::act(Action::on(ActionKind::Court, mate.id));
        }
        match *home {
            Some(home) if home.ground_distance(body.position) > RANGE => go(ActionKind::GoTo, home),
            _ => go(ActionKind::Walk, body.heading.turned(random.below(8) as i32)).wake_after(3.0),
        }
    }

    // With these two, a rabbit that passes to another homebody process keeps its home.
    fn pack(&self, home: &Option<Vector>) -> Option<Vec<u8>> {
        home.map(|home| [home.x, home.z].map(f32::to_le_bytes).concat())
    }

    fn unpack(&self, bytes: &[u8]) -> Option<Option<Vector>> {
        let (&[x, z], []) = bytes.as_chunks() else { return None };
        Some(Some(Vector::new(f32::from_le_bytes(x), 0.0, f32::from_le_bytes(z))))
    }
}

fn main() -> ExitCode {
    let server = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:7420".into());
    let minds = Minds::built_in().with("homebody", |_world, species| {
        let need = |name| species.need(name).ok_or(format!("it has no {name}"));
        Ok(Homebody { hunger: need("hunger")?, thirst: need("thirst")? })
    });
    match AgentProcess::new(&server).species("rabbit").mind("homebody").run(&minds, std::future::pending()) {
        Ok(summary) => {
            println!("made {} decisions", summary.decisions);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
