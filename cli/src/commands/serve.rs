//! `ecotone serve`.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use anyhow::Result;
use ecotone_contract::Host;
use ecotone_world::World;
use ecotone_world_server::{Access, Options, Server};
use serde_json::json;

use crate::{
    arguments::{Serve, Simulation, Timing},
    interrupt::Interrupt,
    output::Output,
    setup, summary,
};

pub fn serve(arguments: &Serve, output: Output) -> Result<()> {
    let (world, host) = setup::world(&arguments.simulation)?;
    let mut server = Server::bind(arguments.listen, access(arguments, &world)?)?;
    let (address, metrics) =
        (server.local_addr(), arguments.metrics.map(|address| server.monitor(address)).transpose()?);
    let mut text = format!("Serving {} on {address}", world.scenario().name());
    if let Some(metrics) = metrics {
        text += &format!(", and http://{metrics}/metrics");
    }
    if arguments.wait_for > 0 {
        text += &format!("; the first tick waits for agent processes ({})", arguments.wait_for);
    }
    let hosting = Hosting {
        simulation: &arguments.simulation,
        timing: &arguments.timing,
        wait_for: arguments.wait_for,
    };
    let announce = || output.say(&json!({ "listening": address, "metrics": metrics }), &text);
    hosting.run(
        server,
        world,
        host,
        Interrupt::catch()?.tethered(arguments.tether.tethered),
        announce,
        output,
    )
}

fn access(arguments: &Serve, world: &World) -> Result<Access> {
    let mut access = if arguments.insecure { Access::default().insecure() } else { Access::default() };
    if let Some(file) = &arguments.tokens {
        access = access.tokens(file, &world.info())?;
    }
    if let (Some(certificate), Some(key)) = (&arguments.tls_cert, &arguments.tls_key) {
        access = access.tls(certificate, key)?;
    }
    Ok(access)
}

/// What `serve` and `demo` have in common.
pub struct Hosting<'a> {
    pub simulation: &'a Simulation,
    pub timing: &'a Timing,
    pub wait_for: usize,
}

impl Hosting<'_> {
    /// Serves until the run ends, and prints its summary. `ready` is called once nothing can refuse the run.
    pub fn run(
        self,
        mut server: Server,
        world: World,
        host: impl Host + 'static,
        interrupt: Interrupt,
        ready: impl FnOnce() -> Result<()>,
        output: Output,
    ) -> Result<()> {
        let mut options = Options::default();
        (options.deadline, options.pace) = (self.timing.deadline.0, self.timing.pace.0);
        options.patience = self.timing.patience;
        (options.wait_for, options.ticks) = (self.wait_for, setup::last_tick(self.simulation, &world));
        let recorder =
            setup::recorder(self.simulation, &world)?.map(|recorder| Arc::new(Mutex::new(recorder)));
        if let Some(recorder) = recorder.clone() {
            server = server.observe(move |world| {
                Ok(recorder.lock().unwrap_or_else(PoisonError::into_inner).record(world)?)
            });
        }
        ready()?;
        setup::log_backend(&self.simulation.machine, &world);
        let started = Instant::now();
        let finished = server.run(world, host, options, interrupt.wait())?;
        if let Some(recorder) = recorder {
            recorder.lock().unwrap_or_else(PoisonError::into_inner).finish(&finished.world)?;
        }
        let remote = summary::Remote {
            decisions: finished.remote_decisions,
            missed_deadlines: finished.missed_deadlines,
        };
        summary::print(&finished.world, remote, started.elapsed(), output)
    }
}
