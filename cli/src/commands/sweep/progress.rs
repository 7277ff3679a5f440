//! Shows how far a sweep has come.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_lab::internal::JobReply;
use indicatif::{HumanDuration, ProgressBar};

use super::MAX_LISTED;
use crate::output::{Output, grouped};

/// Where there is no terminal, as in a cluster's log, a line takes the bar's place this often.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub struct Progress {
    bar: ProgressBar,
    planned: usize,
    ended: usize,
    failed: usize,
    has_shown_warning: bool,
    started: Instant,
    last_logged: Instant,
}

impl Progress {
    pub fn new(planned: usize, output: Output) -> Result<Self> {
        let bar = output.progress_bar()?;
        bar.set_length(planned as u64);
        let started = Instant::now();
        let progress = Self {
            bar,
            planned,
            ended: 0,
            failed: 0,
            has_shown_warning: false,
            started,
            last_logged: started,
        };
        progress.bar.set_message(progress.message());
        Ok(progress)
    }

    /// Passes on the last warning of the first run that has any. Those of other runs are likely to be the same.
    pub fn show_first_warning(&mut self, reply: &JobReply, log: &str) {
        if self.has_shown_warning || reply.error().is_some() {
            return;
        }
        if let Some(warning) = log.lines().rev().find_map(|line| line.trim().strip_prefix("WARN ")) {
            self.has_shown_warning = true;
            let run_id = &reply.run_id;
            self.bar.suspend(|| {
                tracing::warn!("{run_id} has warnings, which `ecotone rerun` shows, such as: {warning}")
            });
        }
    }

    /// Counts a run that has ended.
    pub fn count(&mut self, reply: &JobReply) {
        if let Some(error) = reply.error() {
            self.failed += 1;
            if self.failed <= MAX_LISTED {
                self.bar.suspend(|| tracing::warn!("{} has failed: {error}", reply.run_id));
            }
        }
        self.ended += 1;
        self.bar.set_message(self.message());
        self.bar.inc(1);
        if self.bar.is_hidden() && self.last_logged.elapsed() > LOG_INTERVAL {
            self.last_logged = Instant::now();
            let share_left = self.planned.saturating_sub(self.ended) as f64 / self.ended as f64;
            let left = HumanDuration(self.started.elapsed().mul_f64(share_left));
            tracing::info!("{}; about {left} left", self.message());
        }
    }

    /// Returns how many runs have ended.
    pub fn finish(self) -> usize {
        self.ended
    }

    fn message(&self) -> String {
        let [ended, planned, failed] =
            [self.ended, self.planned, self.failed].map(|runs| grouped(runs as u64));
        let failures = if self.failed > 0 { format!(", {failed} failed") } else { String::new() };
        format!("{ended} of {planned} runs{failures}")
    }
}
