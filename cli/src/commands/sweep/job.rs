//! One run of a sweep, in this process.

use std::{
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Result, anyhow};
use ecotone_lab::{Job, Outcome, Reply};
use ecotone_world_server::{Access, LiveWorld, Options, Server};
use serde_json::json;

use super::watch::{Watch, build};
use crate::{arguments::SweepJob, interrupt::Interrupt, output::Output, setup, summary};

/// `ecotone sweep-job`. It fails only if it cannot do this sweep's jobs at all. A run's own failure is a reply.
pub fn job(arguments: &SweepJob, output: Output) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = Job::parse(&line)?;
    let base = job.base(&arguments.scenario)?;
    setup::threads(arguments.threads)?;
    let interrupt = Interrupt::default().tethered(true);
    let ending = build(&job, &base).and_then(|(world, watch)| {
        let last_tick = watch.observer.last_tick();
        perform(&job, world, watch, last_tick, &interrupt, output)
    });
    let ending = ending.transpose().ok_or_else(|| anyhow!("the run was stopped"))?;
    output.say(&json!(Reply::new(&job.run_id, ending.map_err(|error| error.to_string()))), "")
}

/// Runs a world to its outcome, which comes by `last_tick`. There is none if it is interrupted.
pub(super) fn perform(
    job: &Job,
    mut world: LiveWorld,
    mut watch: Watch,
    last_tick: u64,
    interrupt: &Interrupt,
    output: Output,
) -> Result<Option<Outcome>> {
    let mut outcome = watch.observe(&world)?;
    // In a control, a Python mind has nobody to drive.
    let mut founders = summary::populations(&world).into_iter();
    if outcome.is_none() && founders.any(|(species, count)| count > 0 && job.minds.contains_key(&species)) {
        return serve(job, world, watch, last_tick, interrupt, output);
    }
    let stepped = setup::in_pool(|| -> Result<()> {
        while outcome.is_none() && world.tick() < last_tick && !interrupt.is_raised() {
            world.advance()?;
            outcome = watch.observe(&world)?;
        }
        Ok(())
    });
    // A recording of a run that has failed shows how it came to that.
    world.finish()?;
    stepped.map(|()| outcome)
}

/// To the one client that has its Python minds, and with no deadline.
fn serve(
    job: &Job,
    world: LiveWorld,
    watch: Watch,
    last_tick: u64,
    interrupt: &Interrupt,
    output: Output,
) -> Result<Option<Outcome>> {
    let watched = Arc::new(Mutex::new((watch, None)));
    let (shared, stop) = (watched.clone(), interrupt.clone());
    let mut server =
        Server::bind((Ipv4Addr::LOCALHOST, 0).into(), Access::default())?.observe(move |world| {
            let (watch, ending) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            // The server may take a few more steps before it hears.
            if ending.is_none() && !stop.is_raised() {
                *ending = watch.observe(world).transpose();
                ending.iter().for_each(|_| stop.raise());
            }
        });
    output.say(&json!({ "listening": server.local_addr(), "minds": job.minds }), "")?;
    let mut options = Options::default();
    (options.wait_for, options.deadline, options.pace, options.ticks) = (1, None, None, Some(last_tick));
    server.run(world, options, interrupt.clone().wait())?;
    let ending = watched.lock().unwrap_or_else(PoisonError::into_inner).1.take();
    ending.transpose()
}
