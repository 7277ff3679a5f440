//! The folder of a sweep: its design, its scenarios, and a file for each run that has ended.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ecotone_world::Scenario;

use super::{
    Design, Job, JobReply, RunIndex, RunOutcome, Shard, TableFormat, TableSummary,
    design::overrides,
    files::{self, Unreadable, write_whole},
    job::RunResult,
    ownership,
    record::{RecordState, RunRecord},
    scenario_store::ScenarioStore,
};
use crate::LabError;

const DESIGN: &str = "sweep.json";
pub(super) const RUNS: &str = "runs";
pub(super) const SCENARIOS: &str = "scenarios";
pub(super) const DISAGREES_WITH_PLAN: &str = "it does not agree with the plan";
/// An error is cut to this many characters.
const MAX_ERROR_CHARS: usize = 1000;

/// The folder of a sweep. Any number of processes may work in it at once.
pub struct Sweep {
    pub(crate) folder: PathBuf,
    pub(crate) design: Design,
}

/// How far a run has come.
#[derive(Clone, Debug, PartialEq)]
pub enum RunStatus {
    /// It has reached its end.
    Ok(RunOutcome),
    /// It could not, for this reason.
    Failed(String),
    /// It has not ended, or not here.
    Missing,
    /// Its file cannot be trusted, for this reason. It counts as missing.
    Damaged(&'static str),
}

impl Sweep {
    /// Whether `folder` is that of a sweep.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DESIGN).exists()
    }

    /// Opens a sweep that has begun.
    pub fn open(folder: &Path) -> Result<Self, LabError> {
        let path = folder.join(DESIGN);
        let bytes = fs::read(&path)
            .map_err(|error| LabError::reading(&path, format!("{error}; is this the folder of a sweep?")))?;
        let design: Design = files::parse(&bytes).map_err(|why| match why {
            Unreadable::Format { .. } => LabError::reading(&path, why),
            _ if !ownership::was_a_sweep(folder) => {
                LabError::reading(&path, "it is not that of one of Ecotone's sweeps; use another folder")
            }
            _ => LabError::reading(
                &path,
                format!("{why}. Delete it, and `ecotone sweep` makes it again from the plan"),
            ),
        })?;
        design.check().map_err(|why| LabError::reading(&path, why))?;
        Ok(Self { folder: folder.into(), design })
    }

    /// Makes the folder hold this design, whose scenarios are in `copies`.
    pub(super) fn write_design(&self, copies: &ScenarioStore) -> Result<(), LabError> {
        for folder in [RUNS, SCENARIOS].map(|name| self.folder.join(name)) {
            fs::create_dir_all(&folder).map_err(|error| LabError::writing(&folder, error))?;
        }
        self.design.scenarios().into_iter().try_for_each(|name| self.copies().fetch(name, copies))?;
        let path = self.folder.join(DESIGN);
        let text = serde_json::to_string(&self.design).map_err(|error| LabError::writing(&path, error))?;
        write_whole(&path, (text + "\n").as_bytes())
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn copies(&self) -> ScenarioStore {
        ScenarioStore(self.scenarios())
    }

    /// The scenario of which all sets are variations.
    pub(crate) fn scenario(&self) -> Result<Scenario, LabError> {
        self.copies().load(&self.design.scenario)
    }

    fn values_of(&self, run: RunIndex) -> serde_json::Map<String, serde_json::Value> {
        let values = overrides(&self.design.keys, &self.design.set(run).values);
        values.map(|(key, value)| (key.into(), serde_json::json!(value))).collect()
    }

    /// Reads the record of one run.
    pub(super) fn read(&self, path: &Path) -> Result<RecordState, LabError> {
        RunRecord::read(path, self.design.checksums)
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
}

// For the command line and the executor.
#[doc(hidden)]
impl Sweep {
    /// The folder that holds a folder for each scenario that its jobs name.
    pub fn scenarios(&self) -> PathBuf {
        self.folder.join(SCENARIOS)
    }

    /// The folder of the scenario that `job` starts from.
    pub fn scenario_of(&self, job: &Job) -> PathBuf {
        self.scenarios().join(&job.scenario)
    }

    /// The id of `run`, as the tables have it.
    pub fn run_id(&self, run: RunIndex) -> String {
        self.design.run_id(run)
    }

    /// The run with this id.
    pub fn find(&self, run_id: &str) -> Result<RunIndex, LabError> {
        self.design.find(run_id).ok_or_else(|| {
            let folder = self.folder.display();
            let example = self.design.runs().next();
            let example = example.map(|run| self.design.run_id(run)).unwrap_or_default();
            LabError::NotFound(format!(
                "{folder} has no run `{run_id}`; give a `run_id` of its runs.csv, such as {example}"
            ))
        })
    }

    /// What it takes to do `run`.
    pub fn job(&self, run: RunIndex) -> Job {
        self.design.job(run)
    }

    /// The runs of `shard` that have no result, in the order in which to do them: every set gets one seed before any
    /// gets the next, so that an unfinished sweep says something of each.
    pub fn pending(&self, shard: Shard) -> Result<Vec<RunIndex>, LabError> {
        let mut pending = Vec::new();
        for run in self.design.runs_by_seed().filter(|&run| shard.holds(run)) {
            match self.status(run)? {
                RunStatus::Ok(_) => continue,
                RunStatus::Damaged(why) => warn_of_damage(&self.path_of(&self.run_id(run)), why),
                RunStatus::Failed(_) | RunStatus::Missing => {}
            }
            pending.push(run);
        }
        Ok(pending)
    }

    /// How far `run` has come. It refuses a result of another setup.
    pub fn status(&self, run: RunIndex) -> Result<RunStatus, LabError> {
        let path = self.path_of(&self.design.run_id(run));
        let record = match self.read(&path)? {
            RecordState::Nothing => return Ok(RunStatus::Missing),
            RecordState::Damaged(why) => return Ok(RunStatus::Damaged(why)),
            RecordState::Valid(record) => record,
        };
        let is_of_this_setup = record.setup == self.design.setup(run);
        let is_of_this_set =
            record.scenario == self.job(run).scenario && record.values == self.values_of(run);
        match record.reply.result {
            RunResult::Error(error) if is_of_this_setup => Ok(RunStatus::Failed(error)),
            RunResult::Error(_) => Ok(RunStatus::Missing),
            RunResult::Outcome(_) if !is_of_this_setup => Err(LabError::Input(format!(
                "{} comes from another scenario, mind or plan than this sweep's, and results are never mixed. Take \
                 it out of the folder, or sweep into a new one",
                path.display()
            ))),
            RunResult::Outcome(outcome) if is_of_this_set && outcome.follows(&self.design.terms) => {
                Ok(RunStatus::Ok(outcome))
            }
            RunResult::Outcome(_) => Ok(RunStatus::Damaged(DISAGREES_WITH_PLAN)),
        }
    }

    /// Keeps how a run has ended. A failure never takes the place of a result.
    pub fn store(&self, mut reply: JobReply) -> Result<(), LabError> {
        let run = self.find(&reply.run_id)?;
        let design = &self.design;
        match &mut reply.result {
            RunResult::Error(_) if matches!(self.status(run)?, RunStatus::Ok(_)) => return Ok(()),
            RunResult::Error(error) => {
                let line = error.split_whitespace().collect::<Vec<_>>().join(" ");
                *error = line.chars().take(MAX_ERROR_CHARS).collect();
            }
            RunResult::Outcome(outcome) if outcome.is_valid() && outcome.follows(&design.terms) => {}
            RunResult::Outcome(_) => {
                return Err(LabError::Input(format!("the outcome of {} does not add up", reply.run_id)));
            }
        }
        let path = self.path_of(&reply.run_id);
        RunRecord {
            setup: design.setup(run),
            scenario: design.job(run).scenario,
            values: self.values_of(run),
            reply,
        }
        .write(&path)
    }

    /// Fails if a table would take the place of another file, so that a sweep can say so before its runs.
    pub fn check_tables(&self, format: Option<TableFormat>) -> Result<(), LabError> {
        self.table_files(format)?;
        Ok(())
    }

    /// Writes `runs.csv`, and the tables in `format` and in any that they had before, so that none is ever stale.
    pub fn tabulate(&self, format: Option<TableFormat>) -> Result<TableSummary, LabError> {
        self.write_tables(format)
    }
}

pub(super) fn warn_of_damage(record: &Path, why: &str) {
    tracing::warn!("{} is damaged ({why}), so its run counts as missing", record.display());
}
