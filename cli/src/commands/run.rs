//! `ecotone run`.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_world::World;
use ecotone_world_server::LiveWorld;

use crate::{
    arguments::Simulation,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup,
    summary::{self, Recorded},
};

/// How long a run with no ports goes on, unless it is told.
pub const DEFAULT_SECONDS: f64 = 1000.0;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(simulation: &Simulation, output: Output) -> Result<()> {
    let telemetry = setup::telemetry();
    let world = setup::world(simulation, &telemetry)?;
    let last_tick =
        setup::last_tick(simulation, &world).unwrap_or_else(|| world.info().ticks_in(DEFAULT_SECONDS));
    let interrupt = Interrupt::catch()?;
    headless(setup::begin(world, simulation, None, Some(last_tick))?, last_tick, &interrupt, output)
}

/// Runs a world with its own minds, and prints its summary.
pub fn headless(mut world: LiveWorld, last_tick: u64, interrupt: &Interrupt, output: Output) -> Result<()> {
    let (bar, first_tick, started) = (output.progress_bar()?, world.tick(), Instant::now());
    bar.set_length(last_tick - first_tick);
    setup::in_pool(|| -> Result<()> {
        let mut drawn = started;
        while world.tick() < last_tick && !interrupt.is_raised() {
            world.advance()?;
            if drawn.elapsed() > REDRAW_INTERVAL {
                drawn = Instant::now();
                bar.set_message(headcounts(&world));
                bar.set_position(world.tick() - first_tick);
            }
        }
        Ok(())
    })?;
    drop(bar);
    let (run, finished) = (Recorded::of(&world), world.finish()?);
    summary::print(&finished, run, started.elapsed(), output)?;
    let tick = finished.world.tick();
    anyhow::ensure!(tick == last_tick, "interrupted at tick {tick} of {last_tick}");
    Ok(())
}

fn headcounts(world: &World) -> String {
    let counts =
        summary::populations(world).into_iter().map(|(name, count)| format!("{name} {}", grouped(count)));
    counts.collect::<Vec<_>>().join("  ")
}
