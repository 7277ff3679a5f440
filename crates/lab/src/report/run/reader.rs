//! Streams a run's folder into [`RunResults`].

use std::{collections::BTreeMap, fs, path::Path};

use ecotone_recording::{Manifest, internal::Losses};
use rustc_hash::FxHashMap;

use super::{
    numbers::round_step,
    results::{Events, MEASURES, RunResults, SpeciesSeries, TraitBand},
    time_series::TimeSeries,
};
use crate::{
    LabError,
    audit::read_losses,
    csv_table::{CsvCell, CsvTable},
};

/// About one for every two pixels of a chart.
const POPULATION_BINS: u64 = 500;
const TRAIT_BINS: u64 = 80;
const FLOCK_BINS: u64 = 130;
const MAX_BARS: f64 = 100.0;
/// The most traits, and the most causes of death. A damaged table could otherwise name a new one in every row.
const MAX_NAMES: usize = 64;
const PLANTS: (&str, &str) = ("plant", "#4C9A3F");

pub(super) fn read(folder: &Path) -> Result<RunResults, LabError> {
    // The manifest comes first: once it says that the run is over, the tables are whole.
    let manifest = Manifest::read(folder)?;
    if !(1e-6..=1e6).contains(&manifest.tick_seconds) {
        let problem =
            format!("`tick_seconds` is {:?}, which is not the length of a tick", manifest.tick_seconds);
        return Err(LabError::reading(&folder.join("run.json"), problem));
    }
    let path = folder.join("scenario.toml");
    let scenario = fs::read_to_string(&path).map_err(|error| LabError::reading(&path, error))?;

    let unfinished = manifest.ticks.is_none();
    let [populations, traits, flocks, births, deaths] =
        ["populations.csv", "traits.csv", "flocks.csv", "births.csv", "deaths.csv"]
            .map(|file| CsvTable { path: folder.join(file), unfinished });
    let last_tick = manifest.ticks.map_or_else(|| last_tick_in(&populations), Ok)?.max(manifest.first_tick());
    let losses = read_losses(folder, &manifest, last_tick)?;
    let mut results = empty(manifest, scenario.trim_start_matches('\u{feff}').into(), last_tick);
    let indices = results.species.iter().enumerate().map(|(index, one)| (one.name.clone(), index)).collect();
    let keys = KeyColumns { indices, first_tick: results.first_tick, last_tick, unfinished };
    for (species, losses) in results.species[1..].iter_mut().zip(losses) {
        species.losses = losses;
    }
    read_populations(&populations, &keys, &mut results)?;
    read_traits(&traits, &keys, &mut results)?;
    read_flocks(&flocks, &keys, &mut results)?;
    read_births(&births, &keys, &mut results)?;
    read_deaths(&deaths, &keys, &mut results)?;
    Ok(results)
}

fn last_tick_in(table: &CsvTable) -> Result<u64, LabError> {
    let mut last = 0;
    table.scan(["tick"], |[tick]| {
        last = last.max(tick.integer()?);
        Ok(())
    })?;
    Ok(last)
}

fn empty(manifest: Manifest, scenario: String, last_tick: u64) -> RunResults {
    let first_tick = manifest.first_tick();
    let ticks = last_tick - first_tick;
    let animals = manifest.species.iter().map(|one| (one.name.as_str(), one.colour.as_str()));
    let species = [PLANTS].into_iter().chain(animals).map(|(name, colour)| SpeciesSeries {
        name: name.into(),
        colour: colour.into(),
        counts: TimeSeries::new(ticks, POPULATION_BINS),
        last_seen: None,
        traits: BTreeMap::new(),
        flock: Vec::new(),
        births: Events::default(),
        deaths: BTreeMap::new(),
        losses: Losses::default(),
    });
    RunResults {
        species: species.collect(),
        ticks_per_bar: round_step((ticks as f64 / MAX_BARS).max(1.0)) as u64,
        traits: Vec::new(),
        causes: Vec::new(),
        kills: BTreeMap::new(),
        manifest,
        scenario,
        first_tick,
        last_tick,
    }
}

/// Reads the columns that all tables share: the tick and the species.
struct KeyColumns {
    indices: FxHashMap<String, usize>,
    first_tick: u64,
    last_tick: u64,
    unfinished: bool,
}

impl KeyColumns {
    /// A row's tick and the index of its species. `None` if a run that is not over has got past the report's end.
    fn of(&self, tick: CsvCell, species: CsvCell) -> Result<Option<(u64, usize)>, String> {
        match (tick.integer()?, self.index(species)?) {
            (early, _) if early < self.first_tick => {
                Err(tick.is_not(&format!("from tick {} on, where the run was forked", self.first_tick)))
            }
            (tick, index) if tick <= self.last_tick => Ok(Some((tick, index))),
            _ if self.unfinished => Ok(None),
            _ => Err(tick.is_not(&format!("within the {} ticks that run.json states", self.last_tick))),
        }
    }

    fn index(&self, species: CsvCell) -> Result<usize, String> {
        self.indices.get(species.text).copied().ok_or_else(|| species.is_not("a species in run.json"))
    }
}

fn read_populations(table: &CsvTable, keys: &KeyColumns, results: &mut RunResults) -> Result<(), LabError> {
    table.scan(["tick", "species", "count"], |[tick, species, count]| {
        let Some((tick, index)) = keys.of(tick, species)? else { return Ok(()) };
        results.species[index].count(tick, count.integer()?)
    })?;
    let is_cut_short = |one: &&SpeciesSeries| one.counts.last().is_none_or(|last| last.tick < keys.last_tick);
    match results.species.iter().find(is_cut_short) {
        Some(SpeciesSeries { name, .. }) if !keys.unfinished => {
            let problem =
                format!("rows are missing: {name:?} has none for the last tick, {}", keys.last_tick);
            Err(LabError::reading(&table.path, problem))
        }
        _ => Ok(()),
    }
}

fn read_traits(table: &CsvTable, keys: &KeyColumns, results: &mut RunResults) -> Result<(), LabError> {
    let series = || TimeSeries::new(keys.last_tick - keys.first_tick, TRAIT_BINS);
    table.scan(["tick", "species", "trait", "mean", "sd"], |[tick, species, name, mean, deviation]| {
        let Some((tick, index)) = keys.of(tick, species)? else { return Ok(()) };
        let mean = mean.number()?;
        let deviation = deviation.number()?;
        let band = results.species[index].traits.entry(intern(&mut results.traits, name)?);
        let band = band.or_insert_with(|| TraitBand { mean: series(), below: series(), above: series() });
        band.mean.add(tick, mean)?;
        band.below.add(tick, mean - deviation)?;
        band.above.add(tick, mean + deviation)
    })
}

fn read_flocks(table: &CsvTable, keys: &KeyColumns, results: &mut RunResults) -> Result<(), LabError> {
    let [airborne, polarisation, dispersion, clusters] = MEASURES;
    table.scan(
        ["tick", "species", airborne, polarisation, dispersion, clusters],
        |[tick, species, measures @ ..]| {
            let Some((tick, index)) = keys.of(tick, species)? else { return Ok(()) };
            let all_series = &mut results.species[index].flock;
            all_series.resize_with(MEASURES.len(), || {
                TimeSeries::new(keys.last_tick - keys.first_tick, FLOCK_BINS)
            });
            // Ecotone 0.1 wrote 0 where too few were in the air for a measure to have a value.
            let airborne = measures[0].integer()?;
            for ((series, cell), fewest) in all_series.iter_mut().zip(measures).zip([0, 1, 2, 0]) {
                if airborne < fewest {
                    series.skip();
                } else {
                    series.add(tick, cell.number()?)?;
                }
            }
            Ok(())
        },
    )
}

fn read_births(table: &CsvTable, keys: &KeyColumns, results: &mut RunResults) -> Result<(), LabError> {
    let bars = results.bars();
    table.scan(["tick", "species"], |[tick, species]| {
        if let Some((tick, index)) = keys.of(tick, species)? {
            results.species[index].births.add(tick, bars);
        }
        Ok(())
    })
}

fn read_deaths(table: &CsvTable, keys: &KeyColumns, results: &mut RunResults) -> Result<(), LabError> {
    let bars = results.bars();
    table.scan(["tick", "species", "cause", "killer_species"], |[tick, species, cause, killer]| {
        let Some((tick, index)) = keys.of(tick, species)? else { return Ok(()) };
        let deaths = results.species[index].deaths.entry(intern(&mut results.causes, cause)?);
        deaths.or_default().add(tick, bars);
        if !killer.text.is_empty() {
            *results.kills.entry((index, keys.index(killer)?)).or_default() += 1;
        }
        Ok(())
    })
}

/// The index of `name` in `names`, to which it is added if it is new.
fn intern(names: &mut Vec<String>, name: CsvCell) -> Result<usize, String> {
    match names.iter().position(|known| known == name.text) {
        Some(index) => Ok(index),
        None if name.text.is_empty() => Err(name.is_not("a name")),
        None if names.len() == MAX_NAMES => {
            Err(name.is_not(&format!("among the first {MAX_NAMES} names, the most that a report draws")))
        }
        None => {
            names.push(name.text.into());
            Ok(names.len() - 1)
        }
    }
}
