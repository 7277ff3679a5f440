//! The settings of the built-in minds, from a species' `instincts` table. `docs/scenarios.md` explains each.

use ecotone_agentspeak::Program;
use ecotone_contract::SpeciesInfo;

use super::spelling::check_spelling;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instincts {
    pub flight_distance: f32,
    pub desperation: f32,
    pub appetite: f32,
    pub sips_at: f32,
    pub treks_at: f32,
    pub look_seconds: f32,
    pub straight: f32,
    pub idleness: f32,
    pub lands_at: f32,
    pub roaming: f32,
    pub roost_spacing: f32,
}

impl Instincts {
    /// Other keys may be for a mind in any process, so only misspellings are refused. `program` is the mind that is
    /// being made, if that is in AgentSpeak.
    pub fn read(species: &SpeciesInfo, program: Option<&Program>) -> Result<Self, String> {
        let mut known = Vec::new();
        let mut read = |name: &'static str, default: f32, max: f32| {
            known.push(name);
            let value = species.instincts.get(name).copied().unwrap_or(default);
            if !(0.0..=max).contains(&value) {
                return Err(format!("`instincts.{name}` is {value}, but must be from 0 to {max}"));
            }
            Ok(value)
        };
        let instincts = Self {
            flight_distance: read("flight_distance", 5.0, 100.0)?,
            desperation: read("desperation", 0.85, 1.0)?,
            appetite: read("appetite", 0.22, 1.0)?,
            sips_at: read("sips_at", 0.25, 1.0)?,
            treks_at: read("treks_at", 0.45, 1.0)?,
            look_seconds: read("look_seconds", 1.0, 60.0)?,
            straight: read("straight", 0.6, 1.0)?,
            idleness: read("idleness", 0.2, 1.0)?,
            lands_at: read("lands_at", 0.6, 1.0)?,
            roaming: read("roaming", 60.0, 1e4)?,
            roost_spacing: read("roost_spacing", 150.0, 1e5)?,
        };
        check_spelling(species, &known, program)?;
        Ok(instincts)
    }

    /// The level above which an AgentSpeak mind sets out to relieve a need. One with no instinct must be full.
    pub fn threshold_of(&self, need: &str) -> f32 {
        match need {
            "hunger" => self.appetite,
            "thirst" => self.sips_at,
            "fatigue" => self.lands_at,
            _ => 1_f32.next_down(),
        }
    }
}
