//! Leaves the runs to another program, such as `ecotone.ray`. The jobs go out on standard output, and the replies come
//! in on standard input until that ends.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use ecotone_lab::{Sweep, internal::RunIndex};
use serde_json::json;

use super::Progress;
use crate::output::Output;

pub fn exchange_jobs(
    sweep: &Sweep,
    runs: &[RunIndex],
    progress: &mut Progress,
    output: Output,
) -> Result<()> {
    let scenarios = std::path::absolute(sweep.scenarios())?;
    output.print(&json!({ "jobs": runs.len(), "scenarios": scenarios.to_string_lossy() }), "")?;
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        // The other program reads jobs only as it needs them, so writing blocks.
        scope.spawn(|| {
            let mut wanted = runs.iter().take_while(|_| !is_over.load(Ordering::Relaxed));
            wanted.try_for_each(|&run| output.print(&json!(sweep.job(run)), ""))
        });
        let stored = store_replies(sweep, progress);
        is_over.store(true, Ordering::Relaxed);
        // After a failure the other program may still be writing, and would never get to read the error.
        thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
        stored
    })
}

fn store_replies(sweep: &Sweep, progress: &mut Progress) -> Result<()> {
    for line in io::stdin().lines() {
        let reply =
            serde_json::from_str(&line?).map_err(|error| anyhow!("cannot read a run's reply: {error}"))?;
        progress.count(&reply);
        sweep.store(reply)?;
    }
    Ok(())
}
