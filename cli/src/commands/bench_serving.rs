//! What the benchmarks that serve a world share.

use std::{
    net::Ipv4Addr,
    sync::{Arc, OnceLock},
    thread,
    time::Instant,
};

use anyhow::{Result, anyhow, bail};
use ecotone_world::World;
use ecotone_world_server::{Access, Server};

use crate::interrupt::Interrupt;

/// On a free port of this machine, for anybody.
pub fn local_server() -> Result<Server> {
    Ok(Server::bind((Ipv4Addr::LOCALHOST, 0).into(), Access::default())?)
}

/// Runs clients on a thread of their own, and stops the world if they fail. Returns how to wait for them.
pub fn start_clients<T, F>(clients: F, interrupt: Interrupt) -> impl FnOnce() -> Result<T>
where
    T: Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let thread = thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime
            .map_err(Into::into)
            .and_then(|runtime| runtime.block_on(clients))
            .inspect_err(|_| interrupt.raise())
    });
    move || thread.join().unwrap_or_else(|_| Err(anyhow!("the clients failed")))
}

/// Times the ticks after `first`, up to `last`.
#[derive(Clone)]
pub struct Stopwatch {
    pub first: u64,
    pub last: u64,
    /// At each of the two, the time and the decisions so far.
    marks: Arc<[OnceLock<(Instant, u64)>; 2]>,
}

impl Stopwatch {
    /// Both are in simulated seconds, and each is at least a tick. The first tick also shares out the agents.
    pub fn new(world: &World, warm_up: f64, seconds: f64) -> Self {
        let [first, ticks] = [warm_up, seconds].map(|seconds| world.info().ticks_in(seconds).max(1));
        Self { first, last: first.saturating_add(ticks), marks: Arc::default() }
    }

    pub fn ticks(&self) -> u64 {
        self.last - self.first
    }

    /// A [`local_server`] whose ticks it times.
    pub fn server(&self) -> Result<Server> {
        let Self { first, last, marks } = self.clone();
        Ok(local_server()?.observe(move |world| {
            if let Some(mark) = [first, last].iter().position(|&tick| tick == world.tick()) {
                _ = marks[mark].set((Instant::now(), world.decisions()));
            }
        }))
    }

    pub fn has_stopped(&self) -> bool {
        self.marks[1].get().is_some()
    }

    /// The real seconds and the decisions of the timed ticks, given the world as its run left it.
    pub fn read(&self, world: &World) -> Result<(f64, u64)> {
        let [Some(&(started, before)), Some(&(ended, after))] = self.marks.each_ref().map(OnceLock::get)
        else {
            bail!("the run stopped at tick {}, short of its last", world.tick());
        };
        Ok(((ended - started).as_secs_f64(), after - before))
    }
}
