//! Simulates a stretch again, to see what one agent perceived and how its mind reasoned.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ecotone_agent_runtime::Minds;
use ecotone_agentspeak::{Deliberation, MindState};
use ecotone_contract::{AgentId, Decision, Percept, WorldInfo};
use ecotone_proto::v1;
use ecotone_recording::{
    Recording,
    internal::{Entry, PlaybackObserver},
};

use super::trail::Trail;
use crate::{LabError, understudies::Understudies};

/// What was seen of one agent.
#[derive(Default)]
pub(super) struct Notes {
    /// By tick.
    pub percepts: BTreeMap<u64, v1::Percept>,
    /// What its understudy made of the last, if it has one.
    pub decision: Option<Decision>,
    /// The choices of plan at the last percept that called for any, and that percept's tick.
    pub deliberations: (u64, Vec<Deliberation>),
    /// Whether its understudy remembers anything, as one in AgentSpeak does.
    pub has_memory: bool,
    /// What its understudy held after the last, if that is in AgentSpeak.
    pub state: Option<MindState>,
    pub info: WorldInfo,
    /// Why the stretch could not be simulated, if it could not.
    pub refusal: Option<LabError>,
}

struct Spectator<'a> {
    agent: AgentId,
    trail: &'a Trail,
    understudies: Understudies,
    notes: Arc<Mutex<Notes>>,
}

fn lock(notes: &Mutex<Notes>) -> MutexGuard<'_, Notes> {
    notes.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PlaybackObserver for Spectator<'_> {
    fn entry(&mut self, entry: &Entry) {
        self.understudies.entry(entry);
    }

    fn percept(&self, percept: &Percept, client: u32) {
        if percept.agent != self.agent {
            return;
        }
        let process = self.trail.turn_by(percept.tick).map(|turn| &self.trail.tenures[turn.tenure].process);
        let is_brief =
            process.and_then(|process| process.brief.get(usize::from(percept.species))) == Some(&true);
        let (decision, mut notes) = (self.understudies.decide(percept, client), lock(&self.notes));
        notes.percepts.insert(percept.tick, v1::Percept::of(percept, is_brief));
        notes.decision = decision;
    }
}

/// Goes through `ticks`, and whatever lies between them and the checkpoint before.
pub(super) fn rehearse(
    recording: &Recording,
    agent: AgentId,
    trail: &Trail,
    ticks: RangeInclusive<u64>,
) -> Result<Notes, LabError> {
    let notes = Arc::new(Mutex::new(Notes::default()));
    let (shared, inspecting) = (notes.clone(), notes.clone());
    let minds =
        Minds::built_in().explaining([agent]).inspected(move |state| lock(&inspecting).state = Some(state));
    let minds = minds.overheard(move |percept, deliberation| {
        let (tick, deliberations) = &mut lock(&shared).deliberations;
        if std::mem::replace(tick, percept.tick) != percept.tick {
            deliberations.clear();
        }
        deliberations.push(deliberation);
    });
    let (mut playback, understudies) = Understudies::start(recording, *ticks.start(), minds, Some(agent))?;
    let (mut spectator, refusal) =
        (Spectator { agent, trail, understudies, notes }, playback.check_able().err());
    let mut has_memory = false;
    if refusal.is_none() {
        playback.play_to(*ticks.end(), &mut spectator)?;
        has_memory = !spectator.understudies.memories().is_empty();
        playback.play_to(ticks.end() + 1, &mut spectator)?;
    }
    let notes = std::mem::take(&mut *lock(&spectator.notes));
    Ok(Notes { has_memory, info: playback.world().info(), refusal: refusal.map(Into::into), ..notes })
}
