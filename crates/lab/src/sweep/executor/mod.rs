//! Does the runs of a sweep.
//!
//! | For | Read |
//! |---|---|
//! | One run, in this process | `job_run.rs` |
//! | Many runs, each in a process of its own | `processes.rs` |
//! | Checking every set, and estimating time and disk | `dry_run.rs` |
//! | One run again, as a full recording | `rerun.rs` |

mod dry_run;
mod job_run;
mod processes;
mod rerun;

use std::{num::NonZeroUsize, thread};

pub use self::{
    dry_run::{CostEstimate, SetChecks},
    job_run::JobRun,
    processes::run_in_processes,
    rerun::Rerun,
};

/// How the cores are shared out among runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parallelism {
    /// At least 1.
    pub runs_at_once: usize,
    /// At least 1.
    pub threads_per_run: usize,
}

impl Parallelism {
    /// By default all cores are used, with one run on each: runs share nothing, so side by side they gain more from a
    /// core than one run does.
    pub fn new(cores: Option<NonZeroUsize>, runs_at_once: Option<NonZeroUsize>, runs: usize) -> Self {
        let cores = cores.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let runs_at_once = runs_at_once.map_or(cores, NonZeroUsize::get).min(runs).max(1);
        Self { runs_at_once, threads_per_run: (cores / runs_at_once).max(1) }
    }
}
