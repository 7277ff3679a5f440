//! `ecotone sweep-job`: one run of a sweep, in this process.

use std::{io, net::SocketAddr};

use anyhow::{Result, bail};
use ecotone_lab::internal::{Interrupt, Job, JobReply, JobRun};
use serde_json::json;

use crate::{arguments::SweepJobArgs, output::Output, setup, signals};

/// Fails only if this program cannot do the sweep's jobs at all. A run's own failure is a reply.
pub fn job(arguments: &SweepJobArgs, output: Output) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = Job::parse(&line)?;
    let base = job.base(&arguments.scenario)?;
    setup::init_threads(arguments.threads)?;
    let interrupt = Interrupt::default();
    signals::raise_at_end_of_input(&interrupt);

    let run = || JobRun::build(&job, &base)?.run(&interrupt, |address| announce(address, &job, output));
    let result = match run() {
        Ok(Some(outcome)) => Ok(outcome),
        Ok(None) => bail!("the run was stopped"),
        Err(error) => Err(error.to_string()),
    };
    output.print(&json!(JobReply::new(&job.run_id, result)), "")
}

/// Tells the program that has the job's Python minds where to bring them.
pub(super) fn announce(address: SocketAddr, job: &Job, output: Output) -> Result<()> {
    output.print(&json!({ "listening": address, "minds": job.minds }), "")
}
