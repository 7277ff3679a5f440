//! `ecotone sweep` and `ecotone merge`.

mod delegate;
mod estimate;
mod job;
mod progress;
mod rerun;
mod tally;
mod watch;
mod workers;

use std::{num::NonZeroUsize, thread};

use anyhow::Result;
use ecotone_flock::Backend;
use ecotone_lab::{Prepared, Shard};
use serde_json::json;

use self::progress::Progress;
pub use self::{job::job, rerun::rerun};
use crate::{
    arguments::{Merge, Sweep},
    failure::{self, AlreadySaid, BadInput},
    interrupt::Interrupt,
    output::{Output, counted},
    setup,
};

/// No list in a message is longer.
const MAX_LISTED: usize = 10;

/// How the cores are shared out.
#[derive(Clone, Copy)]
struct Share {
    runs_at_once: usize,
    threads_per_run: usize,
}

pub fn sweep(arguments: &Sweep, output: Output) -> Result<()> {
    match sweep_plan(arguments, output) {
        // The other program shows the log as it comes, and raises this in its own way.
        Err(error) if arguments.delegate && !error.is::<AlreadySaid>() => {
            output.say(&json!({ "error": error.to_string() }), "")?;
            Err(AlreadySaid(failure::status(&error)).into())
        }
        other => other,
    }
}

fn sweep_plan(arguments: &Sweep, output: Output) -> Result<()> {
    setup::threads(arguments.threads)?;
    let prepared = Prepared::read(&arguments.plan, &arguments.python_mind.iter().cloned().collect())?;
    let Some(folder) = arguments.out.as_ref().filter(|_| !arguments.dry_run) else {
        return estimate::dry_run(&prepared, arguments, output);
    };
    check_that_one_builds(&prepared)?;
    let faults: Vec<_> = prepared.faults().collect();
    if !faults.is_empty() {
        tracing::warn!("the runs of {} will fail:{}", counted(faults.len(), "set"), listed(&faults));
    }
    let size = size_of_plan(&prepared);
    let sweep = prepared.begin(folder)?;
    sweep.check_tables(arguments.tables.format)?;
    let pending = sweep.pending(arguments.shard)?;
    tracing::info!("{size}; {} to do", counted(pending.len(), "run"));

    let mut progress = Progress::new(&sweep, pending.len(), output)?;
    if arguments.delegate {
        delegate::hand_out(&sweep, &pending, &mut progress, output)?;
    } else {
        let share = Share::of(arguments, pending.len());
        workers::do_all(&sweep, &pending, share, &mut progress, Interrupt::catch()?)?;
    }
    tally::conclude(&sweep, arguments.tables.format, arguments.shard, progress.finish(), output)
}

pub fn merge(arguments: &Merge, output: Output) -> Result<()> {
    let out = arguments.out.as_ref().unwrap_or(&arguments.folders[0]);
    let sweep = ecotone_lab::merge(&arguments.folders, out)?;
    tally::conclude(&sweep, arguments.tables.format, Shard::WHOLE, 0, output)
}

impl Share {
    /// Runs share nothing, so side by side they gain more from a core than one run does.
    fn of(arguments: &Sweep, runs: usize) -> Self {
        let cores = arguments.threads.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let runs_at_once = arguments.jobs.map_or(cores, NonZeroUsize::get).min(runs).max(1);
        Self { runs_at_once, threads_per_run: (cores / runs_at_once).max(1) }
    }
}

/// A mistake that all sets have, such as a mistyped mind, is the plan's.
fn check_that_one_builds(prepared: &Prepared) -> Result<()> {
    let mut first_fault = None;
    for run in prepared.first_runs() {
        let job = prepared.job(run);
        // The GPU may be on other machines.
        let fault =
            (job.backend() == Backend::Cpu).then(|| watch::build(&job, prepared.base(&job)).err()).flatten();
        let Some(fault) = fault else { return Ok(()) };
        first_fault
            .get_or_insert_with(|| format!("no set can run. With {}: {fault}", prepared.describe(run)));
    }
    Err(BadInput(first_fault.unwrap_or_default()).into())
}

fn size_of_plan(prepared: &Prepared) -> String {
    format!("{} with {}", counted(prepared.sets(), "set"), counted(prepared.seeds(), "seed"))
}

/// The first few, each on a new line.
fn listed(items: &[String]) -> String {
    let others = items.len().checked_sub(MAX_LISTED).filter(|&others| others > 0);
    let lines =
        items.iter().take(MAX_LISTED).cloned().chain(others.map(|others| format!("and {others} more")));
    lines.map(|line| format!("\n  {line}")).collect()
}
