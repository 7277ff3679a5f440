//! `ecotone sweep` and `ecotone merge`.

mod delegate;
mod dry_run;
mod job;
mod progress;
mod rerun;
mod summary;

use anyhow::Result;
use ecotone_lab::internal::{JobReply, Parallelism, PreparedSweep, Shard, run_in_processes};
use serde_json::json;

use self::progress::Progress;
pub use self::{job::job, rerun::rerun};
use crate::{
    arguments::{MergeArgs, SweepArgs},
    failure::{self, AlreadyReported},
    output::{Output, counted},
    setup, signals,
};

/// The most items that a list in a message has.
const MAX_LISTED: usize = 10;

pub fn sweep(arguments: &SweepArgs, output: Output) -> Result<()> {
    match run_plan(arguments, output) {
        // The other program shows the log as it comes, and raises this error in its own way.
        Err(error) if arguments.delegate && !error.is::<AlreadyReported>() => {
            output.print(&json!({ "error": error.to_string() }), "")?;
            Err(AlreadyReported(failure::status(&error)).into())
        }
        other => other,
    }
}

fn run_plan(arguments: &SweepArgs, output: Output) -> Result<()> {
    setup::init_threads(arguments.threads)?;
    let prepared = PreparedSweep::read(&arguments.plan, &arguments.python_mind.iter().cloned().collect())?;
    let Some(folder) = arguments.out.as_ref().filter(|_| !arguments.dry_run) else {
        return dry_run::dry_run(&prepared, arguments, output);
    };
    prepared.check_that_one_builds()?;
    let faults: Vec<_> = prepared.faults().collect();
    if !faults.is_empty() {
        tracing::warn!("the runs of {} will fail:{}", counted(faults.len(), "set"), listed(&faults));
    }
    let size = size_of_plan(&prepared);
    let sweep = prepared.begin(folder)?;
    sweep.check_tables(arguments.tables.format)?;
    let pending = sweep.pending(arguments.shard)?;
    tracing::info!("{size}; {} to do", counted(pending.len(), "run"));

    let mut progress = Progress::new(pending.len(), output)?;
    if arguments.delegate {
        delegate::exchange_jobs(&sweep, &pending, &mut progress, output)?;
    } else {
        let program = std::env::current_exe()?;
        let parallelism = Parallelism::new(arguments.threads, arguments.jobs, pending.len());
        let on_reply = |reply: &JobReply, log: &str| {
            progress.show_first_warning(reply, log);
            progress.count(reply);
        };
        run_in_processes(&sweep, &pending, &program, parallelism, &signals::catch()?, on_reply)?;
    }
    summary::write_tables(&sweep, arguments.tables.format, arguments.shard, progress.finish(), output)
}

pub fn merge(arguments: &MergeArgs, output: Output) -> Result<()> {
    let out = arguments.out.as_ref().unwrap_or(&arguments.folders[0]);
    let sweep = ecotone_lab::merge(&arguments.folders, out)?;
    summary::write_tables(&sweep, arguments.tables.format, Shard::WHOLE, 0, output)
}

fn size_of_plan(prepared: &PreparedSweep) -> String {
    format!("{} with {}", counted(prepared.sets(), "set"), counted(prepared.seeds(), "seed"))
}

/// The first few items, each on a new line.
fn listed(items: &[String]) -> String {
    let mut text: String = items.iter().take(MAX_LISTED).map(|item| format!("\n  {item}")).collect();
    if items.len() > MAX_LISTED {
        text += &format!("\n  and {} more", items.len() - MAX_LISTED);
    }
    text
}
