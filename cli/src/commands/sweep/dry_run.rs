//! `ecotone sweep --dry-run`.

use std::time::Duration;

use anyhow::Result;
use ecotone_lab::internal::{CostEstimate, Parallelism, PreparedSweep, SetChecks};
use indicatif::{DecimalBytes, HumanDuration};
use serde_json::json;

use super::{listed, size_of_plan};
use crate::{
    arguments::SweepArgs,
    failure::BadInput,
    output::{Output, counted},
};

pub fn dry_run(prepared: &PreparedSweep, arguments: &SweepArgs, output: Output) -> Result<()> {
    let pending: Vec<_> = match &arguments.out {
        Some(folder) => {
            let sweep = prepared.preview(folder)?;
            sweep.check_tables(arguments.tables.format)?;
            sweep.pending(arguments.shard)?
        }
        None => prepared.runs().filter(|&run| arguments.shard.holds(run)).collect(),
    };
    let parallelism = Parallelism::new(arguments.threads, arguments.jobs, pending.len());
    let checks = check_sets(prepared, parallelism, output)?;
    let CostEstimate { seconds, bytes } = prepared.estimate(&pending, &checks, parallelism)?;

    let json = json!({
        "sets": prepared.sets(),
        "seeds": prepared.seeds(),
        "runs": prepared.sets() * prepared.seeds(),
        "to_do": pending.len(),
        "estimated_seconds": seconds,
        "estimated_bytes": bytes,
    });
    let mut text = format!(
        "{}, and each can run\n{} to do, {} at a time: about {} and {}\n\
         The time is that of the first ticks, and follows the populations. A run that stops early takes less.",
        size_of_plan(prepared),
        counted(pending.len(), "run"),
        parallelism.runs_at_once,
        HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        DecimalBytes(bytes)
    );
    if let Err(error) = prepared.check_minds() {
        text += &format!("\nIt leaves out Python: {error}");
    }
    output.print(&json, &text)
}

/// Fails unless every set can run.
fn check_sets(prepared: &PreparedSweep, parallelism: Parallelism, output: Output) -> Result<SetChecks> {
    let bar = output.progress_bar()?.with_message("checking the sets");
    bar.set_length(prepared.sets() as u64);
    let checks = prepared.check_every_set(parallelism, || bar.inc(1));
    let faults = &checks.faults;
    if !faults.is_empty() {
        let sets = counted(prepared.sets(), "set");
        return Err(BadInput(format!("{} of {sets} cannot run:{}", faults.len(), listed(faults))).into());
    }
    Ok(checks)
}
