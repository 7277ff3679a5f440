//! `ecotone run`.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_lab::internal::{Interrupt, default_ticks, in_pool};
use ecotone_world::World;
use ecotone_world_server::LiveWorld;

use crate::{
    arguments::SimulationArgs,
    failure::BadInput,
    model_summary::pass_on_printed,
    output::{Output, grouped},
    setup, signals,
    summary::{self, RecordingInfo},
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(simulation: &SimulationArgs, output: Output) -> Result<()> {
    if !simulation.table.is_empty() && simulation.out.is_none() {
        return Err(BadInput("--table needs a recording to write into; give --out".into()).into());
    }
    let telemetry = setup::telemetry();
    let world = setup::world(simulation, &telemetry)?;
    pass_on_printed(&world, output)?;
    let last_tick = setup::last_tick(simulation, &world).unwrap_or_else(|| default_ticks(&world));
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
        while world.tick() < last_tick && world.stop_reason().is_none() && !interrupt.is_raised() {
            let advanced = world.advance();
            // Also what it has printed on its way to a mistake.
            pass_on_printed(&world, output)?;
            advanced?;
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
    anyhow::ensure!(
        tick == last_tick || finished.world.stop_reason().is_some(),
        "interrupted at tick {tick} of {last_tick}"
    );
    Ok(())
}

fn describe_populations(world: &World) -> String {
    let counts =
        summary::populations(world).into_iter().map(|(name, count)| format!("{name} {}", grouped(count)));
    counts.collect::<Vec<_>>().join("  ")
}
