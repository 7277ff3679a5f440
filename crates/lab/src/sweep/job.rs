//! What passes between a sweep and the process that does one of its runs.

use std::{collections::BTreeMap, path::Path};

use ecotone_flock::Backend;
use ecotone_world::{RULES_VERSION, Scenario};
use serde::{Deserialize, Serialize};

use super::{RunOutcome, design::RunSettings, files, scenario_store};
use crate::LabError;

/// All that it takes to do one run, but for the copy of the scenario.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) format: u32,
    /// Its row in the tables.
    pub run_id: String,
    pub(super) seed: u64,
    /// The name of the copy.
    pub(super) scenario: String,
    pub(super) changes: Vec<String>,
    /// The species that Python drives, each with the name of its mind.
    pub minds: BTreeMap<String, String>,
    pub(super) terms: RunSettings,
}

/// How a run has ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobReply {
    /// The run's id.
    pub run_id: String,
    #[serde(flatten)]
    pub(super) result: RunResult,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RunResult {
    Outcome(RunOutcome),
    Error(String),
}

impl Job {
    /// Reads a job that another process has written.
    pub fn parse(line: &str) -> Result<Self, LabError> {
        let job: Self = files::parse(line.as_bytes())
            .map_err(|why| LabError::Input(format!("this Ecotone cannot read the job: {why}")))?;
        job.check_rules()?;
        Ok(job)
    }

    /// Fails if this Ecotone would give the run another history.
    pub fn check_rules(&self) -> Result<(), LabError> {
        match self.terms.rules_version {
            RULES_VERSION => Ok(()),
            other => Err(LabError::Input(format!(
                "the sweep runs under version {other} of the rules, and this Ecotone has version {RULES_VERSION}"
            ))),
        }
    }

    /// The scenario that the job starts from. `copy` is the folder that holds it.
    pub fn base(&self, copy: &Path) -> Result<Scenario, LabError> {
        scenario_store::load(copy, &self.scenario)
    }

    /// `base` with the job's values and seed.
    pub fn vary(&self, base: &Scenario) -> Result<Scenario, LabError> {
        // The user has written a plan, and no flag.
        let varied = base.varied(&self.changes).map_err(|error| error.to_string().replacen("--set ", "", 1));
        Ok(varied.map_err(LabError::Input)?.with_seed(self.seed))
    }

    /// What computes its flock.
    pub fn backend(&self) -> Backend {
        self.terms.backend
    }

    /// The simulated seconds between its samples.
    pub fn sample_seconds(&self) -> f64 {
        self.terms.sample_seconds
    }
}

impl JobReply {
    /// An error in `result` says why the run has failed.
    pub fn new(run_id: &str, result: Result<RunOutcome, String>) -> Self {
        Self { run_id: run_id.into(), result: result.map_or_else(RunResult::Error, RunResult::Outcome) }
    }

    /// Why the run has failed, if it has.
    pub fn error(&self) -> Option<&str> {
        match &self.result {
            RunResult::Error(error) => Some(error),
            RunResult::Outcome(_) => None,
        }
    }
}
