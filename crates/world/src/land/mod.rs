//! The terrain, what stands and grows on it, and routes across it. It knows nothing of agents.

pub(crate) mod placed_map;
mod plants;
pub(crate) mod route;
pub(crate) mod terrain;

use std::sync::Arc;

pub(crate) use self::plants::Plants;
use self::{placed_map::PlacedMap, terrain::Terrain};
use crate::{
    kernel::RandomStreams,
    scenario::{Scenario, SettingError},
};

pub(crate) struct Land {
    pub terrain: Arc<Terrain>,
    pub map: Arc<PlacedMap>,
    /// All of the land that changes during a run.
    pub plants: Plants,
}

impl Land {
    pub fn new(scenario: &Scenario) -> Result<Self, SettingError> {
        let terrain = Arc::new(Terrain::new(scenario)?);
        let streams = RandomStreams::new(scenario.settings.seed);
        Ok(Self {
            map: Arc::new(PlacedMap::new(scenario, &terrain)),
            plants: Plants::new(&scenario.settings.plants, &terrain, streams),
            terrain,
        })
    }
}
