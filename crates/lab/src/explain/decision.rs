//! One decision in full.

use ecotone_agentspeak::{Candidate, Deliberation};
use ecotone_contract::{AgentId, WorldInfo};
use ecotone_proto::v1;
use ecotone_recording::Recording;

use super::{
    decision_text, life,
    rehearsal::{Notes, rehearse},
    trail::{Trail, Turn},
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
    let patience = (MAX_WAIT_SECONDS / recording.manifest().tick_seconds) as u64;
    let trail = trail_to(recording, agent, tick, patience)?;
    let Some(turn) = trail.turn_by(tick) else {
        let life = life::life(recording, agent)?;
        let problem = format!(
            "agent {agent} has no percept by tick {tick}: its life here starts at tick {}",
            life.first_tick
        );
        return Err(LabError::NotFound(problem));
    };
    let mut notes = rehearse(recording, agent, &trail, turn.tick..=turn.tick)?;
    let checkpoint = recording.checkpoint_by(turn.tick);
    if notes.has_memory && notes.deliberations.1.is_empty() && checkpoint > recording.first_tick() {
        notes = rehearse(recording, agent, &trail, checkpoint - 1..=turn.tick)?;
    }
    let is_faithful = is_faithful(agent, turn, &notes);
    let (deliberated_at_tick, deliberations) = std::mem::take(&mut notes.deliberations);
    let has_strayed = !is_faithful && !deliberations.is_empty();
    let deliberations = if is_faithful { deliberations } else { Vec::new() };

    let mut response = v1::ExplainDecisionResponse {
        text: String::new(),
        species: species(turn, &notes.info).name,
        turn: Some(message(agent, turn, &trail, &mut notes)),
        deliberated_at_tick: if deliberations.is_empty() { 0 } else { deliberated_at_tick },
        deliberations: deliberations.iter().cloned().map(deliberation).collect(),
    };
    let scene = decision_text::Scene {
        agent,
        turn,
        info: &notes.info,
        asked_tick: tick,
        deliberations: &deliberations,
    };
    response.text = scene.text(&response);
    if let Some(refusal) = notes.refusal {
        response.text += &format!("\n\nIts percept cannot be shown. {refusal}.");
    } else if has_strayed {
        response.text +=
            "\n\nIts plans cannot be shown: the recording lacks some of what its mind remembered.";
    }
    Ok(response)
}

/// A mind that would now decide otherwise has lost track of the real one, and its plans would mislead.
pub(super) fn is_faithful(agent: AgentId, turn: &Turn, notes: &Notes) -> bool {
    let deed = |decision: &ecotone_contract::Decision| v1::Decision::of(agent, decision);
    turn.answer
        .as_ref()
        .is_none_or(|answer| notes.decision.as_ref().map(deed) == Some(deed(&answer.decision)))
}

/// An agent's last decision at or before `tick` in one line, from the log alone.
pub(crate) fn choice_at(
    recording: &Recording,
    agent: AgentId,
    tick: u64,
) -> Result<Option<String>, LabError> {
    let trail = trail_to(recording, agent, tick, 0)?;
    Ok(trail.turn_by(tick).map(|turn| format!("at tick {}, {}", turn.tick, words::choice(turn))))
}

/// A trail that has the agent's last turn by `tick` if there is one, and what came of it within `patience` ticks.
pub(super) fn trail_to(
    recording: &Recording,
    agent: AgentId,
    mut tick: u64,
    patience: u64,
) -> Result<Trail, LabError> {
    let earliest = recording.checkpoint_before_birth(agent)?;
    loop {
        let is_over = |trail: &Trail| {
            trail.last_tick > tick.saturating_add(patience)
                || trail.turn_by(tick).is_none_or(Turn::is_settled)
        };
        let trail = Trail::follow(recording, agent, tick, |trail| trail.last_tick > tick && is_over(trail))?;
        let checkpoint = recording.checkpoint_by(tick);
        if trail.turn_by(tick).is_some() || checkpoint <= earliest {
            return Ok(trail);
        }
        tick = checkpoint - 1;
    }
}

pub(super) fn species(turn: &Turn, info: &WorldInfo) -> ecotone_contract::SpeciesInfo {
    info.species.get(usize::from(turn.glance.species)).cloned().unwrap_or_default()
}

/// With its percept, which it takes from the notes.
pub(super) fn message(agent: AgentId, turn: &Turn, trail: &Trail, notes: &mut Notes) -> v1::Turn {
    let mind = species(turn, &notes.info).mind;
    v1::Turn { percept: notes.percepts.remove(&turn.tick), ..turn_message(agent, turn, trail, &mind) }
}

/// Without its percept. `mind` is the scenario's for the species.
pub(super) fn turn_message(agent: AgentId, turn: &Turn, trail: &Trail, mind: &str) -> v1::Turn {
    let answer = turn.answer.as_ref();
    v1::Turn {
        tick: turn.tick,
        percept: None,
        controller: Some(v1::Tenure { from_tick: 0, ..trail.tenures[turn.tenure].message(mind) }),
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
