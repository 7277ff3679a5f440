//! A served world, with every mind in another process.

use std::{
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use ecotone_lab::internal::Interrupt;
use ecotone_world_server::{LiveWorld, Options};

use crate::{error::BenchError, serving::Stopwatch, workload::RunLength};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// What [`remote`] measured. Rates are over real time.
#[derive(Clone, Debug)]
pub struct RemoteResult {
    /// How many were alive at the end.
    pub animals: u64,
    /// How many were timed.
    pub ticks: u64,
    /// In the timed ticks.
    pub decisions: u64,
    /// The rate of `decisions`.
    pub decisions_per_second: f64,
    /// The rate of `ticks`.
    pub ticks_per_second: f64,
    /// Of the last state, in hexadecimal.
    pub state_hash: String,
}

/// Times a world in lockstep with `clients` processes. Each is started with `command`, and must claim every species at
/// `$ECOTONE_SERVER`.
pub fn remote(
    world: LiveWorld,
    length: RunLength,
    clients: usize,
    mut command: Command,
    interrupt: Interrupt,
) -> Result<RemoteResult, BenchError> {
    let stopwatch = Stopwatch::new(&world, length);
    let mut options = Options::default();
    options.wait_for = clients;
    options.deadline = None;
    options.pace = None;
    options.ticks = Some(stopwatch.last_tick);

    let mut server = stopwatch.server()?;
    command.env("ECOTONE_SERVER", server.local_addr().to_string()).env_remove("ECOTONE_CA");
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let children = (0..clients).map(|_| spawn(&mut command)).collect::<Result<_, _>>()?;
    let shared_interrupt = interrupt.clone();
    let waiter = thread::spawn(move || wait_for_all(children, &shared_interrupt));
    let finished = server.run(world, options, interrupt.wait())?;
    waiter.join().unwrap_or_else(|_| Err(BenchError::Failed("lost track of the agent processes".into())))?;

    let world = &finished.world;
    let (real_seconds, decisions) = stopwatch.read(world)?;
    let own_decisions = world.decisions() - finished.remote_decisions;
    if own_decisions > 0 {
        return Err(BenchError::Failed(format!(
            "the server's own minds made {own_decisions} decisions: the clients must claim every species"
        )));
    }
    Ok(RemoteResult {
        animals: world.census().animals.iter().sum(),
        ticks: stopwatch.ticks(),
        decisions,
        decisions_per_second: decisions as f64 / real_seconds,
        ticks_per_second: stopwatch.ticks() as f64 / real_seconds,
        state_hash: world.state_hash()?.to_string(),
    })
}

fn spawn(command: &mut Command) -> Result<Child, BenchError> {
    command.spawn().map_err(|error| {
        BenchError::Failed(format!("cannot start {}: {error}", command.get_program().display()))
    })
}

/// The first child that ends stops the world, which may be waiting for that child to join.
fn wait_for_all(mut children: Vec<Child>, interrupt: &Interrupt) -> Result<(), BenchError> {
    while children.iter_mut().all(|child| matches!(child.try_wait(), Ok(None))) {
        thread::sleep(POLL_INTERVAL);
    }
    interrupt.raise();
    let statuses = children.iter_mut().map(Child::wait).collect::<Result<Vec<_>, _>>()?;
    match statuses.iter().find(|status| !status.success()) {
        Some(status) => Err(BenchError::Failed(format!("an agent process failed ({status})"))),
        None => Ok(()),
    }
}
