//! Births, meals and deaths, and their totals.

use super::basics::{AgentId, Control, Outcome, Vector};
use crate::{ecology, snapshot::records};

records! {
    pub struct Birth for ecology::Birth {
        agent: AgentId,
        species: u8,
        mother: AgentId,
        father: AgentId,
        female: bool,
        position: Vector,
        traits: Vec<f32>,
        control: Control,
        reserve: u32,
    }

    pub struct Meal for ecology::Meal { agent: AgentId, prey: Option<(AgentId, u8)>, energy: u32 }

    pub struct Death for ecology::Death {
        agent: AgentId,
        species: u8,
        cause: Cause,
        killer: Option<(AgentId, u8)>,
        age_seconds: f32,
        position: Vector,
        outcomes: Vec<Outcome>,
        control: Control,
        statement: Statement,
    }

    pub(crate) struct Statement for ecology::Statement { stored: u64, burned: u64, given_to_young: u64 }

    pub(crate) struct Ledger for ecology::Ledger {
        founded: u64,
        sprouted: u64,
        gifted: u64,
        burned: u64,
        wasted: u64,
        corpses: u64,
    }

    pub(crate) struct SpeciesTotals for ecology::SpeciesTotals { living: u64, born: u64, dead: [u64; 5] }
}

records! {
    pub(crate) enum Cause for ecology::Cause { Hunger, Thirst, Age, Eaten, Exhaustion }
}
