//! What `sweep` and `merge` print at their end.

use anyhow::Result;
use ecotone_lab::{
    Sweep,
    internal::{RunIndex, RunStatus, Shard, TableFormat, TableSummary},
};
use serde_json::json;

use super::{MAX_LISTED, listed};
use crate::{
    failure::AlreadyReported,
    output::{Output, counted, grouped, shell_quoted},
};

/// Writes the tables, and says what they hold. Fails unless each run of `shard` has a result.
pub fn write_tables(
    sweep: &Sweep,
    format: Option<TableFormat>,
    shard: Shard,
    ran: usize,
    output: Output,
) -> Result<()> {
    let TableSummary { ok, failed, missing, tables, .. } = sweep.tabulate(format)?;
    let ids = |runs: &[RunIndex]| runs.iter().map(|&run| sweep.run_id(run)).collect::<Vec<_>>();
    let runs = ok + failed.len() + missing.len();
    let failed_ids = ids(&failed);
    let missing_ids = ids(&missing);
    let tables: Vec<_> = tables.iter().map(|table| table.to_string_lossy()).collect();
    let json = json!({
        "folder": sweep.folder().to_string_lossy(),
        "runs": runs,
        "ok": ok,
        "failed": failed.len(),
        "missing": missing.len(),
        "ran": ran,
        "failed_runs": failed_ids,
        "missing_runs": missing_ids,
        "tables": tables,
    });

    let mut text = format!("{} of {} have a result\n", grouped(ok as u64), counted(runs, "run"));
    for (status, runs, mut lines) in [("Failed", &failed, failed_ids), ("Missing", &missing, missing_ids)] {
        for (line, &run) in lines.iter_mut().zip(runs).take(MAX_LISTED) {
            match sweep.status(run)? {
                RunStatus::Failed(error) => *line += &format!(": {error}"),
                RunStatus::Damaged(why) => *line += &format!(": its file is damaged: {why}"),
                RunStatus::Ok(_) | RunStatus::Missing => {}
            }
        }
        if !lines.is_empty() {
            text += &format!("{status} ({}):{}\n", grouped(lines.len() as u64), listed(&lines));
        }
    }
    text += &format!("Wrote {}\n", tables.join(", "));
    let is_done = !failed.iter().chain(&missing).any(|&run| shard.holds(run));
    if is_done {
        text += &format!("`ecotone report {}` draws them", shell_quoted(sweep.folder()));
    } else {
        text += "`ecotone sweep` into this folder does the runs that are missing, and tries the failed ones again";
    }
    output.print(&json, &text)?;
    if is_done { Ok(()) } else { Err(AlreadyReported(1).into()) }
}
