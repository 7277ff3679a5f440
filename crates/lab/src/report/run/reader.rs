//! Streams a run's folder into [`Results`].

use std::{collections::BTreeMap, fs, path::Path};

use ecotone_recording::{Manifest, internal::Losses};
use rustc_hash::FxHashMap;

use super::{
    numbers::round_step,
    results::{Events, MEASURES, Results, Species, Spread},
    trace::Trace,
};
use crate::{
    LabError,
    audit::read_losses,
    table::{Cell, Table},
};

/// About one for every two pixels of a chart.
const POPULATION_BINS: u64 = 500;
const TRAIT_BINS: u64 = 80;
const FLOCK_BINS: u64 = 130;
const MAX_BARS: f64 = 100.0;
/// Of traits, and of causes of death. A damaged table could otherwise name a new one in every row.
const MAX_NAMES: usize = 64;
const PLANTS: (&str, &str) = ("plant", "#4C9A3F");

pub(super) fn read(folder: &Path) -> Result<Results, LabError> {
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
            .map(|file| Table { path: folder.join(file), unfinished });
    let last_tick = manifest.ticks.map_or_else(|| last_tick_in(&populations), Ok)?.max(manifest.first_tick());
    let losses = read_losses(folder, &manifest, last_tick)?;
    let mut results = empty(manifest, scenario.trim_start_matches('\u{feff}').into(), last_tick);
    let places = results.species.iter().enumerate().map(|(place, one)| (one.name.clone(), place)).collect();
    let keys = Keys { places, first_tick: results.first_tick, last_tick, unfinished };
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

fn last_tick_in(table: &Table) -> Result<u64, LabError> {
    let mut last = 0;
    table.scan(["tick"], |[tick]| tick.whole().map(|tick| last = tick.max(last)))?;
    Ok(last)
}

fn empty(manifest: Manifest, scenario: String, last_tick: u64) -> Results {
    let first_tick = manifest.first_tick();
    let ticks = last_tick - first_tick;
    let animals = manifest.species.iter().map(|one| (one.name.as_str(), one.colour.as_str()));
    let species = [PLANTS].into_iter().chain(animals).map(|(name, colour)| Species {
        name: name.into(),
        colour: colour.into(),
        counts: Trace::new(ticks, POPULATION_BINS),
        last_seen: None,
        traits: BTreeMap::new(),
        flock: Vec::new(),
        births: Events::default(),
        deaths: BTreeMap::new(),
        losses: Losses::default(),
    });
    Results {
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

/// Makes sense of the columns that all tables share.
struct Keys {
    places: FxHashMap<String, usize>,
    first_tick: u64,
    last_tick: u64,
    unfinished: bool,
}

impl Keys {
    /// A row's tick and the place of its species. `None` if a run that is not over has got past the report's end.
    fn of(&self, tick: Cell, species: Cell) -> Result<Option<(u64, usize)>, String> {
        match (tick.whole()?, self.place(species)?) {
            (early, _) if early < self.first_tick => {
                Err(tick.is_not(&format!("from tick {} on, where the run was forked", self.first_tick)))
            }
            (tick, place) if tick <= self.last_tick => Ok(Some((tick, place))),
            _ if self.unfinished => Ok(None),
            _ => Err(tick.is_not(&format!("within the {} ticks that run.json states", self.last_tick))),
        }
    }

    fn place(&self, species: Cell) -> Result<usize, String> {
        self.places.get(species.text).copied().ok_or_else(|| species.is_not("a species in run.json"))
    }
}

fn read_populations(table: &Table, keys: &Keys, results: &mut Results) -> Result<(), LabError> {
    table.scan(["tick", "species", "count"], |[tick, species, count]| {
        let Some((tick, place)) = keys.of(tick, species)? else { return Ok(()) };
        results.species[place].count(tick, count.whole()?)
    })?;
    let is_cut_short = |one: &&Species| one.counts.last().is_none_or(|last| last.tick < keys.last_tick);
    match results.species.iter().find(is_cut_short) {
        Some(Species { name, .. }) if !keys.unfinished => {
            let problem =
                format!("rows are missing: {name:?} has none for the last tick, {}", keys.last_tick);
            Err(LabError::reading(&table.path, problem))
        }
        _ => Ok(()),
    }
}

fn read_traits(table: &Table, keys: &Keys, results: &mut Results) -> Result<(), LabError> {
    let trace = || Trace::new(keys.last_tick - keys.first_tick, TRAIT_BINS);
    table.scan(["tick", "species", "trait", "mean", "sd"], |[tick, species, name, mean, deviation]| {
        let Some((tick, place)) = keys.of(tick, species)? else { return Ok(()) };
        let (mean, deviation) = (mean.measure()?, deviation.measure()?);
        let spread = results.species[place].traits.entry(intern(&mut results.traits, name)?);
        let spread = spread.or_insert_with(|| Spread { mean: trace(), below: trace(), above: trace() });
        spread.mean.add(tick, mean)?;
        spread.below.add(tick, mean - deviation)?;
        spread.above.add(tick, mean + deviation)
    })
}

fn read_flocks(table: &Table, keys: &Keys, results: &mut Results) -> Result<(), LabError> {
    let [airborne, polarisation, dispersion, clusters] = MEASURES;
    table.scan(
        ["tick", "species", airborne, polarisation, dispersion, clusters],
        |[tick, species, measures @ ..]| {
            let Some((tick, place)) = keys.of(tick, species)? else { return Ok(()) };
            let traces = &mut results.species[place].flock;
            traces.resize_with(MEASURES.len(), || Trace::new(keys.last_tick - keys.first_tick, FLOCK_BINS));
            // Ecotone 0.1 wrote 0 where too few were in the air for a measure to have a value.
            let airborne = measures[0].whole()?;
            for ((trace, cell), fewest) in traces.iter_mut().zip(measures).zip([0, 1, 2, 0]) {
                if airborne < fewest {
                    trace.skip();
                } else {
                    trace.add(tick, cell.measure()?)?;
                }
            }
            Ok(())
        },
    )
}

fn read_births(table: &Table, keys: &Keys, results: &mut Results) -> Result<(), LabError> {
    let bars = results.bars();
    table.scan(["tick", "species"], |[tick, species]| {
        if let Some((tick, place)) = keys.of(tick, species)? {
            results.species[place].births.add(tick, bars);
        }
        Ok(())
    })
}

fn read_deaths(table: &Table, keys: &Keys, results: &mut Results) -> Result<(), LabError> {
    let bars = results.bars();
    table.scan(["tick", "species", "cause", "killer_species"], |[tick, species, cause, killer]| {
        let Some((tick, place)) = keys.of(tick, species)? else { return Ok(()) };
        let deaths = results.species[place].deaths.entry(intern(&mut results.causes, cause)?);
        deaths.or_default().add(tick, bars);
        if !killer.text.is_empty() {
            *results.kills.entry((place, keys.place(killer)?)).or_default() += 1;
        }
        Ok(())
    })
}

/// The place of `name` in `names`, to which it is added if it is new.
fn intern(names: &mut Vec<String>, name: Cell) -> Result<usize, String> {
    match names.iter().position(|known| known == name.text) {
        Some(place) => Ok(place),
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
