//! Counts the time for which agents go without their minds.

use ecotone_contract::{AgentId, SpeciesId, WorldInfo};
use ecotone_proto::v1;
use ecotone_recording::internal::{LossCause, Losses, Recorder};
use ecotone_world::World;
use rustc_hash::FxHashMap;

/// What is known of the mind that an agent has lost with its client.
#[derive(Clone, Copy)]
pub(crate) struct LostMind {
    /// It was not the scenario's.
    pub was_outside: bool,
    /// It would have got the agent's young too.
    pub is_inherited: bool,
}

/// Why one agent is without its mind. There can be several reasons at once, and one of them is counted.
struct Mark {
    species: SpeciesId,
    lost_mind: Option<LostMind>,
    is_late: bool,
    has_failed: bool,
}

impl Mark {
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
    /// For each species.
    pub totals: Vec<Losses>,
    /// The same since the last step.
    recent: Vec<Losses>,
    /// Empty in a healthy run.
    marks: FxHashMap<AgentId, Mark>,
}

impl LossCounter {
    pub fn new(species: usize) -> Self {
        let totals = vec![Losses::default(); species];
        Self { recent: totals.clone(), totals, marks: FxHashMap::default() }
    }

    pub fn failed_decisions(&self) -> u64 {
        self.totals
            .iter()
            .chain(&self.recent)
            .map(|losses| losses.failed_decisions)
            .fold(0, u64::saturating_add)
    }

    /// Whether a decision of this agent must be shown to [`LossCounter::note_decision`].
    #[inline]
    pub fn concerns(&self, agent: AgentId, has_failed: bool) -> bool {
        has_failed || (!self.marks.is_empty() && self.marks.contains_key(&agent))
    }

    /// An action that `is_refused` for its lateness leaves the agent as it was.
    pub fn note_decision(&mut self, agent: AgentId, species: SpeciesId, has_failed: bool, is_refused: bool) {
        self.recent[usize::from(species)].failed_decisions += u64::from(has_failed);
        let mark = self.mark(agent, species);
        mark.has_failed = has_failed;
        mark.is_late = is_refused;
    }

    /// The world is about to step without this agent's answer.
    pub fn note_late(&mut self, agent: AgentId, species: SpeciesId) {
        self.mark(agent, species).is_late = true;
    }

    pub fn note_lost_mind(&mut self, agent: AgentId, species: SpeciesId, mind: LostMind) {
        self.mark(agent, species).lost_mind.get_or_insert(mind);
    }

    /// The agent has passed to the server's minds, or with `is_outside` to a client whose mind is or is not another
    /// than the scenario's.
    pub fn note_move(&mut self, agent: AgentId, is_outside: Option<bool>) {
        let Some(mark) = self.marks.get_mut(&agent) else { return };
        mark.is_late = false;
        mark.has_failed = false;
        if let Some(is_outside) = is_outside {
            mark.lost_mind.take_if(|lost| is_outside || !lost.was_outside);
        }
    }

    /// Counts the tick that is about to be taken.
    pub fn before_step(&mut self, world: &World, mut recorder: Option<&mut Recorder>) {
        self.marks.retain(|_, mark| {
            let Some(cause) = mark.cause() else { return false };
            self.recent[usize::from(mark.species)].add(cause, 1, 0);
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
        if self.marks.is_empty() {
            return;
        }
        for birth in world.births() {
            let mothers = self.marks.get(&birth.mother).and_then(|mark| mark.lost_mind);
            if let Some(mind) = mothers.filter(|mind| mind.is_inherited) {
                self.note_lost_mind(birth.agent, birth.species, mind);
            }
        }
        for death in world.deaths() {
            self.marks.remove(&death.agent);
        }
    }

    fn mark(&mut self, agent: AgentId, species: SpeciesId) -> &mut Mark {
        self.marks.entry(agent).or_insert(Mark {
            species,
            lost_mind: None,
            is_late: false,
            has_failed: false,
        })
    }
}
