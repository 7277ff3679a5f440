//! What a world declares about its agents, so that logs, reports and charts need not name any of it.

use serde::{Deserialize, Serialize};

use crate::AgentId;

/// What agents can die of, and what they can lack. A recording keeps its world's.
///
/// One that was read from a file is the user's text, and must be escaped or checked like any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// In the order in which deaths are counted.
    pub causes: Vec<CauseInfo>,
    /// The needs of which a log keeps a reading for each percept.
    pub logged_needs: [NeedInfo; 2],
}

impl Schema {
    /// Where the cause of this name is in [`Schema::causes`].
    pub fn cause_index(&self, name: &str) -> Option<usize> {
        self.causes.iter().position(|cause| cause.name == name)
    }

    /// The cause of this name.
    pub fn cause(&self, name: &str) -> Option<&CauseInfo> {
        self.causes.iter().find(|cause| cause.name == name)
    }

    /// The names of the causes, in their order.
    pub fn cause_names(&self) -> Vec<&str> {
        self.causes.iter().map(|cause| cause.name.as_str()).collect()
    }
}

/// A cause of death.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CauseInfo {
    /// In tables and on the wire.
    pub name: String,
    /// To follow a count of agents, such as `died of thirst`. For a death that has a killer it is a participle that `by`
    /// can follow, such as `eaten`.
    pub phrase: String,
    /// In charts, as `#rrggbb`.
    pub colour: String,
    /// Charts stack the causes from the lowest of these up.
    pub stack_order: u32,
}

/// A need that can kill. The cause of such a death has the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeedInfo {
    /// As in [`SpeciesInfo::needs`](crate::SpeciesInfo::needs).
    pub name: String,
    /// For an agent in which it is urgent, such as `thirsty`.
    pub adjective: String,
    /// What meets it, such as `water`.
    pub resource: String,
    /// The level from which it is urgent.
    pub urgent_from: f32,
    /// The names of the actions that meet it.
    pub remedies: Vec<String>,
}

/// What one percept says of the [`Schema::logged_needs`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NeedReadings {
    /// From 0 to 1.
    pub levels: [f32; 2],
    /// Whether the resource was in sight. It may not have been looked for unless the need was urgent.
    pub sees_resource: [bool; 2],
    /// The nearest agent that was itself such a resource.
    pub target: Option<AgentId>,
}
