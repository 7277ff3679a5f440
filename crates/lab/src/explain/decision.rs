//! One decision in full.

use ecotone_agentspeak::{Candidate, Deliberation};
use ecotone_contract::{AgentId, WorldInfo};
use ecotone_proto::v1;
use ecotone_recording::Recording;

use super::{
    agent_log::{AgentLog, Turn},
    decision_text, life,
    resimulation::{Resimulation, resimulate},
    words,
};
use crate::LabError;

/// An action that outlasts this is shown without its outcome, so that the time taken does not grow with the run.
const MAX_WAIT_SECONDS: f64 = 120.0;

/// Shows an agent's last decision at or before `tick`. It reads only the segments near that tick.
pub fn decision(
    recording: &Recording,
    agent: AgentId,
    tick: u64,
) -> Result<v1::ExplainDecisionResponse, LabError> {
    if recording.checkpoint_by(tick) == recording.checkpoint_by(u64::MAX) || tick < recording.first_tick() {
        LabError::check_tick(recording, tick)?;
    }
    let max_wait_ticks = (MAX_WAIT_SECONDS / recording.manifest().tick_seconds) as u64;
    let agent_log = read_log_to(recording, agent, tick, max_wait_ticks)?;
    let Some(turn) = agent_log.turn_by(tick) else {
        let life = life::life(recording, agent)?;
        let problem = format!(
            "agent {agent} has no percept by tick {tick}: its life here starts at tick {}",
            life.first_tick
        );
        return Err(LabError::NotFound(problem));
    };
    let mut resimulated = resimulate(recording, agent, &agent_log, turn.tick..=turn.tick)?;
    let checkpoint = recording.checkpoint_by(turn.tick);
    if resimulated.has_memory && resimulated.deliberations.is_empty() && checkpoint > recording.first_tick() {
        resimulated = resimulate(recording, agent, &agent_log, checkpoint - 1..=turn.tick)?;
    }
    let matches_record = matches_record(agent, turn, &resimulated);
    let deliberations = std::mem::take(&mut resimulated.deliberations);
    let has_diverged = !matches_record && !deliberations.is_empty();
    let deliberations = if matches_record { deliberations } else { Vec::new() };

    let mut response = v1::ExplainDecisionResponse {
        text: String::new(),
        species: species(turn, &resimulated.info).name,
        turn: Some(turn_with_percept(agent, turn, &agent_log, &mut resimulated)),
        deliberated_at_tick: if deliberations.is_empty() { 0 } else { resimulated.deliberated_at_tick },
        deliberations: deliberations.iter().cloned().map(deliberation).collect(),
    };
    let wording = decision_text::DecisionText {
        agent,
        turn,
        info: &resimulated.info,
        asked_tick: tick,
        deliberations: &deliberations,
    };
    response.text = wording.text(&response);
    if let Some(error) = resimulated.error {
        response.text += &format!("\n\nIts percept cannot be shown. {error}.");
    } else if has_diverged {
        response.text +=
            "\n\nIts plans cannot be shown: the recording lacks some of what its mind remembered.";
    }
    Ok(response)
}

/// A shadow mind that decides otherwise has lost track of the real one, and its plans would mislead.
pub(super) fn matches_record(agent: AgentId, turn: &Turn, resimulated: &Resimulation) -> bool {
    let as_message = |decision: &ecotone_contract::Decision| v1::Decision::of(agent, decision);
    turn.answer.as_ref().is_none_or(|answer| {
        resimulated.decision.as_ref().map(as_message) == Some(as_message(&answer.decision))
    })
}

/// An agent's last decision at or before `tick` in one line, from the log alone.
pub(crate) fn choice_at(
    recording: &Recording,
    agent: AgentId,
    tick: u64,
) -> Result<Option<String>, LabError> {
    let agent_log = read_log_to(recording, agent, tick, 0)?;
    Ok(agent_log.turn_by(tick).map(|turn| format!("at tick {}, {}", turn.tick, words::choice(turn))))
}

/// Reads enough of the log to have the agent's last turn by `tick`, if there is one, and what came of that turn within
/// `max_wait_ticks` ticks.
pub(super) fn read_log_to(
    recording: &Recording,
    agent: AgentId,
    mut tick: u64,
    max_wait_ticks: u64,
) -> Result<AgentLog, LabError> {
    let earliest = recording.checkpoint_before_birth(agent)?;
    loop {
        let is_over = |agent_log: &AgentLog| {
            agent_log.last_tick > tick.saturating_add(max_wait_ticks)
                || agent_log.turn_by(tick).is_none_or(Turn::is_settled)
        };
        let agent_log = AgentLog::read(recording, agent, tick, |agent_log| {
            agent_log.last_tick > tick && is_over(agent_log)
        })?;
        let checkpoint = recording.checkpoint_by(tick);
        if agent_log.turn_by(tick).is_some() || checkpoint <= earliest {
            return Ok(agent_log);
        }
        tick = checkpoint - 1;
    }
}

pub(super) fn species(turn: &Turn, info: &WorldInfo) -> ecotone_contract::SpeciesInfo {
    info.species.get(usize::from(turn.summary.species)).cloned().unwrap_or_default()
}

/// A turn with its percept, which is taken out of `resimulated`.
pub(super) fn turn_with_percept(
    agent: AgentId,
    turn: &Turn,
    agent_log: &AgentLog,
    resimulated: &mut Resimulation,
) -> v1::Turn {
    let mind = species(turn, &resimulated.info).mind;
    v1::Turn {
        percept: resimulated.percepts.remove(&turn.tick),
        ..turn_message(agent, turn, agent_log, &mind)
    }
}

/// A turn without its percept. `mind` is the scenario's for the species.
pub(super) fn turn_message(agent: AgentId, turn: &Turn, agent_log: &AgentLog, mind: &str) -> v1::Turn {
    let answer = turn.answer.as_ref();
    v1::Turn {
        tick: turn.tick,
        percept: None,
        controller: Some(v1::Tenure { from_tick: 0, ..agent_log.controls[turn.control].message(mind) }),
        decision: answer.map(|answer| v1::Decision::of(agent, &answer.decision)),
        reason: answer.map(|answer| answer.reason.clone()).unwrap_or_default(),
        answered_at_tick: answer.map_or(0, |_| turn.waited_until),
        latency_ms: answer.map_or(0.0, |answer| (f64::from(answer.latency_ms) * 1000.0).round() / 1000.0),
        outcome: turn.outcome.as_ref().map(|(_, outcome)| outcome.into()),
        outcome_tick: turn.outcome.map_or(0, |(tick, _)| tick),
    }
}

fn deliberation(Deliberation { event, candidates, bindings, stack, .. }: Deliberation) -> v1::Deliberation {
    let candidates =
        candidates.into_iter().map(|Candidate { plan, rejection, .. }| v1::Candidate { plan, rejection });
    v1::Deliberation {
        event,
        stack,
        candidates: candidates.collect(),
        bindings: bindings.into_iter().collect(),
    }
}
