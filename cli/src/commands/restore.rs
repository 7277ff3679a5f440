//! `ecotone resume` and `ecotone fork`.

use anyhow::Result;
use ecotone_contract::WorldInfo;
use ecotone_lab::internal::{self as lab, ContinueOptions, ContinuedRun, ForkOptions, Interrupt};
use ecotone_recording::{Deadline, Recording};
use ecotone_telemetry::Telemetry;

use super::{run, serve::BoundServer};
use crate::{
    arguments::{ContinueArgs, ForkArgs, ResumeArgs, TraceArgs},
    output::{Output, grouped},
    setup, signals,
};

pub fn resume(ResumeArgs { continuation, keep_mb }: &ResumeArgs, output: Output) -> Result<()> {
    setup::init_threads(continuation.from.threads)?;
    let telemetry = setup::telemetry();
    let recording = Recording::claim(&continuation.from.run)?;
    let keep_bytes = keep_mb.map(|megabytes| megabytes * 1_000_000);
    let minds = setup::minds(&continuation.trace.reasons);
    let bind = |world: &WorldInfo| RunMode::bind(continuation, world);
    let (run, mode) = lab::resume(&recording, keep_bytes, &options(continuation), &minds, bind)?;

    let tick = run.world.tick();
    tracing::info!("resuming {} at tick {}", continuation.from.run.display(), grouped(tick));
    if let Some(reason) = run.world.stop_reason() {
        tracing::warn!(
            "the model has stopped itself ({reason}); `ecotone fork` with `--tick {tick}` goes on from there"
        );
    } else if run.last_tick == Some(tick) && continuation.ticks.is_none() && continuation.seconds.is_none() {
        tracing::warn!("the run has reached its end; give --ticks N for N more");
    }
    mode.run(run, &telemetry, &continuation.trace, output)
}

pub fn fork(arguments: &ForkArgs, output: Output) -> Result<()> {
    let continuation = &arguments.continuation;
    setup::init_threads(continuation.from.threads)?;
    let telemetry = setup::telemetry();
    let recording = Recording::open(&continuation.from.run)?;
    // As JSON's strings are TOML's too.
    let model = arguments.model.as_deref().map(|file| format!("model={}", serde_json::Value::from(file)));
    let fork = ForkOptions {
        tick: arguments.tick,
        changes: model.into_iter().chain(arguments.changes.set.iter().cloned()).collect(),
        seed: arguments.changes.seed,
        backend: arguments.backend,
        out: arguments.out.clone(),
    };
    let minds = setup::minds(&continuation.trace.reasons);
    let bind = |world: &WorldInfo| RunMode::bind(continuation, world);
    let (run, mode) = lab::fork(&recording, &fork, &options(continuation), &minds, bind)?;

    let folder = setup::run_folder(&run.world).unwrap_or_default();
    tracing::info!("forked at tick {} into {folder}", grouped(fork.tick));
    mode.run(run, &telemetry, &continuation.trace, output)
}

fn options(arguments: &ContinueArgs) -> ContinueOptions {
    ContinueOptions {
        ticks: arguments.ticks,
        seconds: arguments.seconds,
        minds: arguments.mind.clone(),
        timeouts: arguments.serving.timing.timeouts(),
        is_served: arguments.listen.is_some(),
        wait_for: arguments.serving.wait_for,
    }
}

/// Whether the run goes on as `serve` or as `run` would have it.
enum RunMode<'a> {
    Served(Box<BoundServer<'a>>),
    Headless(Interrupt),
}

impl<'a> RunMode<'a> {
    fn bind(arguments: &'a ContinueArgs, world: &WorldInfo) -> Result<Self> {
        Ok(match arguments.listen {
            Some(listen) => Self::Served(BoundServer::bind(listen, &arguments.serving, world)?.into()),
            None => Self::Headless(signals::catch()?),
        })
    }

    fn run(self, run: ContinuedRun, telemetry: &Telemetry, trace: &TraceArgs, output: Output) -> Result<()> {
        let ContinuedRun { world, timeouts, last_tick } = run;
        let mut world = setup::traced(world, telemetry.tracer(), trace);
        match self {
            Self::Served(server) => {
                if timeouts.deadline == Some(Deadline::None) {
                    tracing::info!("the run has no deadline");
                }
                if last_tick == Some(world.tick()) {
                    world = world.awaiting(Vec::new());
                }
                server.with_history(&world)?.serve(world, timeouts, last_tick, None, output)
            }
            Self::Headless(interrupt) => {
                let last_tick = last_tick.unwrap_or(world.tick());
                run::headless(world, last_tick, &interrupt, output)
            }
        }
    }
}
