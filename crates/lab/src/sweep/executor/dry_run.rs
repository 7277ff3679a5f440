//! What can be learnt of a sweep before it is run: whether its sets build, and what they will cost.

use std::time::{Duration, Instant};

use ecotone_flock::Backend;
use rayon::{ThreadPoolBuilder, prelude::*};

use super::{JobRun, Parallelism};
use crate::{
    LabError,
    sweep::{PreparedSweep, RunIndex},
};

/// This many runs, from all over the plan, are timed.
const TRIALS: usize = 6;
const TRIAL_LENGTH: Duration = Duration::from_millis(800);
/// Starting a process, and waiting for the disk to take a result.
const OVERHEAD_SECONDS: f64 = 0.015;
/// A run's own file takes a block at least, and the run has a row in runs.csv.
const BYTES_PER_RUN: u64 = 4300;
/// A count is in its run's file, and is a row of series.csv.
const BYTES_PER_COUNT: u64 = 45;

/// What building the world of each set has shown.
pub struct SetChecks {
    /// For each set that cannot run: which it is, and why.
    pub faults: Vec<String>,
    /// How many counts of a population a run takes, on average.
    counts_per_run: u64,
}

/// What some runs of a sweep will take.
pub struct CostEstimate {
    /// Real time, at the speed of the first ticks.
    pub seconds: f64,
    /// Disk space.
    pub bytes: u64,
}

impl PreparedSweep {
    /// Fails if no set's world can be built. A mistake that all sets have, such as a mistyped mind, is the plan's.
    pub fn check_that_one_builds(&self) -> Result<(), LabError> {
        let mut first_fault = None;
        for run in self.first_runs() {
            // The GPU may be on other machines.
            if self.job(run).backend() != Backend::Cpu {
                return Ok(());
            }
            let Err(fault) = self.build(run) else { return Ok(()) };
            first_fault
                .get_or_insert_with(|| format!("no set can run. With {}: {fault}", self.describe(run)));
        }
        Err(LabError::Input(first_fault.unwrap_or_default()))
    }

    /// Builds the world of each set, since some mistakes show only then. `on_checked` is called after each.
    pub fn check_every_set(&self, parallelism: Parallelism, on_checked: impl Fn() + Sync) -> SetChecks {
        let runs = self.first_runs();
        let check = |&run: &RunIndex| {
            let counts = self.build(run).map(|built| built.monitor.tracker.planned_counts());
            on_checked();
            counts.map_err(|error| format!("{}: {error}", self.describe(run)))
        };
        // Each chunk has one world in memory at a time.
        let chunks = runs.par_chunks(runs.len().div_ceil(parallelism.runs_at_once));
        let results: Vec<_> = chunks.flat_map_iter(|chunk| chunk.iter().map(check)).collect();
        let counts: u64 = results.iter().flatten().sum();
        SetChecks {
            faults: results.into_iter().filter_map(Result::err).collect(),
            counts_per_run: counts / runs.len() as u64,
        }
    }

    /// Times the first ticks of a few of `runs`.
    pub fn estimate(
        &self,
        runs: &[RunIndex],
        checks: &SetChecks,
        parallelism: Parallelism,
    ) -> Result<CostEstimate, LabError> {
        // Set by set, or the trials might all fall on one set.
        let mut runs = runs.to_vec();
        runs.sort();
        let pool = ThreadPoolBuilder::new()
            .num_threads(parallelism.threads_per_run)
            .build()
            .map_err(LabError::failed)?;
        let trials = runs.len().min(TRIALS);
        let mut total_seconds = 0.0;
        for trial in 0..trials {
            let run = runs[(2 * trial + 1) * runs.len() / (2 * trials)];
            total_seconds += pool.install(|| self.estimate_seconds(run))?;
        }
        let rounds = runs.len().div_ceil(parallelism.runs_at_once);
        Ok(CostEstimate {
            seconds: total_seconds / trials.max(1) as f64 * rounds as f64,
            bytes: runs.len() as u64 * (BYTES_PER_RUN + checks.counts_per_run * BYTES_PER_COUNT),
        })
    }

    fn estimate_seconds(&self, run: RunIndex) -> Result<f64, LabError> {
        let started = Instant::now();
        let JobRun { mut world, mut monitor, last_tick, .. } = self.build(run)?;
        let built = Instant::now();
        let blame_set = |error| LabError::Input(format!("{}: {error}", self.describe(run)));
        while monitor.observe(&world).map_err(blame_set)?.is_none() {
            if world.tick() > 0 && built.elapsed() > TRIAL_LENGTH {
                let stepping = built.elapsed().as_secs_f64() * last_tick as f64 / world.tick() as f64;
                return Ok(OVERHEAD_SECONDS + (built - started).as_secs_f64() + stepping);
            }
            world.advance()?;
        }
        Ok(OVERHEAD_SECONDS + started.elapsed().as_secs_f64())
    }

    fn build(&self, run: RunIndex) -> Result<JobRun, LabError> {
        let job = self.job(run);
        JobRun::build(&job, self.base(&job))
    }
}
