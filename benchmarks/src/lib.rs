//! What the peer models share: their command line, and the glue that krABMaga asks of every model.

use std::any::Any;
use std::process::exit;

use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;

/// The size of a run, from `[COUNT [STEPS]]` on the command line.
pub fn count_and_steps(default_steps: u32) -> (u32, u32) {
    let mut numbers = std::env::args().skip(1).map(|word| match word.parse() {
        Ok(number) if number > 0 => number,
        _ => {
            eprintln!("`{word}` is not a positive whole number; the arguments are [COUNT [STEPS]]");
            exit(2)
        }
    });
    (numbers.next().unwrap_or(100_000), numbers.next().unwrap_or(default_steps))
}

/// The part of krABMaga's `State` that differs between models.
pub trait Model: Send + 'static {
    /// Runs after all agents have stepped, and may schedule new ones.
    fn end_step(&mut self, _schedule: &mut Schedule) {}

    /// Makes what this step wrote to the fields readable.
    fn swap_fields(&mut self);
}

/// A model as krABMaga's scheduler takes it.
pub struct Hosted<M>(pub M);

/// The model behind the state that an agent is handed.
pub fn model<M: Model>(state: &mut dyn State) -> &mut M {
    state.as_any_mut().downcast_mut().expect("agents are scheduled only with their own model")
}

impl<M: Model> State for Hosted<M> {
    fn init(&mut self, _schedule: &mut Schedule) {}

    fn reset(&mut self) {}

    fn after_step(&mut self, schedule: &mut Schedule) {
        self.0.end_step(schedule);
    }

    fn update(&mut self, _step: u64) {
        self.0.swap_fields();
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        &mut self.0
    }

    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }
}
