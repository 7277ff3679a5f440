//! `ecotone sweep --dry-run`.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_lab::{Prepared, Run};
use indicatif::{DecimalBytes, HumanDuration};
use rayon::{ThreadPoolBuilder, prelude::*};
use serde_json::json;

use super::{Share, listed, size_of_plan, watch::build};
use crate::{
    arguments::Sweep,
    failure::BadInput,
    output::{Output, counted},
};

/// So many sets, from all over the plan, are timed for so long each.
const TRIALS: usize = 6;
const TRIAL: Duration = Duration::from_millis(800);
/// Starting a process, and waiting for the disk to take a result.
const OVERHEAD_SECONDS: f64 = 0.015;
/// A run's own file takes a block at least, and it has a row in runs.csv.
const BYTES_PER_RUN: u64 = 4300;
/// In a run's file, and as a row of series.csv.
const BYTES_PER_COUNT: u64 = 45;

pub fn dry_run(prepared: &Prepared, arguments: &Sweep, output: Output) -> Result<()> {
    let mut pending: Vec<_> = match &arguments.out {
        Some(folder) => {
            let sweep = prepared.preview(folder)?;
            sweep.check_tables(arguments.tables.format)?;
            sweep.pending(arguments.shard)?
        }
        None => prepared.runs().filter(|&run| arguments.shard.holds(run)).collect(),
    };
    // Set by set, or the trials might all fall on one.
    pending.sort();
    let share = Share::of(arguments, pending.len());
    let counts_per_run = check(prepared, share, output)?;

    let pool = ThreadPoolBuilder::new().num_threads(share.threads_per_run).build()?;
    let trials = pending.len().min(TRIALS);
    let tried = (0..trials).map(|trial| pending[(2 * trial + 1) * pending.len() / (2 * trials)]);
    let timed = tried.map(|run| pool.install(|| seconds_for(prepared, run))).sum::<Result<f64>>()?;
    let seconds = timed / trials.max(1) as f64 * pending.len().div_ceil(share.runs_at_once) as f64;
    let bytes = pending.len() as u64 * (BYTES_PER_RUN + counts_per_run * BYTES_PER_COUNT);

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
        share.runs_at_once,
        HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        DecimalBytes(bytes)
    );
    if let Err(error) = prepared.check_minds() {
        text += &format!("\nIt leaves out Python: {error}");
    }
    output.say(&json, &text)
}

/// Builds the world of each set, since some mistakes show only then. Returns how many counts a run takes, on average.
fn check(prepared: &Prepared, share: Share, output: Output) -> Result<u64> {
    let (runs, bar) = (prepared.first_runs(), output.progress_bar()?.with_message("checking the sets"));
    bar.set_length(runs.len() as u64);
    let check_one = |&run: &Run| {
        let job = prepared.job(run);
        let counts = build(&job, prepared.base(&job)).map(|(_, watch)| watch.observer.planned_counts());
        bar.inc(1);
        counts.map_err(|error| format!("{}: {error}", prepared.describe(run)))
    };
    // In as many pieces as `--jobs` allows worlds at a time.
    let pieces = runs.par_chunks(runs.len().div_ceil(share.runs_at_once));
    let checked: Vec<_> = pieces.flat_map_iter(|piece| piece.iter().map(check_one)).collect();
    let faults: Vec<_> = checked.iter().filter_map(|one| one.clone().err()).collect();
    if !faults.is_empty() {
        let sets = counted(runs.len(), "set");
        return Err(BadInput(format!("{} of {sets} cannot run:{}", faults.len(), listed(&faults))).into());
    }
    Ok(checked.into_iter().flatten().sum::<u64>() / runs.len() as u64)
}

fn seconds_for(prepared: &Prepared, run: Run) -> Result<f64> {
    let (job, started) = (prepared.job(run), Instant::now());
    let (mut world, mut watch) = build(&job, prepared.base(&job))?;
    let built = Instant::now();
    while watch
        .observe(&world)
        .map_err(|error| BadInput(format!("{}: {error}", prepared.describe(run))))?
        .is_none()
    {
        if world.tick() > 0 && built.elapsed() > TRIAL {
            let stepping =
                built.elapsed().as_secs_f64() * watch.observer.last_tick() as f64 / world.tick() as f64;
            return Ok(OVERHEAD_SECONDS + (built - started).as_secs_f64() + stepping);
        }
        world.advance()?;
    }
    Ok(OVERHEAD_SECONDS + started.elapsed().as_secs_f64())
}
