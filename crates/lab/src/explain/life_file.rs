//! A whole life of decisions, to be saved and thought through again elsewhere.

use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::Recording;

use super::{decision::turn_with_percept, life, resimulation::resimulate};
use crate::LabError;

/// The version of `LifeFile`.
const LIFE_FORMAT: u32 = 1;

/// All that an agent perceived and chose, as far as the recording holds it.
pub fn life_file(recording: &Recording, agent: AgentId) -> Result<v1::LifeFile, LabError> {
    let (life, agent_log, info) = life::read_life(recording, agent)?;
    let last_percept = agent_log.turns.last().map_or(life.first_tick, |turn| turn.tick);
    let mut resimulated = resimulate(recording, agent, &agent_log, life.first_tick..=last_percept)?;
    if let Some(error) = resimulated.error {
        return Err(error);
    }
    let turns = agent_log
        .turns
        .iter()
        .map(|turn| turn_with_percept(agent, turn, &agent_log, &mut resimulated))
        .collect();
    Ok(v1::LifeFile { format: LIFE_FORMAT, world: Some((&info).into()), life: Some(life), turns })
}
