//! One run of a sweep, in this process.

use std::{
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Result, anyhow};
use ecotone_agent_runtime::Minds;
use ecotone_lab::{Job, Observer, Outcome, Reply};
use ecotone_world::Scenario;
use ecotone_world_server::{Access, LiveWorld, Options, Server};
use serde_json::json;

use crate::{arguments::SweepJob, interrupt::Interrupt, output::Output, setup};

/// `ecotone sweep-job`. It fails only if it cannot do this sweep's jobs at all. A run's own failure is a reply.
pub fn job(arguments: &SweepJob, output: Output) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = Job::parse(&line)?;
    let base = job.base(&arguments.scenario)?;
    setup::threads(arguments.threads)?;
    let interrupt = Interrupt::default().tethered(true);
    let ending = build(&job, &base).and_then(|(world, observer)| {
        let last_tick = observer.last_tick();
        perform(&job, world, observer, last_tick, &interrupt, output)
    });
    let ending = ending.transpose().ok_or_else(|| anyhow!("the run was stopped"))?;
    output.say(&json!(Reply::new(&job.run_id, ending.map_err(|error| error.to_string()))), "")
}

pub(super) fn build(job: &Job, base: &Scenario) -> Result<(LiveWorld, Observer)> {
    let world = setup::live(&job.vary(base)?, job.backend(), &Minds::built_in())?;
    let observer = Observer::new(job, &world)?;
    Ok((world, observer))
}

/// Runs a world to its outcome, which comes by `last_tick`. There is none if it is interrupted.
pub(super) fn perform(
    job: &Job,
    mut world: LiveWorld,
    mut observer: Observer,
    last_tick: u64,
    interrupt: &Interrupt,
    output: Output,
) -> Result<Option<Outcome>> {
    let mut outcome = observer.observe(&world)?;
    if outcome.is_none() && !job.minds.is_empty() {
        return serve(job, world, observer, last_tick, interrupt, output);
    }
    setup::in_pool(|| -> Result<()> {
        while outcome.is_none() && world.tick() < last_tick && !interrupt.is_raised() {
            world.advance()?;
            outcome = observer.observe(&world)?;
        }
        Ok(())
    })?;
    world.finish()?;
    Ok(outcome)
}

/// To the one client that has its Python minds, and with no deadline.
fn serve(
    job: &Job,
    world: LiveWorld,
    observer: Observer,
    last_tick: u64,
    interrupt: &Interrupt,
    output: Output,
) -> Result<Option<Outcome>> {
    let watch = Arc::new(Mutex::new((observer, None)));
    let (shared, stop) = (watch.clone(), interrupt.clone());
    let mut server =
        Server::bind((Ipv4Addr::LOCALHOST, 0).into(), Access::default())?.observe(move |world| {
            let (observer, ending) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            // The server may take a few more steps before it hears.
            if ending.is_none() && !stop.is_raised() {
                *ending = observer.observe(world).transpose();
                ending.iter().for_each(|_| stop.raise());
            }
        });
    output.say(&json!({ "listening": server.local_addr(), "minds": job.minds }), "")?;
    let mut options = Options::default();
    (options.wait_for, options.deadline, options.pace, options.ticks) = (1, None, None, Some(last_tick));
    server.run(world, options, interrupt.clone().wait())?;
    let ending = watch.lock().unwrap_or_else(PoisonError::into_inner).1.take();
    Ok(ending.transpose()?)
}
