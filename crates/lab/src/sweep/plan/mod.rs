//! Reads a plan. Its grid, its hypercube and its CSV file are each a [`Factor`], and its sets are all their
//! combinations.

mod base;
mod grid;
mod hypercube;
mod numerals;
mod sheet;
mod source;

use std::{collections::BTreeSet, path::Path};

use ecotone_flock::Backend;
use ecotone_world::{RULES_VERSION, internal::read_text};
use toml::Value as Toml;

pub(super) use self::base::{BaseScenario, Settings};
use self::source::{PlanEntry, PlanSource};
use super::{
    Value,
    design::{Length, RunSettings, SpeciesColour, VariedKey},
};
use crate::LabError;

/// The version of the plan's format.
const FORMAT: u64 = 1;
const KEYS: [&str; 12] = [
    "format",
    "scenario",
    "ticks",
    "seconds",
    "seeds",
    "stop_at_extinction",
    "sample_seconds",
    "backend",
    "csv",
    "set",
    "vary",
    "hypercube",
];
const MAX_SETS: usize = 100_000;
pub(super) const MAX_RUNS: usize = 1_000_000;
const MAX_KEYS: usize = 200;
/// Ticks are counted in 32 bits.
const MAX_TICKS: u64 = 4_000_000_000;

pub(super) struct Plan {
    pub base: BaseScenario,
    /// With no species in `stop_at_extinction` yet.
    pub terms: RunSettings,
    pub seeds: Vec<u64>,
    factors: Vec<Factor>,
    stop: Option<PlanEntry>,
    path: String,
}

/// Some keys, and the rows of values that they take together.
struct Factor {
    /// Each key, with the file and the line that name it.
    keys: Vec<(String, String)>,
    rows: Vec<FactorRow>,
    /// Whether its rows are the values of one setting, picked one by one.
    is_grid_axis: bool,
}

struct FactorRow {
    /// For each key. Absent leaves it as the scenario has it.
    values: Vec<Option<Value>>,
    /// Set if the row is from the user's CSV file.
    origin: Option<SheetOrigin>,
}

/// Where a row is in the user's CSV file.
pub(super) struct SheetOrigin {
    /// From 1, for the first below the header. Empty rows do not count.
    pub row: usize,
    /// The file and the line.
    pub line: String,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self, LabError> {
        let text = read_text(path)?;
        let source = PlanSource::parse(path, &text)?;
        if let Some(format) = source.get("format")?.filter(|format| format.whole().ok() != Some(FORMAT)) {
            return Err(format.error(format!("is {}; this Ecotone reads format {FORMAT}", format.value)));
        }
        source.check_keys(&KEYS)?;
        let terms = terms(&source)?;
        let seeds = seeds(&source)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let fixed = source.entries("set", |name, _| name.contains('.'))?;
        let base = BaseScenario::load(source.get("scenario")?, &fixed, folder, &source.name)?;

        let varied = source.entries("vary", |_, table| grid::is_range(table))?;
        let mut factors = varied.iter().map(grid::factor).collect::<Result<Vec<_>, _>>()?;
        factors.extend(hypercube::factor(&source, &base)?);
        if let Some(file) = source.get("csv")? {
            factors.push(sheet::factor(&folder.join(file.path()?.replace('\\', "/")), &base.settings)?);
        }
        let plan =
            Self { base, terms, seeds, factors, stop: source.get("stop_at_extinction")?, path: source.name };
        plan.check_keys(&fixed)?;
        plan.check_size()?;
        Ok(plan)
    }

    /// The settings that vary.
    pub fn keys(&self) -> Vec<VariedKey> {
        let keys = self.factors.iter().flat_map(|factor| {
            let points = if factor.is_grid_axis { None } else { Some(factor.rows.len()) };
            factor.keys.iter().map(move |(name, _)| VariedKey {
                name: name.clone(),
                usual: self.base.settings.value(name),
                points,
            })
        });
        keys.collect()
    }

    fn located_keys(&self) -> impl Iterator<Item = &(String, String)> {
        self.factors.iter().flat_map(|factor| &factor.keys)
    }

    /// The error for a plan of which no set can run. It starts with the location of the key that `complaint` is about.
    pub fn no_set_can_run(&self, complaint: &str) -> LabError {
        let is_blamed = |(key, _): &&(String, String)| {
            complaint.contains(&format!(": {key}=")) || complaint.contains(&format!("`{key}`"))
        };
        let blamed = self.located_keys().find(is_blamed).map(|(_, location)| location);
        let is_in_plan = blamed.is_some_and(|location| location.starts_with(&self.path));
        let hint = if is_in_plan && complaint.contains("expected a list") {
            ". The plan's list holds the values to try, so write lists within it, as in [[1, 2], [3, 4]]"
        } else {
            ""
        };
        LabError::Input(format!("{}: no set can run. With {complaint}{hint}", blamed.unwrap_or(&self.path)))
    }

    /// The values of each set, and its row in the user's file. The last key changes fastest.
    pub fn combinations(&self) -> impl Iterator<Item = (Vec<Option<Value>>, Option<&SheetOrigin>)> {
        (0..self.set_count()).map(|mut number| {
            let mut rows = Vec::new();
            for factor in self.factors.iter().rev() {
                rows.insert(0, &factor.rows[number % factor.rows.len()]);
                number /= factor.rows.len();
            }
            let values = rows.iter().flat_map(|row| row.values.iter().cloned()).collect();
            (values, rows.iter().find_map(|row| row.origin.as_ref()))
        })
    }

    /// Those of `species` whose extinction ends a run.
    pub fn stopping_species(&self, species: &[SpeciesColour]) -> Result<Vec<String>, LabError> {
        let Some(stop) = &self.stop else { return Ok(Vec::new()) };
        let known: Vec<_> = species.iter().map(|one| one.name.as_str()).collect();
        let named: Option<BTreeSet<_>> = match &stop.value.0 {
            Toml::Boolean(any) => Some(known.iter().copied().filter(|_| *any).collect()),
            Toml::Array(names) => names.iter().map(Toml::as_str).collect(),
            other => other.as_str().map(|name| [name].into()),
        };
        let named =
            named.ok_or_else(|| stop.error("must be a list of species, such as [\"fox\"], or true"))?;
        match named.iter().find(|name| !known.contains(name)) {
            Some(name) => Err(stop.error(format!("has `{name}`, and the animals are {}", known.join(", ")))),
            None => Ok(named.into_iter().map(String::from).collect()),
        }
    }

    fn set_count(&self) -> usize {
        self.factors.iter().fold(1, |count: usize, factor| count.saturating_mul(factor.rows.len()))
    }

    fn check_keys(&self, fixed: &[PlanEntry]) -> Result<(), LabError> {
        let is_within = |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        for (number, (key, location)) in self.located_keys().enumerate() {
            let overlaps = |other: &&String| is_within(key, other) || is_within(other, key);
            let problem = if number >= MAX_KEYS {
                format!("is one too many: at most {MAX_KEYS} settings can vary")
            } else if key == "seed" {
                "cannot vary by set: list the seeds in the plan's `seeds`".into()
            } else if key.split('.').any(|name| name.is_empty() || name.trim() != name || name.contains('='))
            {
                "is not a key such as species.fox.count".into()
            } else if let Some(other) = self.located_keys().map(|(key, _)| key).take(number).find(overlaps) {
                format!("varies already, as `{other}`")
            } else if fixed.iter().any(|entry| is_within(&entry.key, key)) {
                "varies, and is fixed under [set] too".into()
            } else {
                continue;
            };
            return Err(LabError::Input(format!("{location}: `{key}` {problem}")));
        }
        Ok(())
    }

    fn check_size(&self) -> Result<(), LabError> {
        let sets = self.set_count();
        let seeds = self.seeds.len();
        if sets <= MAX_SETS && sets * seeds <= MAX_RUNS {
            return Ok(());
        }
        let sizes: Vec<_> = self.factors.iter().map(|factor| factor.rows.len().to_string()).collect();
        Err(LabError::Input(format!(
            "{}: {} sets with {seeds} seeds are more than the {MAX_SETS} sets or the {MAX_RUNS} runs that a sweep \
             can have. A [hypercube] covers many settings with few sets",
            self.path,
            sizes.join(" × ")
        )))
    }
}

fn terms(source: &PlanSource) -> Result<RunSettings, LabError> {
    let length = match (source.get("ticks")?, source.get("seconds")?) {
        (Some(ticks), None) if ticks.whole()? <= MAX_TICKS => Length::Ticks(ticks.whole()?),
        (Some(ticks), None) => return Err(ticks.error(format!("can be at most {MAX_TICKS}"))),
        (None, Some(seconds)) => Length::Seconds(seconds.positive()?),
        (Some(_), Some(seconds)) => {
            return Err(seconds.error("and `ticks` both say how long a run is; keep one"));
        }
        (None, None) => {
            return Err(source.missing("how long a run is, with `ticks = 2000` or `seconds = 200`"));
        }
    };
    let backend = match source.get("backend")? {
        Some(backend) if backend.text()? == "gpu" => Backend::Gpu,
        Some(backend) if backend.text()? != "cpu" => {
            return Err(backend.error("must be \"cpu\" or \"gpu\""));
        }
        _ => Backend::Cpu,
    };
    let sample_seconds = source.get("sample_seconds")?.map_or(Ok(10.0), |seconds| seconds.positive())?;
    Ok(RunSettings {
        rules_version: RULES_VERSION,
        length,
        stop_at_extinction: Vec::new(),
        sample_seconds,
        backend,
    })
}

fn seeds(source: &PlanSource) -> Result<Vec<u64>, LabError> {
    let entry = source
        .get("seeds")?
        .ok_or_else(|| source.missing("which seeds to use, with `seeds = 10` or a list"))?;
    let seeds = match entry.list() {
        Some(seeds) => seeds.iter().map(PlanEntry::whole).collect::<Result<Vec<_>, _>>()?,
        None if entry.whole()? <= MAX_RUNS as u64 => (1..=entry.whole()?).collect(),
        None => {
            return Err(entry.error(format!("is a count of at most {MAX_RUNS}; for one seed, write a list")));
        }
    };
    let mut seen = BTreeSet::new();
    match seeds.iter().find(|&&seed| !seen.insert(seed)) {
        Some(seed) => Err(entry.error(format!("has {seed} twice, which would be one run counted twice"))),
        None if seeds.is_empty() => Err(entry.error("must give at least one seed")),
        None => Ok(seeds),
    }
}
