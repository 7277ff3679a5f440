//! An agent's latest decisions, and what its mind holds.

use ecotone_agent_runtime::Minds;
use ecotone_agentspeak::{Intention, MindState, Sources};
use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::{Recording, internal::OWN_MINDS};

use super::{
    agent_log::{AgentLog, Turn},
    decision::{matches_record, read_log_to, turn_message},
    resimulation::resimulate,
};
use crate::LabError;

const MAX_TURNS: usize = 12;

/// The agent's mind as it stood at `tick`. Only a mind in AgentSpeak needs anything simulated again.
pub(super) fn mind(
    recording: &Recording,
    agent: AgentId,
    tick: u64,
) -> Result<v1::ExplainMindResponse, LabError> {
    let mut agent_log = read_log_to(recording, agent, tick, 0)?;
    let by_then = |agent_log: &AgentLog| agent_log.turns.partition_point(|turn| turn.tick <= tick);
    let Some(last) = agent_log.turn_by(tick) else { return Ok(v1::ExplainMindResponse::default()) };
    let checkpoint = recording.checkpoint_by(last.tick);
    if by_then(&agent_log) < MAX_TURNS && checkpoint > recording.checkpoint_before_birth(agent)? {
        let until = agent_log.last_tick;
        agent_log =
            AgentLog::read(recording, agent, checkpoint - 1, |agent_log| agent_log.last_tick >= until)?;
    }
    let turns = &agent_log.turns[by_then(&agent_log).saturating_sub(MAX_TURNS)..by_then(&agent_log)];
    let Some(last) = turns.last() else { return Ok(v1::ExplainMindResponse::default()) };

    let scenario = recording.scenario()?;
    let own_mind = scenario.mind_of(last.summary.species).unwrap_or_default();
    let mut mind = None;
    if is_in_agentspeak(last, &agent_log, own_mind) {
        let resimulated = resimulate(recording, agent, &agent_log, last.tick..=last.tick)?;
        mind = resimulated
            .state
            .clone()
            .filter(|_| matches_record(agent, last, &resimulated))
            .map(state_message);
    }
    let turns = turns.iter().map(|turn| turn_message(agent, turn, &agent_log, own_mind)).collect();
    Ok(v1::ExplainMindResponse { turns, mind })
}

fn is_in_agentspeak(turn: &Turn, agent_log: &AgentLog, own_mind: &str) -> bool {
    let control = &agent_log.controls[turn.control];
    let known = control.process.minds.iter().find(|mind| mind.species == turn.summary.species);
    let name = if control.client == OWN_MINDS { Some(own_mind) } else { known.map(|mind| &*mind.name) };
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
