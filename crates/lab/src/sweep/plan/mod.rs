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

pub(super) use self::base::{Base, Settings};
use self::source::{Entry, Source};
use super::{
    Value,
    design::{Key, Length, Species, Terms},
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
    pub base: Base,
    /// With no species in `stop_at_extinction` yet.
    pub terms: Terms,
    pub seeds: Vec<u64>,
    factors: Vec<Factor>,
    stop: Option<Entry>,
    path: String,
}

/// Some keys, and the rows of values that they take together.
struct Factor {
    /// Each with the file and the line that name it.
    keys: Vec<(String, String)>,
    rows: Vec<Row>,
    /// Whether its rows are the values of one setting, picked one by one.
    is_side: bool,
}

struct Row {
    /// For each key. Absent leaves it as the scenario has it.
    values: Vec<Option<Value>>,
    /// If it is the user's own.
    origin: Option<Origin>,
}

/// Where a row is in the user's CSV file.
pub(super) struct Origin {
    /// From 1, for the first below the header. Empty rows do not count.
    pub row: usize,
    /// The file and the line.
    pub line: String,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self, LabError> {
        let text = read_text(path)?;
        let source = Source::parse(path, &text)?;
        if let Some(format) = source.get("format")?.filter(|format| format.whole().ok() != Some(FORMAT)) {
            return Err(format.refusal(format!("is {}; this Ecotone reads format {FORMAT}", format.value)));
        }
        source.check_keys(&KEYS)?;
        let (terms, seeds) = (terms(&source)?, seeds(&source)?);
        let folder = path.parent().unwrap_or(Path::new(""));
        let fixed = source.entries("set", |name, _| name.contains('.'))?;
        let base = Base::load(source.get("scenario")?, &fixed, folder, &source.name)?;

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
    pub fn keys(&self) -> Vec<Key> {
        let keys = self.factors.iter().flat_map(|factor| {
            let points = (!factor.is_side).then_some(factor.rows.len());
            factor.keys.iter().map(move |(name, _)| Key {
                name: name.clone(),
                usual: self.base.settings.value(name),
                points,
            })
        });
        keys.collect()
    }

    fn placed_keys(&self) -> impl Iterator<Item = &(String, String)> {
        self.factors.iter().flat_map(|factor| &factor.keys)
    }

    /// It starts with the place of the key that the scenario's `complaint` is about.
    pub fn refusal_of_every_set(&self, complaint: &str) -> LabError {
        let is_blamed = |(key, _): &&(String, String)| {
            complaint.contains(&format!(": {key}=")) || complaint.contains(&format!("`{key}`"))
        };
        let blamed = self.placed_keys().find(is_blamed).map(|(_, place)| place);
        let is_in_plan = blamed.is_some_and(|place| place.starts_with(&self.path));
        let hint = if is_in_plan && complaint.contains("expected a list") {
            ". The plan's list holds the values to try, so write lists within it, as in [[1, 2], [3, 4]]"
        } else {
            ""
        };
        LabError::Input(format!("{}: no set can run. With {complaint}{hint}", blamed.unwrap_or(&self.path)))
    }

    /// The values of each set, and its row in the user's file. The last key changes fastest.
    pub fn combinations(&self) -> impl Iterator<Item = (Vec<Option<Value>>, Option<&Origin>)> {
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
    pub fn decisive_species(&self, species: &[Species]) -> Result<Vec<String>, LabError> {
        let Some(stop) = &self.stop else { return Ok(Vec::new()) };
        let known: Vec<_> = species.iter().map(|one| one.name.as_str()).collect();
        let named: Option<BTreeSet<_>> = match &stop.value.0 {
            Toml::Boolean(any) => Some(known.iter().copied().filter(|_| *any).collect()),
            Toml::Array(names) => names.iter().map(Toml::as_str).collect(),
            other => other.as_str().map(|name| [name].into()),
        };
        let named =
            named.ok_or_else(|| stop.refusal("must be a list of species, such as [\"fox\"], or true"))?;
        match named.iter().find(|name| !known.contains(name)) {
            Some(name) => {
                Err(stop.refusal(format!("has `{name}`, and the animals are {}", known.join(", "))))
            }
            None => Ok(named.into_iter().map(String::from).collect()),
        }
    }

    fn set_count(&self) -> usize {
        self.factors.iter().fold(1, |count: usize, factor| count.saturating_mul(factor.rows.len()))
    }

    fn check_keys(&self, fixed: &[Entry]) -> Result<(), LabError> {
        let is_within = |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        for (number, (key, place)) in self.placed_keys().enumerate() {
            let overlaps = |other: &&String| is_within(key, other) || is_within(other, key);
            let problem = if number >= MAX_KEYS {
                format!("is one too many: at most {MAX_KEYS} settings can vary")
            } else if key == "seed" {
                "cannot vary by set: list the seeds in the plan's `seeds`".into()
            } else if key.split('.').any(|name| name.is_empty() || name.trim() != name || name.contains('='))
            {
                "is not a key such as species.fox.count".into()
            } else if let Some(other) = self.placed_keys().map(|(key, _)| key).take(number).find(overlaps) {
                format!("varies already, as `{other}`")
            } else if fixed.iter().any(|entry| is_within(&entry.key, key)) {
                "varies, and is fixed under [set] too".into()
            } else {
                continue;
            };
            return Err(LabError::Input(format!("{place}: `{key}` {problem}")));
        }
        Ok(())
    }

    fn check_size(&self) -> Result<(), LabError> {
        let (sets, seeds) = (self.set_count(), self.seeds.len());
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

fn terms(source: &Source) -> Result<Terms, LabError> {
    let length = match (source.get("ticks")?, source.get("seconds")?) {
        (Some(ticks), None) if ticks.whole()? <= MAX_TICKS => Length::Ticks(ticks.whole()?),
        (Some(ticks), None) => return Err(ticks.refusal(format!("can be at most {MAX_TICKS}"))),
        (None, Some(seconds)) => Length::Seconds(seconds.positive()?),
        (Some(_), Some(seconds)) => {
            return Err(seconds.refusal("and `ticks` both say how long a run is; keep one"));
        }
        (None, None) => return Err(source.lack("how long a run is, with `ticks = 2000` or `seconds = 200`")),
    };
    let backend = match source.get("backend")? {
        Some(backend) if backend.text()? == "gpu" => Backend::Gpu,
        Some(backend) if backend.text()? != "cpu" => {
            return Err(backend.refusal("must be \"cpu\" or \"gpu\""));
        }
        _ => Backend::Cpu,
    };
    let sample_seconds = source.get("sample_seconds")?.map_or(Ok(10.0), |seconds| seconds.positive())?;
    Ok(Terms {
        rules_version: RULES_VERSION,
        length,
        stop_at_extinction: Vec::new(),
        sample_seconds,
        backend,
    })
}

fn seeds(source: &Source) -> Result<Vec<u64>, LabError> {
    let entry =
        source.get("seeds")?.ok_or_else(|| source.lack("which seeds to use, with `seeds = 10` or a list"))?;
    let seeds = match entry.list() {
        Some(seeds) => seeds.iter().map(Entry::whole).collect::<Result<Vec<_>, _>>()?,
        None if entry.whole()? <= MAX_RUNS as u64 => (1..=entry.whole()?).collect(),
        None => {
            return Err(
                entry.refusal(format!("is a count of at most {MAX_RUNS}; for one seed, write a list"))
            );
        }
    };
    let mut seen = BTreeSet::new();
    match seeds.iter().find(|&&seed| !seen.insert(seed)) {
        Some(seed) => Err(entry.refusal(format!("has {seed} twice, which would be one run counted twice"))),
        None if seeds.is_empty() => Err(entry.refusal("must give at least one seed")),
        None => Ok(seeds),
    }
}
