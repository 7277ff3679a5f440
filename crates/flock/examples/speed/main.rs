//! Times the full rule on flocks that no scenario makes, and prints one JSON line. `benchmarks/flock.sh` runs them all.
//!
//!     cargo run --release -p ecotone-flock --example speed -- WORKLOAD COUNT STEPS THREADS METHOD
//!
//! WORKLOAD is `even`, `clumped` or `ticks`. METHOD is `grid`, `quadtree`, `kd-tree` or `gpu`.

mod workloads;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use ecotone_flock::{Backend, Flock, Search, Settings};

const USAGE: &str = "the arguments are WORKLOAD COUNT STEPS THREADS METHOD; see the top of this example";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [workload, count, steps, threads, method] = &arguments[..] else { return Err(USAGE.into()) };
    let (count, steps): (usize, u64) = (count.parse()?, steps.parse()?);
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).use_current_thread().build_global()?;
    let (backend, search) = match method.as_str() {
        "grid" => (Backend::Cpu, Search::Grid),
        "quadtree" => (Backend::Cpu, Search::Quadtree),
        "kd-tree" => (Backend::Cpu, Search::KdTree),
        "gpu" => (Backend::Gpu, Search::Grid),
        _ => return Err(USAGE.into()),
    };
    let (settings, mut boids) = match workload.as_str() {
        "even" => workloads::even(count),
        "clumped" => workloads::clumped(count),
        "ticks" => workloads::thin(count),
        _ => return Err(USAGE.into()),
    };

    let mut flock = Flock::new(Settings { backend, search, ..settings })?;
    flock.load(&boids)?;
    for tick in 0..2 {
        flock.step(tick)?;
    }
    flock.read(&mut boids)?;
    let neighbours_before = flock.measure(None)?.mean_neighbours;
    let start = Instant::now();
    for tick in 2..2 + steps {
        if workload == "ticks" {
            flock.load(&boids)?;
            flock.step(tick)?;
            flock.read(&mut boids)?;
        } else {
            flock.step(tick)?;
        }
    }
    // Reading waits for a GPU to finish.
    flock.get(&[])?;
    let rate = count as f64 * steps as f64 / start.elapsed().as_secs_f64();
    let neighbours = 0.5 * (neighbours_before + flock.measure(None)?.mean_neighbours);
    println!(r#"{{"boid_steps_per_second":{rate:.0},"mean_neighbours":{neighbours:.2}}}"#);
    Ok(())
}
