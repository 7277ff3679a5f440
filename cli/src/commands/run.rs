//! `ecotone run`.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_lab::internal::{DEFAULT_RUN_SECONDS, Interrupt, in_pool};
use ecotone_world::World;
use ecotone_world_server::LiveWorld;

use crate::{
    arguments::SimulationArgs,
    output::{Output, grouped},
    setup, signals,
    summary::{self, RecordingInfo},
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(simulation: &SimulationArgs, output: Output) -> Result<()> {
    let telemetry = setup::telemetry();
    let world = setup::world(simulation, &telemetry)?;
    let last_tick =
        setup::last_tick(simulation, &world).unwrap_or_else(|| world.info().ticks_in(DEFAULT_RUN_SECONDS));
    let interrupt = signals::catch()?;
    headless(setup::start_run(world, simulation, None, Some(last_tick))?, last_tick, &interrupt, output)
}

/// Runs a world with its own minds, and prints its summary.
pub fn headless(mut world: LiveWorld, last_tick: u64, interrupt: &Interrupt, output: Output) -> Result<()> {
    let bar = output.progress_bar()?;
    let first_tick = world.tick();
    let started = Instant::now();
    bar.set_length(last_tick - first_tick);
    in_pool(|| -> Result<()> {
        let mut drawn = started;
        while world.tick() < last_tick && !interrupt.is_raised() {
            world.advance()?;
            if drawn.elapsed() > REDRAW_INTERVAL {
                drawn = Instant::now();
                bar.set_message(describe_populations(&world));
                bar.set_position(world.tick() - first_tick);
            }
        }
        Ok(())
    })?;
    drop(bar);
    let run = RecordingInfo::of(&world);
    let finished = world.finish()?;
    summary::print(&finished, run, started.elapsed(), output)?;
    let tick = finished.world.tick();
    anyhow::ensure!(tick == last_tick, "interrupted at tick {tick} of {last_tick}");
    Ok(())
}

fn describe_populations(world: &World) -> String {
    let counts =
        summary::populations(world).into_iter().map(|(name, count)| format!("{name} {}", grouped(count)));
    counts.collect::<Vec<_>>().join("  ")
}
