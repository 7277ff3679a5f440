//! The last words of a sweep.

use anyhow::Result;
use ecotone_lab::{Run, Shard, Status, Sweep, TableFormat, Tabulated};
use serde_json::json;

use super::{MAX_LISTED, listed};
use crate::{
    failure::AlreadySaid,
    output::{Output, counted, grouped, pasteable},
};

/// Writes the tables, and says what they hold. It fails unless each run of `shard` has a result.
pub fn conclude(
    sweep: &Sweep,
    format: Option<TableFormat>,
    shard: Shard,
    ran: usize,
    output: Output,
) -> Result<()> {
    let Tabulated { ok, failed, missing, tables, .. } = sweep.tabulate(format)?;
    let ids = |runs: &[Run]| runs.iter().map(|&run| sweep.run_id(run)).collect::<Vec<_>>();
    let (runs, failures, absentees) = (ok + failed.len() + missing.len(), ids(&failed), ids(&missing));
    let tables: Vec<_> = tables.iter().map(|table| table.to_string_lossy()).collect();
    let json = json!({
        "folder": sweep.folder().to_string_lossy(),
        "runs": runs,
        "ok": ok,
        "failed": failed.len(),
        "missing": missing.len(),
        "ran": ran,
        "failed_runs": failures,
        "missing_runs": absentees,
        "tables": tables,
    });

    let mut text = format!("{} of {} have a result\n", grouped(ok as u64), counted(runs, "run"));
    for (status, runs, mut lines) in [("Failed", &failed, failures), ("Missing", &missing, absentees)] {
        for (line, &run) in lines.iter_mut().zip(runs).take(MAX_LISTED) {
            match sweep.status(run)? {
                Status::Failed(error) => *line += &format!(": {error}"),
                Status::Damaged(why) => *line += &format!(": its file is damaged: {why}"),
                Status::Ok(_) | Status::Missing => {}
            }
        }
        if !lines.is_empty() {
            text += &format!("{status} ({}):{}\n", grouped(lines.len() as u64), listed(&lines));
        }
    }
    text += &format!("Wrote {}\n", tables.join(", "));
    let is_done = !failed.iter().chain(&missing).any(|&run| shard.holds(run));
    text += &match is_done {
        true => format!("`ecotone report {}` draws them", pasteable(sweep.folder())),
        false => {
            "`ecotone sweep` into this folder does the runs that are missing, and tries the failed ones again"
                .into()
        }
    };
    output.say(&json, &text)?;
    if is_done { Ok(()) } else { Err(AlreadySaid(1).into()) }
}
