//! Does one run of a sweep again, as a full recording.

use std::path::{Path, PathBuf};

use super::JobRun;
use crate::{
    LabError,
    setup::default_plan,
    sweep::{Job, RunOutcome, RunStatus, Sweep},
};

/// A run of a sweep that this Ecotone can do again.
pub struct Rerun<'a> {
    sweep: &'a Sweep,
    /// What it takes to do the run.
    pub job: Job,
    /// The sweep's result for the run, if it has one.
    pub expected: Option<RunOutcome>,
}

impl<'a> Rerun<'a> {
    /// A run with Python minds is refused unless the caller `has_python_minds`.
    pub fn find(sweep: &'a Sweep, run_id: &str, has_python_minds: bool) -> Result<Self, LabError> {
        let run = sweep.find(run_id)?;
        let job = sweep.job(run);
        job.check_rules()?;
        if !has_python_minds && let Some(mind) = job.minds.values().next() {
            let call = format!("ecotone.rerun(DIR, {:?}, minds={{{mind:?}: ...}})", job.run_id);
            return Err(LabError::Input(format!(
                "this run has the mind `python:{mind}`. In Python, call {call}"
            )));
        }
        let expected = match sweep.status(run)? {
            RunStatus::Ok(outcome) => Some(outcome),
            RunStatus::Damaged(why) => {
                tracing::warn!("the file of {} is damaged ({why}), so there is no hash to check", job.run_id);
                None
            }
            RunStatus::Failed(_) | RunStatus::Missing => None,
        };
        Ok(Self { sweep, job, expected })
    }

    /// Where the run is recorded unless another folder is named.
    pub fn default_folder(&self) -> PathBuf {
        self.sweep.folder().join("recordings").join(&self.job.run_id)
    }

    /// Builds the world, and starts to record it into `folder`.
    pub fn start(&self, folder: &Path) -> Result<JobRun, LabError> {
        let base = self.job.base(&self.sweep.scenario_of(&self.job))?;
        let mut run = JobRun::build(&self.job, &base)?;
        if let Some(expected) = &self.expected {
            run.last_tick = expected.ticks;
        }
        let mut plan = default_plan(&run.world);
        plan.sample_seconds = self.job.sample_seconds();
        plan.last_tick = Some(run.last_tick);
        run.world = run.world.record(folder, plan, None)?;
        Ok(run)
    }

    /// Whether `outcome` has the history of the sweep's result. With no result, any has.
    pub fn agrees_with(&self, outcome: &RunOutcome) -> bool {
        self.expected.as_ref().is_none_or(|expected| expected.state_hash == outcome.state_hash)
    }
}
