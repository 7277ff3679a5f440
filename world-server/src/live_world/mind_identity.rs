//! Telling whether two clients bring the same mind.

use std::{path::Path, sync::Arc};

use ecotone_contract::SpeciesInfo;
use ecotone_recording::internal::Process;

/// What can be known of the mind that a client has for one species.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MindIdentity {
    Scenario,
    /// Another built-in or AgentSpeak mind, by its name with no folder.
    Known(Arc<str>),
    /// Code that the server cannot see. All that it has is the client's name, less what tells copies of one program
    /// apart: numbers, and the host after an `@`.
    Foreign(Arc<str>),
}

impl MindIdentity {
    pub fn of(process: &Process, species: &SpeciesInfo) -> Self {
        if process.has_scenario_mind(species) {
            return Self::Scenario;
        }
        if let Some(mind) = process.minds.iter().find(|mind| mind.species == species.id) {
            return Self::known(&mind.name);
        }
        let program = process.name.split('@').next().unwrap_or_default();
        Self::Foreign(program.replace(char::is_numeric, "").into())
    }

    pub fn known(name: &str) -> Self {
        Self::Known(Path::new(name).file_name().unwrap_or_default().to_string_lossy().into())
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self, Self::Foreign(_))
    }
}
