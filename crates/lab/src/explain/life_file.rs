//! A whole life of decisions, to be saved and thought through again elsewhere.

use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::Recording;

use super::{decision::message, life, rehearsal::rehearse};
use crate::LabError;

/// The version of `LifeFile`.
const LIFE_FORMAT: u32 = 1;

/// All that an agent perceived and chose, as far as the recording holds it.
pub fn life_file(recording: &Recording, agent: AgentId) -> Result<v1::LifeFile, LabError> {
    let (life, trail, info) = life::tell(recording, agent)?;
    let last_percept = trail.turns.last().map_or(life.first_tick, |turn| turn.tick);
    let mut notes = rehearse(recording, agent, &trail, life.first_tick..=last_percept)?;
    if let Some(refusal) = notes.refusal {
        return Err(refusal);
    }
    let turns = trail.turns.iter().map(|turn| message(agent, turn, &trail, &mut notes)).collect();
    Ok(v1::LifeFile { format: LIFE_FORMAT, world: Some((&info).into()), life: Some(life), turns })
}
