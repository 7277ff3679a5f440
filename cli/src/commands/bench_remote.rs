//! `ecotone bench remote`: `bench ecosystem`'s world, with every mind in another process.

use std::{
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use ecotone_world_server::Options;
use serde_json::json;

use super::{
    bench::{REACTIVE_FOXES, grown},
    bench_serving::Stopwatch,
};
use crate::{
    arguments::BenchRemote,
    interrupt::Interrupt,
    output::{Output, grouped},
};

pub fn remote(arguments: &BenchRemote, output: Output) -> Result<()> {
    let (world, threads) = grown("meadow", &[REACTIVE_FOXES.into()], &arguments.world)?;
    let stopwatch = Stopwatch::new(&world, arguments.world.warm_up, arguments.world.seconds);
    let (clients, ticks, mut options) =
        (usize::from(arguments.clients), stopwatch.ticks(), Options::default());
    (options.wait_for, options.deadline, options.pace, options.ticks) =
        (clients, None, None, Some(stopwatch.last));

    let mut server = stopwatch.server()?;
    let (address, interrupt) = (server.local_addr().to_string(), Interrupt::catch()?);
    let children = (0..clients).map(|_| spawn(arguments, &address)).collect::<Result<_>>()?;
    let watching = interrupt.clone();
    let watcher = thread::spawn(move || watch(children, &watching));
    let finished = server.run(world, options, interrupt.wait())?;
    watcher.join().unwrap_or_else(|_| Err(anyhow!("lost track of the agent processes")))?;

    let (elapsed, decisions) = stopwatch.read(&finished.world)?;
    let own = finished.world.decisions() - finished.remote_decisions;
    if own > 0 {
        bail!("the server's own minds made {own} decisions: the clients must claim every species");
    }
    let (rate, tick_rate) = (decisions as f64 / elapsed, ticks as f64 / elapsed);
    let (animals, state_hash) =
        (finished.world.census().animals.iter().sum::<u64>(), finished.world.state_hash()?.to_string());
    let json = json!({
        "animals": animals,
        "clients": clients,
        "threads": threads,
        "ticks": ticks,
        "decisions": decisions,
        "decisions_per_second": rate,
        "ticks_per_second": tick_rate,
        "state_hash": state_hash,
    });
    let [animals, rate] = [animals, rate as u64].map(grouped);
    let text = format!(
        "{animals} animals over gRPC (agent processes: {clients}, threads: {threads})\n{rate} decisions and {tick_rate:.1} \
         ticks a second\nstate hash {state_hash}"
    );
    output.say(&json, &text)
}

fn spawn(arguments: &BenchRemote, address: &str) -> Result<Child> {
    let words: Vec<_> = arguments.command.iter().flat_map(|line| line.split_whitespace()).collect();
    let mut command = Command::new(words.first().map_or_else(std::env::current_exe, |word| Ok(word.into()))?);
    match words.split_first() {
        Some((_, rest)) => command.args(rest),
        None => command.args([
            "agents",
            "--quiet",
            "--tethered",
            "--every-ticks",
            &arguments.every_ticks.to_string(),
        ]),
    };
    command
        .env("ECOTONE_SERVER", address)
        .env_remove("ECOTONE_CA")
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    command.spawn().map_err(|error| anyhow!("cannot start {}: {error}", command.get_program().display()))
}

/// Waits for all to end. The first that does stops the world, which may be waiting for it to join.
fn watch(mut children: Vec<Child>, interrupt: &Interrupt) -> Result<()> {
    while children.iter_mut().all(|child| matches!(child.try_wait(), Ok(None))) {
        thread::sleep(Duration::from_millis(200));
    }
    interrupt.raise();
    let statuses = children.iter_mut().map(Child::wait).collect::<Result<Vec<_>, _>>()?;
    statuses
        .iter()
        .find(|status| !status.success())
        .map_or(Ok(()), |status| Err(anyhow!("an agent process failed ({status})")))
}
