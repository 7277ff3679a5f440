//! The mind of boids, which leaves their motion to the flock.

use ecotone_contract::{Action, ActionKind, Decision, Mind, Percept, SpeciesInfo, Stream, Vector, WorldInfo};

/// The longest that a world lets an agent sleep.
const SLEEP_SECONDS: f32 = 60.0;

/// The mind of boids. All it does is give back to the flock a bird that another mind has steered.
pub(crate) struct Flocker;

impl Flocker {
    pub fn new(_: &WorldInfo, species: &SpeciesInfo) -> Result<Self, String> {
        if species.actions.contains(&ActionKind::Flock) { Ok(Self) } else { Err("it cannot fly".into()) }
    }
}

impl Mind for Flocker {
    type Memory = ();
    const IS_BRIEF: bool = true;

    fn decide(&self, (): &mut (), percept: &Percept, _: &mut Stream) -> Decision {
        let decision = match percept.body.doing() {
            None | Some(ActionKind::Flock) => Decision::carry_on(),
            Some(_) => Decision::act(Action::at(ActionKind::Flock, Vector::ZERO)),
        };
        decision.wake_after(SLEEP_SECONDS).because("flocking", [0.0; 2])
    }
}
