//! `ecotone serve`.

use std::{
    net::SocketAddr,
    time::{Duration, Instant},
};

use anyhow::Result;
use ecotone_contract::WorldInfo;
use ecotone_lab::Explainer;
use ecotone_recording::{Deadline, Recording, Timeouts};
use ecotone_world_server::{Access, LiveWorld, Options, Server};
use serde_json::json;

use super::view;
use crate::{
    arguments::{Serve, Serving, Simulation, Timing},
    interrupt::Interrupt,
    output::Output,
    setup,
    summary::{self, Recorded},
};

pub fn serve(arguments: &Serve, output: Output) -> Result<()> {
    let (simulation, telemetry) = (&arguments.simulation, setup::telemetry());
    let world = setup::world(simulation, &telemetry)?;
    let mut ports = Ports::bind(arguments.listen, &arguments.serving, &world.info())?;
    let serving = (&arguments.keeping, &arguments.serving.timing);
    ports.server = ports.server.renewing(setup::renewal(simulation, serving, &telemetry));
    let last_tick = setup::last_tick(simulation, &world);
    let world = setup::begin(world, simulation, Some(serving), last_tick)?;
    ports.serve(world, arguments.serving.timing.timeouts(), last_tick, Some(simulation), output)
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
        server.check_room_for(serving.wait_for)?;
        let metrics = serving.metrics.map(|address| server.monitor(address)).transpose()?;
        Ok(Self {
            server,
            metrics,
            serving,
            interrupt: Interrupt::catch()?.tethered(serving.tether.tethered),
        })
    }

    /// For a run that goes on from its recording, whose past viewers should see.
    pub fn recalling(self, world: &LiveWorld) -> Result<Self> {
        let Some(recorder) = world.recorder() else { return Ok(self) };
        let chronicle = view::chronicle(&Recording::open(recorder.folder())?, world, world.tick());
        Ok(Self { server: self.server.recalling(chronicle.history, chronicle.births), ..self })
    }

    pub fn serve(
        self,
        world: LiveWorld,
        timeouts: Timeouts,
        last_tick: Option<u64>,
        limits: Option<&Simulation>,
        output: Output,
    ) -> Result<()> {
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
        host(
            server,
            world,
            options(&serving.timing, timeouts, wait_for, last_tick),
            limits,
            interrupt,
            output,
        )
    }
}

/// `timeouts` stand in place of those of `timing`, since a recording may have added to them.
pub fn options(timing: &Timing, timeouts: Timeouts, wait_for: usize, last_tick: Option<u64>) -> Options {
    let mut options = Options::default();
    match timeouts.deadline {
        Some(Deadline::None) => options.deadline = None,
        Some(Deadline::Milliseconds(ms)) => options.deadline = Some(Duration::from_millis(ms.into())),
        None => options.deadline_in_real_time_only = true,
    }
    if let Some(patience) =
        timeouts.patience_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    {
        options.patience = patience;
        options.replacement_wait = patience;
    }
    if let Some(seconds) = timeouts.max_lag_seconds {
        options.max_lag_seconds = seconds.max(0.0);
    }
    options.pace = timing.pace.0;
    options.paused = timing.paused;
    options.wait_for = wait_for;
    options.ticks = last_tick;
    options
}

/// Serves the run, and each that an operator puts in its place within the same `limits`, and prints their summaries.
pub fn host(
    mut server: Server,
    mut world: LiveWorld,
    mut options: Options,
    limits: Option<&Simulation>,
    interrupt: Interrupt,
    output: Output,
) -> Result<()> {
    loop {
        let (started, run) = (Instant::now(), Recorded::of(&world));
        server = server.explaining(Explainer::new(world.recorder().map(|recorder| recorder.folder().into())));
        let finished = server.run(world, options, interrupt.clone().wait())?;
        summary::print(&finished, run, started.elapsed(), output)?;
        let Some(successor) = finished.successor else { return Ok(()) };
        (world, options) = (*successor.0, successor.1);
        options.ticks = limits.and_then(|limits| setup::last_tick(limits, &world));
        tracing::info!("an operator has started a new run of {}", world.scenario().name());
    }
}
