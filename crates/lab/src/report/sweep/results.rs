//! What the report needs of a sweep's runs. Each is read in turn, and little of it is kept.

use xxhash_rust::xxh3::xxh3_64;

use super::{
    bands::Trajectory,
    levels::Levels,
    survival::{End, Observation, SurvivalCurve},
};
use crate::{
    LabError, Sweep,
    sweep::{Design, MeasureSeries, Population, RunOutcome, RunStatus},
};

const DEFAULT_KEYS: usize = 4;
/// In a larger sweep, the bands are those of about this many runs, drawn at random.
const MAX_TRAJECTORIES: u64 = 5000;
/// The most failed runs, and the most missing ones, that are listed.
const MAX_NAMED: usize = 200;
/// The tables have the others.
const MAX_MEASURES: usize = 24;
const PLANT_COLOUR: &str = "#3d7d33";

pub(super) struct SweepResults<'a> {
    pub design: &'a Design,
    /// The indices of the keys to draw against.
    pub keys: Vec<usize>,
    /// Whether others vary too.
    pub has_other_keys: bool,
    /// The plants, and then the animals that have founders in some run.
    pub species: Vec<SpeciesRuns>,
    /// The first of a model's.
    pub measures: Vec<MeasureRuns>,
    /// The length of the longest run.
    pub span_seconds: f64,
    /// Whether any run in the bands is shorter.
    pub has_short_runs: bool,
    pub ok: usize,
    pub failed: UnfinishedRuns,
    pub missing: UnfinishedRuns,
    /// How many runs the bands are drawn from.
    pub sampled: usize,
    pub scenario: String,
}

/// What became of one species in each run. Each item comes with the number of its set.
pub(super) struct SpeciesRuns {
    pub name: String,
    pub colour: String,
    pub observations: Vec<(usize, Observation)>,
    pub trajectories: Vec<(usize, Trajectory)>,
}

/// Likewise, for a measure.
pub(super) struct MeasureRuns {
    pub name: String,
    /// At the end of each run in which it has a value then.
    pub last_values: Vec<(usize, f32)>,
    pub trajectories: Vec<(usize, Trajectory)>,
}

#[derive(Default)]
pub(super) struct UnfinishedRuns {
    pub count: usize,
    /// A line for each of the first few.
    pub lines: Vec<String>,
}

impl<'a> SweepResults<'a> {
    pub fn read(sweep: &'a Sweep, by: &[String]) -> Result<Self, LabError> {
        let design = &sweep.design;
        let varies =
            |&index: &usize| design.sets.iter().any(|set| set.values[index] != design.sets[0].values[index]);
        let varying: Vec<_> = (0..design.keys.len()).filter(varies).collect();
        let keys = match by {
            [] => varying.iter().copied().take(DEFAULT_KEYS).collect(),
            named => key_indices(design, named)?,
        };
        let animals = design.species.iter().map(|species| (&*species.name, &*species.colour));
        let species = [("plant", PLANT_COLOUR)].into_iter().chain(animals).map(SpeciesRuns::new).collect();
        let mut results = Self {
            design,
            has_other_keys: varying.iter().any(|index| !keys.contains(index)),
            keys,
            species,
            measures: sweep
                .measure_names()?
                .into_iter()
                .take(MAX_MEASURES)
                .map(|name| MeasureRuns { name, last_values: Vec::new(), trajectories: Vec::new() })
                .collect(),
            span_seconds: 0.0,
            has_short_runs: false,
            ok: 0,
            failed: UnfinishedRuns::default(),
            missing: UnfinishedRuns::default(),
            sampled: 0,
            scenario: sweep.scenario()?.resolved()?,
        };
        // A second pass, since the moments of the trajectories depend on the longest run.
        let mut sample = Vec::new();
        for run in design.runs() {
            let run_id = design.run_id(run);
            match sweep.status(run)? {
                RunStatus::Ok(outcome) => {
                    results.add(design.set_number(run), &outcome);
                    sample.push((xxh3_64(run_id.as_bytes()), run));
                }
                RunStatus::Failed(error) => results.failed.add(format!("{run_id}: {error}")),
                RunStatus::Missing => results.missing.add(run_id),
                RunStatus::Damaged(why) => {
                    results.missing.add(format!("{run_id}: its file is damaged: {why}"))
                }
            }
        }
        let animals = results.species.split_off(1);
        results
            .species
            .extend(animals.into_iter().filter(|animal| !animal.observations.is_empty() || design.is_model));
        for (_, run) in sample.into_iter().filter(|(draw, _)| draw % (results.ok as u64) < MAX_TRAJECTORIES) {
            let RunStatus::Ok(outcome) = sweep.status(run)? else { continue };
            results.sampled += 1;
            results.has_short_runs |=
                outcome.seconds_at(outcome.ticks) < results.span_seconds && outcome.stop_reason().is_none();
            for measure in &mut results.measures {
                let has_values = |series: &&MeasureSeries| {
                    (0..outcome.samples()).any(|sample| series.at(sample).is_some())
                };
                if let Some(series) = outcome.measure(&measure.name).filter(has_values) {
                    let trajectory =
                        Trajectory::of_model(&outcome, |sample| series.at(sample), results.span_seconds);
                    measure.trajectories.push((design.set_number(run), trajectory));
                }
            }
            for species in &mut results.species {
                if let Some(population) = outcome.population(&species.name) {
                    species.trajectories.push((
                        design.set_number(run),
                        Trajectory::of(&outcome, population, results.span_seconds),
                    ));
                }
            }
        }
        Ok(results)
    }

    fn add(&mut self, set: usize, outcome: &RunOutcome) {
        self.ok += 1;
        self.span_seconds = self.span_seconds.max(outcome.seconds_at(outcome.ticks));
        for measure in &mut self.measures {
            let last = outcome.measure(&measure.name).and_then(|series| series.at(outcome.samples() - 1));
            measure
                .last_values
                .extend(last.map(|value| (set, value as f32)).filter(|(_, value)| value.is_finite()));
        }
        for species in &mut self.species[1..] {
            if let Some(population) = outcome.population(&species.name).filter(|one| one.has_founders()) {
                species.observations.push((set, observation(outcome, population)));
            }
        }
    }

    pub fn animals(&self) -> &[SpeciesRuns] {
        &self.species[1..]
    }

    /// Each key's name, with at most `most` levels. If nothing varies, there is one with no name.
    pub fn groupings(&self, most: usize) -> Vec<(&str, Levels)> {
        let grouping =
            |&index: &usize| (&*self.design.keys[index].name, Levels::of(self.design, index, most));
        if self.keys.is_empty() {
            vec![("", Levels::single(self.design))]
        } else {
            self.keys.iter().map(grouping).collect()
        }
    }
}

impl SpeciesRuns {
    fn new((name, colour): (&str, &str)) -> Self {
        Self { name: name.into(), colour: colour.into(), observations: Vec::new(), trajectories: Vec::new() }
    }

    /// Over the runs of the sets that pass.
    pub fn curve(&self, passes: impl Fn(usize) -> bool) -> Option<SurvivalCurve> {
        SurvivalCurve::of(
            self.observations.iter().filter(|&&(set, _)| passes(set)).map(|&(_, observation)| observation),
        )
    }

    pub fn extinctions(&self) -> usize {
        self.observations.iter().filter(|(_, observation)| observation.end == End::Extinct).count()
    }
}

impl UnfinishedRuns {
    fn add(&mut self, line: String) {
        self.count += 1;
        if self.count <= MAX_NAMED {
            self.lines.push(line);
        }
    }
}

fn observation(outcome: &RunOutcome, population: &Population) -> Observation {
    let end = match population.extinct_at_tick {
        Some(_) => End::Extinct,
        None if outcome.stopped && outcome.stop_reason().is_none() => End::CutShort,
        None => End::Lasted,
    };
    Observation { seconds: outcome.seconds_at(population.extinct_at_tick.unwrap_or(outcome.ticks)), end }
}

fn key_indices(design: &Design, named: &[String]) -> Result<Vec<usize>, LabError> {
    let mut indices = Vec::new();
    for name in named {
        let index = design.keys.iter().position(|key| key.name == name.trim()).ok_or_else(|| {
            let known: Vec<_> = design.keys.iter().map(|key| &*key.name).collect();
            LabError::NotFound(format!(
                "`{name}` does not vary in this sweep; these do: {}",
                known.join(", ")
            ))
        })?;
        if !indices.contains(&index) {
            indices.push(index);
        }
    }
    Ok(indices)
}
