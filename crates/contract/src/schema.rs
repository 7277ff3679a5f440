//! What a world declares about its agents, so that logs, reports and charts need not name any of it.

use serde::{Deserialize, Serialize};

use crate::AgentId;

/// What agents can die of, and what they can lack. A recording keeps its world's.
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
}

/// A cause of death.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CauseInfo {
    /// In tables and on the wire.
    pub name: String,
    /// To follow a count of agents, such as `died of thirst`.
    pub phrase: String,
    /// In charts, as `#rrggbb`.
    pub colour: String,
}

/// A need that can kill.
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
