//! `ecotone bench`. `docs/performance.md` gives the methods.

use std::time::Instant;

use anyhow::Result;
use ecotone_agent_runtime::Minds;
use ecotone_recording::Plan;
use ecotone_world::{FlockGauge, World, internal::PathBenchmark};
use ecotone_world_server::LiveWorld;
use serde_json::json;

use crate::{
    arguments::{BenchFlock, BenchPaths, BenchWorld, Changes},
    output::{Output, grouped},
    setup,
};

/// The files give lengths to between four and eight decimals.
const LENGTH_TOLERANCE: f64 = 1e-3;
pub const REACTIVE_FOXES: &str = "species.fox.mind=reactive";

pub fn flock(arguments: &BenchFlock, output: Output) -> Result<()> {
    let &BenchFlock { dims, count, steps, seed, ref machine } = arguments;
    let threads = setup::threads(machine.threads)?;
    let result =
        setup::in_pool(|| ecotone_flock::internal::benchmark(dims, count, steps, machine.backend, seed))?;
    let rate = FlockRate {
        count: count as u64,
        threads,
        rate: result.boid_steps_per_second,
        neighbours: result.mean_neighbours,
        state_hash: format!("{:016x}", result.state_hash),
        adapter: result.adapter,
    };
    rate.print(&format!("in {dims}D"), output)
}

struct FlockRate {
    count: u64,
    threads: usize,
    /// Boid-steps a second.
    rate: f64,
    neighbours: f64,
    state_hash: String,
    adapter: String,
}

impl FlockRate {
    fn print(self, manner: &str, output: Output) -> Result<()> {
        let Self { count, threads, rate, neighbours, state_hash, adapter } = self;
        let step_ms = 1000.0 * count as f64 / rate;
        let json = json!({
            "count": count,
            "threads": threads,
            "boid_steps_per_second": rate,
            "milliseconds_per_step": step_ms,
            "mean_neighbours": neighbours,
            "peak_megabytes": peak_megabytes(),
            "state_hash": state_hash,
            "adapter": adapter,
        });
        let [count, rate] = [count, rate as u64].map(grouped);
        let text = format!(
            "{count} boids {manner} on {adapter} (threads: {threads})\n{rate} boid-steps a second, or {step_ms:.2} ms a \
             step, with {neighbours:.1} neighbours each\nstate hash {state_hash}"
        );
        output.say(&json, &text)
    }
}

/// A scenario that has been run against the clock.
struct Timed {
    world: World,
    threads: usize,
    ticks: u64,
    /// In real seconds.
    elapsed: f64,
    decisions: u64,
    animal_ticks: u64,
}

/// A scenario at the size that was asked for, and the number of threads. The user's changes come after `usual`.
pub fn grown(scenario: &str, usual: &[String], arguments: &BenchWorld) -> Result<(LiveWorld, usize)> {
    let changes = Changes { set: [usual, &arguments.changes.set].concat(), ..arguments.changes };
    let scenario = setup::scenario(scenario, &changes)?.grown_to(arguments.count)?;
    let threads = setup::threads(arguments.machine.threads)?;
    let world = World::new(&scenario, arguments.machine.backend)?;
    let host = Minds::built_in().host(&world.info())?;
    let mut world = LiveWorld::new(world, host);
    if let Some(folder) = &arguments.out {
        world = world.record(folder, Plan::default(), None)?;
    }
    Ok((world, threads))
}

impl Timed {
    fn run(scenario: &str, usual: &[String], arguments: &BenchWorld) -> Result<Self> {
        let (mut world, threads) = grown(scenario, usual, arguments)?;
        let info = world.info();
        let ticks = info.ticks_in(arguments.seconds).max(1);
        setup::in_pool(|| {
            (0..info.ticks_in(arguments.warm_up)).try_for_each(|_| world.advance())?;
            let (started, decisions_before, mut animal_ticks) = (Instant::now(), world.decisions(), 0);
            for _ in 0..ticks {
                animal_ticks += world.census().animals.iter().sum::<u64>();
                world.advance()?;
            }
            let world = world.finish()?.world;
            let (elapsed, decisions) =
                (started.elapsed().as_secs_f64(), world.decisions() - decisions_before);
            Ok(Self { world, threads, ticks, elapsed, decisions, animal_ticks })
        })
    }
}

pub fn murmuration(arguments: &BenchWorld, output: Output) -> Result<()> {
    let Timed { world, threads, ticks, elapsed, animal_ticks, .. } =
        Timed::run("murmuration", &[], arguments)?;
    let (rate, count, adapter) =
        (animal_ticks as f64 / elapsed, animal_ticks / ticks, world.adapter().unwrap_or_default());
    let neighbours =
        FlockGauge::default().read(&world)?.first().map_or(0.0, |flock| flock.measures.mean_neighbours);
    let result =
        FlockRate { count, threads, rate, neighbours, adapter, state_hash: world.state_hash()?.to_string() };
    result.print("under the full rule", output)
}

pub fn ecosystem(arguments: &BenchWorld, output: Output) -> Result<()> {
    let Timed { world, threads, ticks, elapsed, decisions, animal_ticks } =
        Timed::run("meadow", &[REACTIVE_FOXES.into()], arguments)?;
    let (info, state_hash) = (world.info(), world.state_hash()?.to_string());
    let [decision_rate, tick_rate] = [decisions, animal_ticks].map(|count| count as f64 / elapsed);
    let multiple = ticks as f64 * info.tick_seconds / elapsed;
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
pub fn peak_megabytes() -> Option<u64> {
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
