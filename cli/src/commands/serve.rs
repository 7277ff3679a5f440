//! `ecotone serve`.

use std::{net::SocketAddr, time::Instant};

use anyhow::Result;
use ecotone_contract::WorldInfo;
use ecotone_lab::Explainer;
use ecotone_world_server::{Access, LiveWorld, Options, Server};
use serde_json::json;

use crate::{
    arguments::{Serve, Serving, Timing},
    interrupt::Interrupt,
    output::Output,
    setup, summary,
};

pub fn serve(arguments: &Serve, output: Output) -> Result<()> {
    let (simulation, telemetry) = (&arguments.simulation, setup::telemetry()?);
    let world = setup::world(simulation, &telemetry)?;
    let ports = Ports::bind(arguments.listen, &arguments.serving, &world.info())?;
    let last_tick = setup::last_tick(simulation, &world);
    ports.serve(setup::begin(world, simulation, Some(&arguments.keeping), last_tick)?, last_tick, output)
}

/// A server that has its ports. They are taken before anything is recorded, since they may be refused.
pub struct Ports<'a> {
    server: Server,
    metrics: Option<SocketAddr>,
    serving: &'a Serving,
    interrupt: Interrupt,
}

impl<'a> Ports<'a> {
    pub fn bind(listen: SocketAddr, serving: &'a Serving, world: &WorldInfo) -> Result<Self> {
        let mut access = if serving.insecure { Access::default().insecure() } else { Access::default() };
        if let Some(file) = &serving.tokens {
            access = access.tokens(file, world)?;
        }
        if let (Some(certificate), Some(key)) = (&serving.tls_cert, &serving.tls_key) {
            access = access.tls(certificate, key)?;
        }
        let mut server = Server::bind(listen, access)?;
        let metrics = serving.metrics.map(|address| server.monitor(address)).transpose()?;
        Ok(Self {
            server,
            metrics,
            serving,
            interrupt: Interrupt::catch()?.tethered(serving.tether.tethered),
        })
    }

    pub fn serve(self, world: LiveWorld, last_tick: Option<u64>, output: Output) -> Result<()> {
        let (Self { server, metrics, serving, interrupt }, run) = (self, setup::run_folder(&world));
        let (address, wait_for) = (server.local_addr(), serving.wait_for);
        let mut text = format!("Serving {} on {address}", world.scenario().name());
        if let Some(metrics) = metrics {
            text += &format!(", and http://{metrics}/metrics");
        }
        if wait_for > 0 {
            text += &format!("; the first tick waits for agent processes ({wait_for})");
        }
        output.say(
            &json!({ "listening": address, "metrics": metrics, "run": run, "tick": world.tick() }),
            &text,
        )?;
        host(server, world, options(&serving.timing, wait_for, last_tick), interrupt, output)
    }
}

pub fn options(timing: &Timing, wait_for: usize, last_tick: Option<u64>) -> Options {
    let mut options = Options::default();
    (options.deadline, options.pace, options.patience) = (timing.deadline.0, timing.pace.0, timing.patience);
    (options.wait_for, options.ticks) = (wait_for, last_tick);
    options
}

/// Serves until the run ends, and prints its summary.
pub fn host(
    server: Server,
    world: LiveWorld,
    options: Options,
    interrupt: Interrupt,
    output: Output,
) -> Result<()> {
    let (started, run) = (Instant::now(), setup::run_folder(&world));
    let explainer = Explainer::new(world.recorder().map(|recorder| recorder.folder().into()));
    let finished = server.explaining(explainer).run(world, options, interrupt.wait())?;
    summary::print(&finished, run, started.elapsed(), output)
}
