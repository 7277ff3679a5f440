//! Stores each run as it ends, and shows how far the sweep has come.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_lab::{Reply, Sweep};
use indicatif::{HumanDuration, ProgressBar};

use super::MAX_LISTED;
use crate::output::{Output, grouped};

/// Where there is no terminal, as in a cluster's log, a line takes the bar's place this often.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub struct Progress<'a> {
    sweep: &'a Sweep,
    bar: ProgressBar,
    planned: usize,
    ended: usize,
    failed: usize,
    has_mentioned: bool,
    started: Instant,
    logged: Instant,
}

impl<'a> Progress<'a> {
    pub fn new(sweep: &'a Sweep, planned: usize, output: Output) -> Result<Self> {
        let (bar, started) = (output.progress_bar()?, Instant::now());
        bar.set_length(planned as u64);
        let progress =
            Self { sweep, bar, planned, ended: 0, failed: 0, has_mentioned: false, started, logged: started };
        progress.bar.set_message(progress.words());
        Ok(progress)
    }

    /// Passes on the last warning of the first run that has any. The others' are likely to be the same.
    pub fn mention(&mut self, reply: &Reply, log: &str) {
        let warning = log.lines().rev().find_map(|line| line.trim().strip_prefix("WARN "));
        if let Some(warning) = warning.filter(|_| !self.has_mentioned && reply.error().is_none()) {
            self.has_mentioned = true;
            self.bar.suspend(|| {
                tracing::warn!(
                    "{} has warnings, which `ecotone rerun` shows, such as: {warning}",
                    reply.run_id
                )
            });
        }
    }

    pub fn store(&mut self, reply: Reply) -> Result<()> {
        if let Some(error) = reply.error() {
            self.failed += 1;
            if self.failed <= MAX_LISTED {
                self.bar.suspend(|| tracing::warn!("{} has failed: {error}", reply.run_id));
            }
        }
        self.sweep.store(reply)?;
        self.ended += 1;
        self.bar.set_message(self.words());
        self.bar.inc(1);
        if self.bar.is_hidden() && self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            let share_left = self.planned.saturating_sub(self.ended) as f64 / self.ended as f64;
            let left = HumanDuration(self.started.elapsed().mul_f64(share_left));
            tracing::info!("{}; about {left} left", self.words());
        }
        Ok(())
    }

    /// Returns how many runs have ended.
    pub fn finish(self) -> usize {
        self.ended
    }

    fn words(&self) -> String {
        let [ended, planned, failed] =
            [self.ended, self.planned, self.failed].map(|runs| grouped(runs as u64));
        let failures = if self.failed > 0 { format!(", {failed} failed") } else { String::new() };
        format!("{ended} of {planned} runs{failures}")
    }
}
