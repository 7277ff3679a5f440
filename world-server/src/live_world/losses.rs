//! Counts the time for which agents go without their minds.

use ecotone_contract::{AgentId, SpeciesId, WorldInfo};
use ecotone_proto::v1;
use ecotone_recording::internal::{LossCause, Losses, Recorder};
use ecotone_world::World;
use rustc_hash::FxHashMap;

use super::MindIdentity;

/// What is known of the mind that an agent has lost with its client.
#[derive(Clone)]
pub(crate) struct LostMind {
    pub identity: MindIdentity,
    /// The client would have been given the agent's young too.
    pub is_inherited: bool,
}

/// Why one agent is without its mind. Several reasons can hold at once, and only one is counted.
struct LossReasons {
    species: SpeciesId,
    lost_mind: Option<LostMind>,
    is_late: bool,
    has_failed: bool,
}

impl LossReasons {
    fn cause(&self) -> Option<LossCause> {
        if self.lost_mind.is_some() {
            Some(LossCause::Replaced)
        } else if self.is_late {
            Some(LossCause::Late)
        } else if self.has_failed {
            Some(LossCause::Failed)
        } else {
            None
        }
    }
}

/// The `losses` of each species, as the protocol states them.
pub fn lost_time(world: &WorldInfo, losses: &[Losses]) -> Vec<v1::LostTime> {
    let mut all = Vec::new();
    for (species, losses) in world.species.iter().zip(losses) {
        for (cause, ticks, share) in losses.shares() {
            // Rounded, since 3 × 0.1 is not 0.3 in binary.
            let agent_seconds = (ticks as f64 * world.tick_seconds * 1e6).round() / 1e6;
            all.push(v1::LostTime {
                species: species.name.clone(),
                cause: cause.name().into(),
                agent_seconds,
                share,
            });
        }
    }
    all
}

pub(crate) struct LossCounter {
    /// For each species, the losses of the whole run.
    pub totals: Vec<Losses>,
    /// For each species, the losses since the last step.
    recent: Vec<Losses>,
    /// The agents that are without their minds. Empty in a healthy run.
    affected: FxHashMap<AgentId, LossReasons>,
}

impl LossCounter {
    pub fn new(species: usize) -> Self {
        let totals = vec![Losses::default(); species];
        Self { recent: totals.clone(), totals, affected: FxHashMap::default() }
    }

    pub fn failed_decisions(&self) -> u64 {
        self.totals
            .iter()
            .chain(&self.recent)
            .map(|losses| losses.failed_decisions)
            .fold(0, u64::saturating_add)
    }

    /// Whether a decision of this agent must be passed to [`LossCounter::note_decision`].
    #[inline]
    pub fn concerns(&self, agent: AgentId, has_failed: bool) -> bool {
        has_failed || (!self.affected.is_empty() && self.affected.contains_key(&agent))
    }

    /// `is_refused` means that the action came too late to apply, so the agent still counts as late.
    pub fn note_decision(&mut self, agent: AgentId, species: SpeciesId, has_failed: bool, is_refused: bool) {
        self.recent[usize::from(species)].failed_decisions += u64::from(has_failed);
        let reasons = self.reasons(agent, species);
        reasons.has_failed = has_failed;
        reasons.is_late = is_refused;
    }

    /// The world is about to step without this agent's answer.
    pub fn note_late(&mut self, agent: AgentId, species: SpeciesId) {
        self.reasons(agent, species).is_late = true;
    }

    pub fn note_lost_mind(&mut self, agent: AgentId, species: SpeciesId, mind: LostMind) {
        self.reasons(agent, species).lost_mind.get_or_insert(mind);
    }

    /// The agent has a new controller: a client with this `mind`, or else the server's own minds.
    pub fn note_move(&mut self, agent: AgentId, mind: Option<&MindIdentity>) {
        let Some(reasons) = self.affected.get_mut(&agent) else { return };
        reasons.is_late = false;
        reasons.has_failed = false;
        reasons.lost_mind.take_if(|lost| mind == Some(&lost.identity));
    }

    /// Counts the tick that is about to be taken.
    pub fn before_step(&mut self, world: &World, mut recorder: Option<&mut Recorder>) {
        self.affected.retain(|_, reasons| {
            let Some(cause) = reasons.cause() else { return false };
            self.recent[usize::from(reasons.species)].add(cause, 1, 0);
            true
        });
        for (species, living) in world.census().animals.into_iter().enumerate() {
            let total = &mut self.totals[species];
            let recent = std::mem::take(&mut self.recent[species]);
            total.lived_ticks = total.lived_ticks.saturating_add(living);
            for (cause, ticks) in LossCause::ALL.into_iter().zip(recent.lost_ticks) {
                let failed = if cause == LossCause::Failed { recent.failed_decisions } else { 0 };
                total.add(cause, ticks, failed);
                if let Some(recorder) = recorder.as_mut().filter(|_| ticks + failed > 0) {
                    recorder.note_loss(species as SpeciesId, cause, ticks, failed);
                }
            }
        }
    }

    pub fn after_step(&mut self, world: &World) {
        if self.affected.is_empty() {
            return;
        }
        for birth in world.births() {
            let mothers = self.affected.get(&birth.mother).and_then(|reasons| reasons.lost_mind.clone());
            if let Some(mind) = mothers.filter(|mind| mind.is_inherited) {
                self.note_lost_mind(birth.agent, birth.species, mind);
            }
        }
        for death in world.deaths() {
            self.affected.remove(&death.agent);
        }
    }

    fn reasons(&mut self, agent: AgentId, species: SpeciesId) -> &mut LossReasons {
        self.affected.entry(agent).or_insert(LossReasons {
            species,
            lost_mind: None,
            is_late: false,
            has_failed: false,
        })
    }
}
