//! The state of one animal. All of it is in the state hash.

use ecotone_contract::{ActionKind, AgentId, Flags, Vector};
use serde::{Deserialize, Serialize};

use crate::{genes::Genome, leg::Leg, route::Corners, terrain::Tile};

/// Energy is counted in whole thousandths of a scenario's unit, so that it balances exactly.
#[inline]
pub(crate) fn energy(units: f32) -> u32 {
    (units * 1000.0 + 0.5) as u32
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Animal {
    pub id: AgentId,
    pub alive: bool,
    pub flags: Flags,
    pub genome: Genome,

    pub leg: Leg,
    /// East and north.
    pub heading: [f32; 2],
    pub gait: Gait,
    pub task: Option<Task>,
    /// The tick at which its task next needs looking at.
    pub review: u32,

    pub reserve: u32,
    pub thirst: f32,
    pub urge: f32,
    /// From sprinting.
    pub strain: f32,
    /// From flying.
    pub fatigue: f32,
    pub last_drink: Option<Tile>,

    /// In seconds. The next three are ages too.
    pub age: f32,
    pub matures_at: f32,
    pub dies_at: f32,
    /// It will not mate sooner.
    pub pauses_until: f32,
    pub pregnancy: Option<Pregnancy>,
    /// The middle of the territory that it holds.
    pub den: Option<Tile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Gait {
    Walking,
    /// In the air on a straight leg: taking off or chasing.
    Darting,
    /// In the air on a straight leg that ends on the ground.
    Gliding,
    /// Moved by the flock's step, and drawn to the air above `course`.
    Flocking {
        course: Option<Tile>,
    },
}

/// The action under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub kind: ActionKind,
    pub point: Vector,
    pub target: AgentId,
    pub phase: Phase,
    pub corners: Corners,
    /// Where in its crowd the target was last found. It only saves a search.
    #[serde(skip)]
    pub hint: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Approaching,
    /// It has made a kill, and has yet to settle down to it.
    Carrying,
    /// Eating, drinking or lying in a burrow.
    Working,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pregnancy {
    pub father: AgentId,
    pub his_genome: Genome,
    pub litter: u8,
    /// The energy put aside for the litter so far.
    pub womb: u32,
    /// The mother's age at the birth.
    pub due_at: f32,
}

impl Animal {
    /// A juvenile with an empty reserve and no age to die at: the caller sets those.
    pub fn new(id: AgentId, female: bool, genome: Genome, place: Vector, heading: Vector) -> Self {
        let mut flags = Flags::JUVENILE;
        flags.set(Flags::FEMALE, female);
        Self {
            id,
            alive: true,
            flags,
            genome,
            leg: Leg::standing(place),
            heading: [heading.x, heading.z],
            gait: Gait::Walking,
            task: None,
            review: crate::clock::NEVER,
            reserve: 0,
            thirst: 0.0,
            urge: 0.0,
            strain: 0.0,
            fatigue: 0.0,
            last_drink: None,
            age: 0.0,
            matures_at: 0.0,
            dies_at: 0.0,
            pauses_until: 0.0,
            pregnancy: None,
            den: None,
        }
    }

    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.has(flags)
    }

    #[inline]
    pub fn facing(&self) -> Vector {
        // Adding zero turns -0 into 0, as the wire would.
        Vector::new(self.heading[0], 0.0, self.heading[1]) + Vector::ZERO
    }

    #[inline]
    pub fn doing(&self) -> Option<ActionKind> {
        self.task.map(|task| task.kind)
    }

    #[inline]
    pub fn set_gait(&mut self, gait: Gait) {
        self.gait = gait;
        self.flags.set(Flags::AIRBORNE, gait != Gait::Walking);
    }

    #[inline]
    pub fn set_out(&mut self, leg: Leg) {
        self.leg = leg;
        if let Some(direction) = leg.velocity.flat().direction() {
            self.heading = [direction.x, direction.z];
        }
    }

    /// Its reserve and what it has put aside for a litter.
    pub fn stored_energy(&self) -> u64 {
        u64::from(self.reserve) + self.pregnancy.map_or(0, |pregnancy| u64::from(pregnancy.womb))
    }
}
