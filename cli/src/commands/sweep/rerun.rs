//! `ecotone rerun`.

use anyhow::{Result, anyhow, bail};
use ecotone_lab::{Sweep, internal::Rerun};
use serde_json::json;

use super::job::announce;
use crate::{
    arguments::RerunArgs,
    output::{Output, grouped, shell_quoted},
    setup, signals,
};

pub fn rerun(arguments: &RerunArgs, output: Output) -> Result<()> {
    let sweep = Sweep::open(&arguments.folder)?;
    let rerun = Rerun::find(&sweep, &arguments.run_id, arguments.delegate)?;
    setup::init_threads(arguments.threads)?;
    let folder = arguments.out.clone().unwrap_or_else(|| rerun.default_folder());
    let interrupt = signals::catch_tethered(arguments.delegate)?;
    let outcome = rerun.start(&folder)?.run(&interrupt, |address| announce(address, &rerun.job, output));

    let shown = shell_quoted(&folder);
    let outcome = outcome.map_err(|error| anyhow!("{error}; {shown} has the run up to there"))?;
    let outcome = match outcome {
        Some(outcome) if rerun.agrees_with(&outcome) => outcome,
        None if interrupt.is_raised() => bail!("interrupted; {shown} has the run so far"),
        _ => bail!(
            "{shown} is not the run of that row, which had another history. A Python mind may have changed or draw \
             random numbers of its own, or the flock ran on another GPU"
        ),
    };
    let json = json!({
        "run": folder.to_string_lossy(),
        "ticks": outcome.ticks,
        "state_hash": outcome.state_hash,
        "verified": rerun.expected.is_some(),
    });
    let verdict = if rerun.expected.is_some() { "as in its row" } else { "which the sweep has yet to get" };
    let text = format!(
        "Recorded {} ticks, to the state hash {}, {verdict}\n`ecotone view {shown}` plays them",
        grouped(outcome.ticks),
        outcome.state_hash
    );
    output.print(&json, &text)
}
