//! An agent's latest decisions, and what its mind holds.

use ecotone_agent_runtime::Minds;
use ecotone_agentspeak::{Intention, MindState, Sources};
use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::{Recording, internal::OWN_MINDS};

use super::{
    decision::{is_faithful, trail_to, turn_message},
    rehearsal::rehearse,
    trail::{Trail, Turn},
};
use crate::LabError;

const MAX_TURNS: usize = 12;

/// As things stood at `tick`. Only a mind in AgentSpeak needs anything simulated again.
pub(super) fn mind(
    recording: &Recording,
    agent: AgentId,
    tick: u64,
) -> Result<v1::ExplainMindResponse, LabError> {
    let mut trail = trail_to(recording, agent, tick, 0)?;
    let by_then = |trail: &Trail| trail.turns.partition_point(|turn| turn.tick <= tick);
    let Some(last) = trail.turn_by(tick) else { return Ok(v1::ExplainMindResponse::default()) };
    let checkpoint = recording.checkpoint_by(last.tick);
    if by_then(&trail) < MAX_TURNS && checkpoint > recording.checkpoint_before_birth(agent)? {
        let until = trail.last_tick;
        trail = Trail::follow(recording, agent, checkpoint - 1, |trail| trail.last_tick >= until)?;
    }
    let turns = &trail.turns[by_then(&trail).saturating_sub(MAX_TURNS)..by_then(&trail)];
    let Some(last) = turns.last() else { return Ok(v1::ExplainMindResponse::default()) };

    let scenario = recording.scenario()?;
    let own_mind = scenario.mind_of(last.glance.species).unwrap_or_default();
    let mut mind = None;
    if is_in_agentspeak(last, &trail, own_mind) {
        let notes = rehearse(recording, agent, &trail, last.tick..=last.tick)?;
        mind = notes.state.clone().filter(|_| is_faithful(agent, last, &notes)).map(state_message);
    }
    let turns = turns.iter().map(|turn| turn_message(agent, turn, &trail, own_mind)).collect();
    Ok(v1::ExplainMindResponse { turns, mind })
}

fn is_in_agentspeak(turn: &Turn, trail: &Trail, own_mind: &str) -> bool {
    let tenure = &trail.tenures[turn.tenure];
    let known = tenure.process.minds.iter().find(|mind| mind.species == turn.glance.species);
    let name = if tenure.client == OWN_MINDS { Some(own_mind) } else { known.map(|mind| &*mind.name) };
    known.is_some_and(|mind| !mind.files.is_empty())
        || name.is_some_and(|name| Sources::is_file_name(name) || Minds::built_in().text(name).is_some())
}

fn state_message(MindState { beliefs, desires, intentions, .. }: MindState) -> v1::MindState {
    let intention = |Intention { stack, waiting_for, has_body, .. }| v1::Intention {
        stack: stack.into_iter().map(|(event, plan)| v1::PlanInProgress { event, plan }).collect(),
        waiting_for: waiting_for.unwrap_or_default(),
        has_body,
    };
    v1::MindState { beliefs, desires, intentions: intentions.into_iter().map(intention).collect() }
}
