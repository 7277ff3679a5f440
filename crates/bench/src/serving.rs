//! What the benchmarks that serve a world share.

use std::{
    sync::{Arc, OnceLock},
    thread::{self, JoinHandle},
    time::Instant,
};

use ecotone_lab::internal::{Interrupt, local_server};
use ecotone_world::World;
use ecotone_world_server::Server;
use tokio::runtime;

use crate::{error::BenchError, workload::RunLength};

/// A benchmark's gRPC clients, on a thread of their own.
pub(crate) struct ClientThread<T>(JoinHandle<Result<T, BenchError>>);

impl<T: Send + 'static> ClientThread<T> {
    /// If the clients fail, `interrupt` stops the world.
    pub fn spawn(
        clients: impl Future<Output = Result<T, BenchError>> + Send + 'static,
        interrupt: Interrupt,
    ) -> Self {
        let run = || runtime::Builder::new_current_thread().enable_all().build()?.block_on(clients);
        Self(thread::spawn(move || run().inspect_err(|_| interrupt.raise())))
    }

    pub fn join(self) -> Result<T, BenchError> {
        self.0.join().unwrap_or_else(|_| Err(BenchError::Failed("the clients failed".into())))
    }
}

/// Times the ticks of a served world after `first_tick`, up to `last_tick`.
#[derive(Clone)]
pub(crate) struct Stopwatch {
    pub first_tick: u64,
    pub last_tick: u64,
    start: Arc<OnceLock<Reading>>,
    stop: Arc<OnceLock<Reading>>,
}

struct Reading {
    time: Instant,
    /// Since the run began.
    decisions: u64,
}

impl Stopwatch {
    /// The warm-up is at least a tick, since the first tick also shares out the agents.
    pub fn new(world: &World, length: RunLength) -> Self {
        let first_tick = world.info().ticks_in(length.warm_up).max(1);
        let last_tick = first_tick.saturating_add(world.info().ticks_in(length.seconds).max(1));
        Self { first_tick, last_tick, start: Arc::default(), stop: Arc::default() }
    }

    pub fn ticks(&self) -> u64 {
        self.last_tick - self.first_tick
    }

    /// A local server whose ticks this stopwatch times.
    pub fn server(&self) -> Result<Server, BenchError> {
        let Self { first_tick, last_tick, start, stop } = self.clone();
        Ok(local_server()?.observe(move |world| {
            let read = || Reading { time: Instant::now(), decisions: world.decisions() };
            if world.tick() == first_tick {
                start.get_or_init(read);
            } else if world.tick() == last_tick {
                stop.get_or_init(read);
            }
        }))
    }

    pub fn has_stopped(&self) -> bool {
        self.stop.get().is_some()
    }

    /// The real seconds and the decisions of the timed ticks, given the world as its run left it.
    pub fn read(&self, world: &World) -> Result<(f64, u64), BenchError> {
        let (Some(start), Some(stop)) = (self.start.get(), self.stop.get()) else {
            return Err(BenchError::Failed(format!(
                "the run stopped at tick {}, short of its last",
                world.tick()
            )));
        };
        Ok(((stop.time - start.time).as_secs_f64(), stop.decisions - start.decisions))
    }
}
