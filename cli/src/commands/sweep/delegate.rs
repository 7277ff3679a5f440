//! Leaves the runs to another program, such as `ecotone.ray`. The jobs go out on standard output, and the replies come
//! in on standard input until that ends.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use ecotone_lab::{Run, Sweep};
use serde_json::json;

use super::Progress;
use crate::output::Output;

pub fn hand_out(sweep: &Sweep, runs: &[Run], progress: &mut Progress, output: Output) -> Result<()> {
    let scenarios = std::path::absolute(sweep.scenarios())?;
    output.say(&json!({ "jobs": runs.len(), "scenarios": scenarios.to_string_lossy() }), "")?;
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        // The other program reads jobs only as it needs them, so writing blocks.
        scope.spawn(|| {
            let mut wanted = runs.iter().take_while(|_| !is_over.load(Ordering::Relaxed));
            wanted.try_for_each(|&run| output.say(&json!(sweep.job(run)), ""))
        });
        let stored = io::stdin().lines().try_for_each(|line| {
            let reply =
                serde_json::from_str(&line?).map_err(|error| anyhow!("cannot read a run's reply: {error}"));
            progress.store(reply?)
        });
        is_over.store(true, Ordering::Relaxed);
        // After a failure it may still be writing, and would never get to read why.
        thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
        stored
    })
}
