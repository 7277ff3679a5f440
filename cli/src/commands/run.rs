//! `ecotone run`.

use std::time::{Duration, Instant};

use anyhow::Result;
use ecotone_world::World;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    arguments::Simulation,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup, summary,
};

const DEFAULT_SECONDS: f64 = 1000.0;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(simulation: &Simulation, output: Output) -> Result<()> {
    let (mut world, host) = setup::world(simulation)?;
    let last_tick =
        setup::last_tick(simulation, &world).unwrap_or_else(|| world.info().ticks_in(DEFAULT_SECONDS));
    let interrupt = Interrupt::catch()?;
    let mut recorder = setup::recorder(simulation, &world)?;
    setup::log_backend(&simulation.machine, &world);
    // The bar draws itself only on a terminal.
    let bar = if output.quiet { ProgressBar::hidden() } else { ProgressBar::new(last_tick) };
    bar.set_style(ProgressStyle::with_template("{bar:24} {percent:>3}%  {eta:>3} left  {wide_msg}")?);

    let started = Instant::now();
    let result = setup::in_pool(|| -> Result<()> {
        let mut drawn = started;
        while world.tick() < last_tick && !interrupt.is_raised() {
            world.advance(&host)?;
            recorder.iter_mut().try_for_each(|recorder| recorder.record(&world))?;
            if drawn.elapsed() > REDRAW_INTERVAL {
                drawn = Instant::now();
                bar.set_message(headcounts(&world));
                bar.set_position(world.tick());
            }
        }
        Ok(())
    });
    bar.finish_and_clear();
    result?;
    recorder.iter_mut().try_for_each(|recorder| recorder.finish(&world))?;
    summary::print(&world, summary::Remote::default(), started.elapsed(), output)?;
    anyhow::ensure!(world.tick() == last_tick, "interrupted at tick {} of {last_tick}", world.tick());
    Ok(())
}

fn headcounts(world: &World) -> String {
    let counts =
        summary::populations(world).into_iter().map(|(name, count)| format!("{name} {}", grouped(count)));
    counts.collect::<Vec<_>>().join("  ")
}
