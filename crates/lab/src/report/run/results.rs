//! What a report knows of a run. Its size does not depend on the run's length.

use std::collections::BTreeMap;

use ecotone_recording::{Manifest, internal::Losses};

use super::time_series::TimeSeries;

/// The columns of `flocks.csv` that are drawn.
pub(super) const MEASURES: [&str; 4] = ["airborne", "polarisation", "dispersion", "clusters"];

pub(super) struct RunResults {
    pub manifest: Manifest,
    /// The text of `scenario.toml`.
    pub scenario: String,
    /// 0, unless it is a fork.
    pub first_tick: u64,
    /// The tick of the last sample of the populations.
    pub last_tick: u64,
    /// The time that each entry of [`Events::bars`] covers.
    pub ticks_per_bar: u64,
    /// The plants, and then the manifest's species.
    pub species: Vec<SpeciesSeries>,
    /// The names that [`SpeciesSeries::traits`] follows.
    pub traits: Vec<String>,
    /// The names that [`SpeciesSeries::deaths`] follows.
    pub causes: Vec<String>,
    /// How many were eaten, by the indices of prey and predator in `species`.
    pub kills: BTreeMap<(usize, usize), u64>,
}

pub(super) struct SpeciesSeries {
    pub name: String,
    /// As the manifest has it, unchecked.
    pub colour: String,
    pub counts: TimeSeries,
    /// The tick of the last sample that found any alive, and of the first one after that.
    pub last_seen: Option<(u64, Option<u64>)>,
    pub traits: BTreeMap<usize, TraitBand>,
    /// In the order of [`MEASURES`]. Empty unless it flies.
    pub flock: Vec<TimeSeries>,
    pub births: Events,
    pub deaths: BTreeMap<usize, Events>,
    /// Its time without minds. [`RunResults::losses_of`] adds the ticks that were lived.
    pub losses: Losses,
}

/// One trait in one species.
pub(super) struct TraitBand {
    pub mean: TimeSeries,
    /// One standard deviation under the mean.
    pub below: TimeSeries,
    /// One standard deviation over the mean.
    pub above: TimeSeries,
}

/// Births, or deaths of one cause, counted in equal spans of time.
#[derive(Default)]
pub(super) struct Events {
    /// Ends with the last that is not empty.
    pub bars: Vec<u64>,
    last_tick: u64,
    /// The ticks from each event to the end of the report, summed.
    ticks_left: f64,
}

/// How the time of a report is divided into bars.
#[derive(Clone, Copy)]
pub(super) struct Bars {
    first_tick: u64,
    last_tick: u64,
    ticks_per_bar: u64,
}

impl RunResults {
    /// How many ticks the report covers.
    pub fn ticks(&self) -> u64 {
        self.last_tick - self.first_tick
    }

    pub fn bars(&self) -> Bars {
        Bars { first_tick: self.first_tick, last_tick: self.last_tick, ticks_per_bar: self.ticks_per_bar }
    }

    /// The losses of a species, with the ticks that its agents lived.
    pub fn losses_of(&self, species: &SpeciesSeries) -> Losses {
        let founders = species.counts.first().map_or(0.0, |first| first.value);
        let cut_short: f64 = species.deaths.values().map(|deaths| deaths.ticks_left).sum();
        let lived_ticks = founders * self.ticks() as f64 + species.births.ticks_left - cut_short;
        Losses { lived_ticks: lived_ticks as u64, ..species.losses }
    }

    pub fn animals(&self) -> &[SpeciesSeries] {
        &self.species[1..]
    }

    pub fn seconds(&self, tick: u64) -> f64 {
        tick as f64 * self.manifest.tick_seconds
    }
}

impl SpeciesSeries {
    pub fn count(&mut self, tick: u64, count: u64) -> Result<(), String> {
        if count > 0 {
            self.last_seen = Some((tick, None));
        } else if let Some((_, missed)) = &mut self.last_seen {
            missed.get_or_insert(tick);
        }
        self.counts.add(tick, count as f64)
    }

    /// The tick of the last death if that is on record, and else of the first sample that found none alive.
    pub fn extinction(&self) -> Option<u64> {
        let (seen, missed) = self.last_seen?;
        let missed = missed?;
        let last_death = self.deaths.values().map(|deaths| deaths.last_tick).max();
        Some(last_death.filter(|&tick| seen < tick && tick <= missed).unwrap_or(missed))
    }

    /// Whether births and deaths lead from its first count to its last, and its traits last as long as it.
    pub fn adds_up(&self) -> bool {
        let balances = self.counts.first().zip(self.counts.last()).is_none_or(|(first, last)| {
            first.value + self.births.total() as f64 == last.value + self.dead() as f64
        });
        let last_measured = self.traits.values().filter_map(|band| band.mean.last()).map(|last| last.tick);
        balances && last_measured.min() == self.last_seen.map(|(tick, _)| tick)
    }

    pub fn dead(&self) -> u64 {
        self.deaths.values().map(Events::total).sum()
    }
}

impl Events {
    pub fn add(&mut self, tick: u64, bars: Bars) {
        // An event at a tick happened in the step that led to it.
        let bar = ((tick - bars.first_tick).saturating_sub(1) / bars.ticks_per_bar) as usize;
        self.ticks_left += (bars.last_tick - tick) as f64;
        self.bars.resize(self.bars.len().max(bar + 1), 0);
        self.bars[bar] += 1;
        self.last_tick = self.last_tick.max(tick);
    }

    pub fn total(&self) -> u64 {
        self.bars.iter().sum()
    }
}
