//! `ecotone bench`. `docs/benchmarks.md` gives the methods.

use std::time::Instant;

use anyhow::Result;
use ecotone_agent_runtime::Minds;
use ecotone_world::{PathBenchmark, World};
use serde_json::json;

use crate::{
    arguments::{BenchEcosystem, BenchFlock, BenchPaths},
    output::{Output, grouped},
    setup,
};

/// The files give lengths to between four and eight decimals.
const LENGTH_TOLERANCE: f64 = 1e-3;

pub fn flock(arguments: &BenchFlock, output: Output) -> Result<()> {
    let &BenchFlock { dims, count, steps, seed, ref machine } = arguments;
    let threads = setup::threads(machine)?;
    let result = setup::in_pool(|| ecotone_flock::benchmark(dims, count, steps, machine.backend, seed))?;
    let state_hash = format!("{:016x}", result.state_hash);
    let json = json!({
        "dims": dims,
        "count": count,
        "steps": steps,
        "threads": threads,
        "boid_steps_per_second": result.boid_steps_per_second,
        "mean_neighbours": result.mean_neighbours,
        "state_hash": state_hash,
        "adapter": result.adapter,
    });
    let (count, speed) = (grouped(count as u64), grouped(result.boid_steps_per_second as u64));
    let text = format!(
        "{count} boids in {dims}D on {} (threads: {threads})\n{speed} boid-steps a second, with {:.1} neighbours each\n\
         state hash {state_hash}",
        result.adapter, result.mean_neighbours
    );
    output.say(&json, &text)
}

pub fn ecosystem(arguments: &BenchEcosystem, output: Output) -> Result<()> {
    let scenario = setup::scenario("meadow", &arguments.changes)?.grown_to(arguments.count)?;
    let threads = setup::threads(&arguments.machine)?;
    let mut world = World::new(&scenario, arguments.machine.backend)?;
    let (info, animals) = (world.info(), |world: &World| world.census().animals.iter().sum::<u64>());
    let host = Minds::built_in().host(&info)?;
    let [warm_up, ticks] = [arguments.warm_up, arguments.seconds].map(|seconds| info.ticks_in(seconds));
    let ticks = ticks.max(1);

    let (elapsed, decisions, animal_ticks) = setup::in_pool(|| -> Result<_> {
        (0..warm_up).try_for_each(|_| world.advance(&host))?;
        let (started, decisions_before, mut animal_ticks) = (Instant::now(), world.decisions(), 0);
        for _ in 0..ticks {
            animal_ticks += animals(&world);
            world.advance(&host)?;
        }
        Ok((started.elapsed().as_secs_f64(), world.decisions() - decisions_before, animal_ticks))
    })?;
    let [decision_rate, tick_rate] = [decisions, animal_ticks].map(|count| count as f64 / elapsed);
    let (multiple, state_hash) =
        (ticks as f64 * info.tick_seconds / elapsed, world.state_hash()?.to_string());
    let json = json!({
        "animals": animal_ticks / ticks,
        "width": info.width,
        "depth": info.depth,
        "ticks": ticks,
        "threads": threads,
        "decisions": decisions,
        "animal_ticks": animal_ticks,
        "decisions_per_second": decision_rate,
        "animal_ticks_per_second": tick_rate,
        "real_time_multiple": multiple,
        "peak_megabytes": peak_megabytes(),
        "state_hash": state_hash,
    });
    let [mean, decision_rate, tick_rate] =
        [animal_ticks / ticks, decision_rate as u64, tick_rate as u64].map(grouped);
    let text = format!(
        "{mean} animals on {} by {} tiles (threads: {threads})\n{decision_rate} decisions and {tick_rate} animal-ticks \
         a second, at {multiple:.1} times real time\nstate hash {state_hash}",
        info.width, info.depth
    );
    output.say(&json, &text)
}

/// The most memory that this process has held, where the system says.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024 / 1_000_000)
}

pub fn paths(arguments: &BenchPaths, output: Output) -> Result<()> {
    let benchmark = PathBenchmark::read(&arguments.map, &arguments.scen)?;
    let started = Instant::now();
    let lengths = benchmark.lengths();
    let rate = lengths.len() as f64 / started.elapsed().as_secs_f64();
    let agrees = |(found, published): &(&Option<f64>, &f64)| {
        found.is_some_and(|found| (found - *published).abs() < LENGTH_TOLERANCE)
    };
    let optimal = lengths.iter().zip(benchmark.published()).filter(agrees).count();
    let [routes, agreeing, speed] = [lengths.len() as u64, optimal as u64, rate as u64].map(grouped);
    output.say(
        &json!({ "lengths": lengths, "queries_per_second": rate, "as_published": optimal }),
        &format!("{routes} routes at {speed} a second; {agreeing} have the published length"),
    )
}
