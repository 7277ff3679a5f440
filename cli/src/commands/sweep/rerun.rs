//! `ecotone rerun`.

use anyhow::{Result, anyhow, bail};
use ecotone_lab::{Status, Sweep};
use ecotone_recording::Plan;
use serde_json::json;

use super::{job::perform, watch::build};
use crate::{
    arguments::Rerun,
    failure::BadInput,
    interrupt::Interrupt,
    output::{Output, grouped, pasteable},
    setup,
};

pub fn rerun(arguments: &Rerun, output: Output) -> Result<()> {
    let sweep = Sweep::open(&arguments.folder)?;
    let run = sweep.find(&arguments.run_id)?;
    let job = sweep.job(run);
    job.check_rules()?;
    if let Some(mind) = job.minds.values().next().filter(|_| !arguments.delegate) {
        let call = format!("ecotone.rerun(DIR, {:?}, minds={{{mind:?}: ...}})", job.run_id);
        return Err(BadInput(format!("this run has the mind `python:{mind}`. In Python, call {call}")).into());
    }
    let expected = match sweep.status(run)? {
        Status::Ok(outcome) => Some(outcome),
        Status::Damaged(why) => {
            tracing::warn!("the file of {} is damaged ({why}), so there is no hash to check", job.run_id);
            None
        }
        Status::Failed(_) | Status::Missing => None,
    };
    setup::threads(arguments.threads)?;
    let (world, watch) = build(&job, &job.base(&sweep.scenario_of(&job))?)?;

    let last_tick = expected.as_ref().map_or(watch.observer.last_tick(), |outcome| outcome.ticks);
    let folder = arguments.out.clone().unwrap_or_else(|| sweep.folder().join("recordings").join(&job.run_id));
    let mut plan = Plan::default();
    (plan.sample_seconds, plan.last_tick) = (job.sample_seconds(), Some(last_tick));
    let interrupt = Interrupt::catch()?.tethered(arguments.delegate);
    let outcome = perform(&job, world.record(&folder, plan, None)?, watch, last_tick, &interrupt, output);

    let shown = pasteable(&folder);
    let outcome = outcome.map_err(|error| anyhow!("{error}; {shown} has the run up to there"))?;
    let is_as_expected = |hash: &str| expected.as_ref().is_none_or(|expected| expected.state_hash == hash);
    let outcome = match outcome {
        Some(outcome) if is_as_expected(&outcome.state_hash) => outcome,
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
        "verified": expected.is_some(),
    });
    let verdict = if expected.is_some() { "as in its row" } else { "which the sweep has yet to get" };
    let text = format!(
        "Recorded {} ticks, to the state hash {}, {verdict}\n`ecotone view {shown}` plays them",
        grouped(outcome.ticks),
        outcome.state_hash
    );
    output.say(&json, &text)
}
