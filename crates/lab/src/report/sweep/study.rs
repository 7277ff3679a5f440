//! What the report needs of a sweep's runs. Each is read in turn, and little of it is kept.

use xxhash_rust::xxh3::xxh3_64;

use super::{
    bands::Course,
    levels::Levels,
    survival::{Curve, End, Fate},
};
use crate::{
    LabError, Outcome, Status, Sweep,
    sweep::{Design, Population},
};

const USUAL_KEYS: usize = 4;
/// In a larger sweep, the bands are those of about this many runs, drawn at random.
const MAX_COURSES: u64 = 5000;
/// Of the runs that have failed, and of those that are missing.
const MAX_NAMED: usize = 200;
const PLANT_COLOUR: &str = "#3d7d33";

pub(super) struct Study<'a> {
    pub design: &'a Design,
    /// The places of the keys to draw against.
    pub keys: Vec<usize>,
    /// Whether others vary too.
    pub has_other_keys: bool,
    /// The plants, and then the animals that have founders in some run.
    pub species: Vec<Species>,
    /// Of the longest run.
    pub span_seconds: f64,
    /// Whether any in the bands is shorter.
    pub has_short_runs: bool,
    pub ok: usize,
    pub failed: Unfinished,
    pub missing: Unfinished,
    /// How many runs the bands are drawn from.
    pub sampled: usize,
    pub scenario: String,
}

/// Its fates and courses each come with the number of their set.
pub(super) struct Species {
    pub name: String,
    pub colour: String,
    pub fates: Vec<(usize, Fate)>,
    pub courses: Vec<(usize, Course)>,
}

#[derive(Default)]
pub(super) struct Unfinished {
    pub count: usize,
    /// A line for each of the first few.
    pub lines: Vec<String>,
}

impl<'a> Study<'a> {
    pub fn read(sweep: &'a Sweep, by: &[String]) -> Result<Self, LabError> {
        let design = &sweep.design;
        let varies =
            |&place: &usize| design.sets.iter().any(|set| set.values[place] != design.sets[0].values[place]);
        let varying: Vec<_> = (0..design.keys.len()).filter(varies).collect();
        let keys = match by {
            [] => varying.iter().copied().take(USUAL_KEYS).collect(),
            named => places(design, named)?,
        };
        let animals = design.species.iter().map(|species| (&*species.name, &*species.colour));
        let species = [("plant", PLANT_COLOUR)].into_iter().chain(animals).map(Species::new).collect();
        let mut study = Self {
            design,
            has_other_keys: varying.iter().any(|place| !keys.contains(place)),
            keys,
            species,
            span_seconds: 0.0,
            has_short_runs: false,
            ok: 0,
            failed: Unfinished::default(),
            missing: Unfinished::default(),
            sampled: 0,
            scenario: sweep.scenario()?.resolved()?,
        };
        // A second pass, since the moments of the courses depend on the longest run.
        let mut sample = Vec::new();
        for run in design.runs() {
            let run_id = design.run_id(run);
            match sweep.status(run)? {
                Status::Ok(outcome) => {
                    study.add(design.set_number(run), &outcome);
                    sample.push((xxh3_64(run_id.as_bytes()), run));
                }
                Status::Failed(error) => study.failed.add(format!("{run_id}: {error}")),
                Status::Missing => study.missing.add(run_id),
                Status::Damaged(why) => study.missing.add(format!("{run_id}: its file is damaged: {why}")),
            }
        }
        study.species.extract_if(1.., |animal| animal.fates.is_empty()).for_each(drop);
        for (_, run) in sample.into_iter().filter(|(draw, _)| draw % (study.ok as u64) < MAX_COURSES) {
            let Status::Ok(outcome) = sweep.status(run)? else { continue };
            study.sampled += 1;
            study.has_short_runs |= outcome.seconds_at(outcome.ticks) < study.span_seconds;
            for species in &mut study.species {
                let course = outcome
                    .population(&species.name)
                    .map(|one| Course::of(&outcome, one, study.span_seconds));
                species.courses.extend(course.map(|course| (design.set_number(run), course)));
            }
        }
        Ok(study)
    }

    fn add(&mut self, set: usize, outcome: &Outcome) {
        self.ok += 1;
        self.span_seconds = self.span_seconds.max(outcome.seconds_at(outcome.ticks));
        for species in &mut self.species[1..] {
            species.fates.extend(
                outcome
                    .population(&species.name)
                    .filter(|one| one.has_founders())
                    .map(|one| (set, fate(outcome, one))),
            );
        }
    }

    pub fn animals(&self) -> &[Species] {
        &self.species[1..]
    }

    /// Each key's name, with at most `most` levels. If nothing varies, there is one with no name.
    pub fn groupings(&self, most: usize) -> Vec<(&str, Levels)> {
        let grouping =
            |&place: &usize| (&*self.design.keys[place].name, Levels::of(self.design, place, most));
        match self.keys.is_empty() {
            true => vec![("", Levels::whole(self.design))],
            false => self.keys.iter().map(grouping).collect(),
        }
    }
}

impl Species {
    fn new((name, colour): (&str, &str)) -> Self {
        Self { name: name.into(), colour: colour.into(), fates: Vec::new(), courses: Vec::new() }
    }

    /// Over the runs of the sets that pass.
    pub fn curve(&self, passes: impl Fn(usize) -> bool) -> Option<Curve> {
        Curve::of(self.fates.iter().filter(|&&(set, _)| passes(set)).map(|&(_, fate)| fate))
    }

    pub fn extinctions(&self) -> usize {
        self.fates.iter().filter(|(_, fate)| fate.end == End::Extinct).count()
    }
}

impl Unfinished {
    fn add(&mut self, line: String) {
        self.count += 1;
        self.lines.extend((self.count <= MAX_NAMED).then_some(line));
    }
}

fn fate(outcome: &Outcome, population: &Population) -> Fate {
    let end = match population.extinct_at_tick {
        Some(_) => End::Extinct,
        None if outcome.stopped => End::CutShort,
        None => End::Lasted,
    };
    Fate { seconds: outcome.seconds_at(population.extinct_at_tick.unwrap_or(outcome.ticks)), end }
}

fn places(design: &Design, named: &[String]) -> Result<Vec<usize>, LabError> {
    let mut places = Vec::new();
    for name in named {
        let place = design.keys.iter().position(|key| key.name == name.trim()).ok_or_else(|| {
            let known: Vec<_> = design.keys.iter().map(|key| &*key.name).collect();
            LabError::NotFound(format!(
                "`{name}` does not vary in this sweep; these do: {}",
                known.join(", ")
            ))
        })?;
        places.extend((!places.contains(&place)).then_some(place));
    }
    Ok(places)
}
