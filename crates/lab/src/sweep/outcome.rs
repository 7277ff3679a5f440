//! What is kept of one run, and how it is taken from a world.

use ecotone_world::{Census, World};
use serde::{Deserialize, Serialize};

use super::{
    Job,
    design::{Length, Terms},
};
use crate::LabError;

/// Of one run. Its outcome is held in memory, and passes between processes as one line.
const MAX_SAMPLES: u64 = 1_000_000;

/// What a run has come to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its last tick.
    pub ticks: u64,
    /// The hash of its last state.
    pub state_hash: String,
    /// What computed its flock, if anything flew.
    pub(crate) adapter: Option<String>,
    /// Whether an extinction ended it before its time.
    pub(crate) stopped: bool,
    pub(crate) tick_seconds: f64,
    /// Samples are this far apart, and the last tick has one too.
    pub(crate) ticks_per_sample: u64,
    /// The plants, and then the animals.
    pub(crate) populations: Vec<Population>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Population {
    pub species: String,
    /// The first tick with none alive. Plants have none, since they come back.
    pub extinct_at_tick: Option<u64>,
    /// At each sample.
    pub counts: Vec<u64>,
}

impl Outcome {
    /// Rounded, since 3 × 0.1 is not 0.3 in binary.
    pub(crate) fn seconds_at(&self, tick: u64) -> f64 {
        (tick as f64 * self.tick_seconds * 1e6).round() / 1e6
    }

    pub(crate) fn tick_of(&self, sample: usize) -> u64 {
        self.ticks_per_sample.saturating_mul(sample as u64).min(self.ticks)
    }

    pub(crate) fn population(&self, species: &str) -> Option<&Population> {
        self.populations.iter().find(|population| population.species == species)
    }

    /// For one that comes from a file or another process.
    pub(super) fn is_sound(&self) -> bool {
        let fits = |one: &Population| {
            one.counts.len().checked_sub(1) == Some(self.ticks.div_ceil(self.ticks_per_sample) as usize)
                && one.extinct_at_tick.is_none_or(|tick| tick <= self.ticks)
        };
        // No animal comes back.
        let dies_out_when_it_says = |one: &Population| {
            let is_extinct = |sample| one.extinct_at_tick.is_some_and(|tick| tick <= self.tick_of(sample));
            one.counts.iter().enumerate().all(|(sample, &count)| (count == 0) == is_extinct(sample))
        };
        self.ticks_per_sample > 0
            && self.ticks <= u32::MAX.into()
            && (1e-6..=1e6).contains(&self.tick_seconds)
            && self.state_hash.len() == 16
            && self.state_hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && self.populations.first().is_some_and(|plants| plants.species == "plant")
            && self.populations.iter().all(fits)
            && self.populations[1..].iter().all(dies_out_when_it_says)
    }

    /// Whether a run under `terms` would be sampled so, and would end there.
    pub(super) fn follows(&self, terms: &Terms) -> bool {
        let (last_tick, ticks_per_sample) = schedule(terms, self.tick_seconds);
        let is_decisive =
            |one: &&Population| one.has_founders() && terms.stop_at_extinction.contains(&one.species);
        let stop = self.populations.iter().filter(is_decisive).filter_map(|one| one.extinct_at_tick).min();
        self.ticks_per_sample == ticks_per_sample
            && self.ticks == stop.unwrap_or(last_tick).min(last_tick)
            && self.stopped == (self.ticks < last_tick)
    }
}

impl Population {
    /// If not, as in a control, it neither dies out nor lasts.
    pub fn has_founders(&self) -> bool {
        self.counts.first() != Some(&0)
    }
}

/// The last tick of a run that is not stopped, and the ticks between its samples.
fn schedule(terms: &Terms, tick_seconds: f64) -> (u64, u64) {
    let ticks_in = |seconds: f64| (seconds / tick_seconds).round() as u64;
    let last_tick = match terms.length {
        Length::Ticks(ticks) => ticks,
        Length::Seconds(seconds) => ticks_in(seconds),
    };
    (last_tick, ticks_in(terms.sample_seconds).max(1))
}

/// Follows a world through the run of a [`Job`].
pub struct Observer {
    /// So far.
    outcome: Outcome,
    last_tick: u64,
    /// For each animal, whether its extinction ends the run.
    decisive: Vec<bool>,
}

impl Observer {
    /// `world` has yet to take a step. Show it to [`Observer::observe`] now, and after each.
    pub fn new(job: &Job, world: &World) -> Result<Self, LabError> {
        let (info, terms) = (world.info(), &job.terms);
        let (last_tick, ticks_per_sample) = schedule(terms, info.tick_seconds);
        if last_tick / ticks_per_sample > MAX_SAMPLES {
            let problem = format!("a run can have at most {MAX_SAMPLES} samples; raise `sample_seconds`");
            return Err(LabError::Input(problem));
        }
        let names = info.species.iter().map(|species| species.name.as_str());
        let population =
            |name: &str| Population { species: name.into(), extinct_at_tick: None, counts: vec![] };
        // A control with no foxes is to run its course.
        let is_decisive = |(name, founders): (&str, u64)| {
            founders > 0 && terms.stop_at_extinction.iter().any(|one| one == name)
        };
        Ok(Self {
            outcome: Outcome {
                ticks: 0,
                state_hash: String::new(),
                adapter: world.adapter(),
                stopped: false,
                tick_seconds: info.tick_seconds,
                ticks_per_sample,
                populations: ["plant"].into_iter().chain(names.clone()).map(population).collect(),
            },
            last_tick,
            decisive: names.zip(world.census().animals).map(is_decisive).collect(),
        })
    }

    /// Where the run ends, unless an extinction comes first.
    pub fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// How many counts it will have taken by then.
    pub fn planned_counts(&self) -> u64 {
        (self.last_tick.div_ceil(self.outcome.ticks_per_sample) + 1) * self.outcome.populations.len() as u64
    }

    /// Returns the outcome when the run is over.
    pub fn observe(&mut self, world: &World) -> Result<Option<Outcome>, LabError> {
        let (Census { tick, plants, animals, .. }, outcome) = (world.census(), &mut self.outcome);
        let mut is_decided = false;
        for ((population, &count), &decisive) in
            outcome.populations[1..].iter_mut().zip(&animals).zip(&self.decisive)
        {
            if count == 0 {
                population.extinct_at_tick.get_or_insert(tick);
                is_decided |= decisive;
            }
        }
        let is_over = is_decided || tick >= self.last_tick;
        if is_over || tick.is_multiple_of(outcome.ticks_per_sample) {
            let counts = [plants].into_iter().chain(animals);
            outcome.populations.iter_mut().zip(counts).for_each(|(one, count)| one.counts.push(count));
        }
        if !is_over {
            return Ok(None);
        }
        let state_hash = world.state_hash()?.to_string();
        Ok(Some(Outcome { ticks: tick, state_hash, stopped: tick < self.last_tick, ..outcome.clone() }))
    }
}
