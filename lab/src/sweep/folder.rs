//! The folder of a sweep: its design, its scenarios, and a file for each run that has ended.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use ecotone_world::Scenario;
use serde::{Deserialize, Serialize};

use super::{
    Design, FORMAT, Job, Outcome, Reply, Run, Shard,
    copies::Copies,
    design::unusual,
    files::{self, Unreadable, write_whole},
    job::Ending,
};
use crate::LabError;

const DESIGN: &str = "sweep.json";
const RUNS: &str = "runs";
const SCENARIOS: &str = "scenarios";
/// An error is cut to this many characters.
const LONGEST_ERROR: usize = 1000;

/// The folder of a sweep. Any number of processes may work in it at once.
pub struct Sweep {
    pub(crate) folder: PathBuf,
    pub(crate) design: Design,
}

/// How far a run has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// It has reached its end.
    Ok(Outcome),
    /// It could not, for this reason.
    Failed(String),
    /// It has not ended, or not here.
    Missing,
}

/// `runs/RUN_ID.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    /// As [`Design::setup`].
    pub setup: String,
    /// With these, a run that the plan no longer has can still be told apart.
    scenario: String,
    values: serde_json::Map<String, serde_json::Value>,
    #[serde(flatten)]
    pub reply: Reply,
}

impl Sweep {
    /// Whether `folder` is that of a sweep.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DESIGN).exists()
    }

    /// Opens one that has begun.
    pub fn open(folder: &Path) -> Result<Self, LabError> {
        let path = folder.join(DESIGN);
        let bytes = fs::read(&path)
            .map_err(|error| LabError::reading(&path, format!("{error}; is this the folder of a sweep?")))?;
        let design: Design = files::parse(&bytes).map_err(|why| match why {
            Unreadable::Format(_) => LabError::reading(&path, why),
            _ => LabError::reading(
                &path,
                format!("{why}. Delete it, and `ecotone sweep` makes it again from the plan"),
            ),
        })?;
        design.check().map_err(|why| LabError::reading(&path, why))?;
        Ok(Self { folder: folder.into(), design })
    }

    /// Makes the folder hold this design, whose scenarios are in `copies`.
    pub(super) fn establish(&self, copies: &Copies) -> Result<(), LabError> {
        for folder in [RUNS, SCENARIOS].map(|name| self.folder.join(name)) {
            fs::create_dir_all(&folder).map_err(|error| LabError::writing(&folder, error))?;
        }
        self.design.scenarios().into_iter().try_for_each(|name| self.copies().fetch(name, copies))?;
        self.write_json(&self.folder.join(DESIGN), &self.design)
    }

    /// Whether `folder` holds nothing but what a sweep makes before it writes its design, or has lost only that.
    pub(super) fn is_vacant(folder: &Path) -> bool {
        let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let is_ours = |name: &str| [RUNS, SCENARIOS].contains(&name) || name.starts_with(DESIGN);
        // A new volume has `lost+found`, and a cluster's logs are often put beside the results.
        let is_harmless = |name: &str| {
            name.starts_with('.') || name == "lost+found" || name.ends_with(".log") || name.ends_with(".out")
        };
        [RUNS, SCENARIOS].iter().all(|name| folder.join(name).is_dir())
            || names.all(|name| name.to_str().is_some_and(|name| is_ours(name) || is_harmless(name)))
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder that holds a folder for each scenario that its jobs name.
    #[doc(hidden)]
    pub fn scenarios(&self) -> PathBuf {
        self.folder.join(SCENARIOS)
    }

    /// The folder of the scenario that `job` starts from.
    #[doc(hidden)]
    pub fn scenario_of(&self, job: &Job) -> PathBuf {
        self.scenarios().join(&job.scenario)
    }

    pub(super) fn copies(&self) -> Copies {
        Copies(self.scenarios())
    }

    /// What all its sets are variations of.
    pub(crate) fn scenario(&self) -> Result<Scenario, LabError> {
        self.copies().load(&self.design.scenario)
    }

    /// The id of `run`, as the tables have it.
    #[doc(hidden)]
    pub fn run_id(&self, run: Run) -> String {
        self.design.run_id(run)
    }

    /// The run with this id.
    #[doc(hidden)]
    pub fn find(&self, run_id: &str) -> Result<Run, LabError> {
        self.design.find(run_id).ok_or_else(|| {
            let (folder, example) = (self.folder.display(), self.design.runs().next());
            let example = example.map(|run| self.design.run_id(run)).unwrap_or_default();
            LabError::NotFound(format!(
                "{folder} has no run `{run_id}`; give a `run_id` of its runs.csv, such as {example}"
            ))
        })
    }

    /// What it takes to do `run`.
    #[doc(hidden)]
    pub fn job(&self, run: Run) -> Job {
        self.design.job(run)
    }

    /// The runs of `shard` that are missing or have failed. It refuses a result of another setup in any shard.
    #[doc(hidden)]
    pub fn pending(&self, shard: Shard) -> Result<Vec<Run>, LabError> {
        let mut pending = Vec::new();
        for run in self.design.runs() {
            if !matches!(self.status(run)?, Status::Ok(_)) && shard.holds(run) {
                pending.push(run);
            }
        }
        Ok(pending)
    }

    /// How far `run` has come.
    #[doc(hidden)]
    pub fn status(&self, run: Run) -> Result<Status, LabError> {
        let path = self.path_of(&self.design.run_id(run));
        let Some(Record { setup, reply, .. }) = read_record(&path)? else { return Ok(Status::Missing) };
        match reply.ending {
            Ending::Outcome(outcome) if setup == self.design.setup(run) => Ok(Status::Ok(outcome)),
            Ending::Error(error) if setup == self.design.setup(run) => Ok(Status::Failed(error)),
            Ending::Error(_) => Ok(Status::Missing),
            Ending::Outcome(_) => Err(LabError::Input(format!(
                "{} comes from another scenario, mind or plan than this sweep's, and results are never mixed. Take \
                 it out of the folder, or sweep into a new one",
                path.display()
            ))),
        }
    }

    /// Keeps how a run has ended. A failure never takes the place of a result.
    #[doc(hidden)]
    pub fn store(&self, mut reply: Reply) -> Result<(), LabError> {
        let (run, design) = (self.find(&reply.run_id)?, &self.design);
        match &mut reply.ending {
            Ending::Error(_) if matches!(self.status(run)?, Status::Ok(_)) => return Ok(()),
            Ending::Error(error) => {
                let line = error.split_whitespace().collect::<Vec<_>>().join(" ");
                *error = line.chars().take(LONGEST_ERROR).collect();
            }
            Ending::Outcome(outcome) if outcome.is_sound() => {}
            Ending::Outcome(_) => {
                return Err(LabError::Input(format!("the outcome of {} does not add up", reply.run_id)));
            }
        }
        let values = unusual(&design.keys, &design.set(run).values);
        let record = Record {
            format: FORMAT,
            setup: design.setup(run),
            scenario: design.job(run).scenario,
            values: values.map(|(key, value)| (key.into(), serde_json::json!(value))).collect(),
            reply,
        };
        self.keep(&record)
    }

    pub(super) fn keep(&self, record: &Record) -> Result<(), LabError> {
        self.write_json(&self.path_of(&record.reply.run_id), record)
    }

    /// The file of each run that has ended, whether or not the design has it.
    pub(super) fn record_paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let paths =
            fs::read_dir(self.folder.join(RUNS)).into_iter().flatten().flatten().map(|one| one.path());
        // Not what file managers leave behind, such as `._NAME.json` or `NAME (copy).json`.
        let is_id = |stem: &str| stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        paths.filter(move |path| {
            path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")).is_some_and(is_id)
        })
    }

    pub(super) fn path_of(&self, run_id: &str) -> PathBuf {
        self.folder.join(RUNS).join(format!("{run_id}.json"))
    }

    fn write_json(&self, path: &Path, value: &impl Serialize) -> Result<(), LabError> {
        let text = serde_json::to_string(value).map_err(|error| LabError::writing(path, error))?;
        write_whole(path, (text + "\n").as_bytes())
    }
}

/// One that is damaged counts as missing, since the run can be done again.
pub(super) fn read_record(path: &Path) -> Result<Option<Record>, LabError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|error| LabError::reading(path, error))?,
    };
    let is_sound = |Record { reply, .. }: &Record| {
        path.file_stem().is_some_and(|stem| *stem == *reply.run_id)
            && !matches!(&reply.ending, Ending::Outcome(outcome) if !outcome.is_sound())
    };
    match files::parse(&bytes) {
        Ok(record) if is_sound(&record) => Ok(Some(record)),
        Err(why @ Unreadable::Format(_)) => Err(LabError::reading(path, why)),
        _ => {
            tracing::warn!("{} is damaged, so its run counts as missing", path.display());
            Ok(None)
        }
    }
}
