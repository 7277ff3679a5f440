//! Builds the world of a job, and runs it to its outcome.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ecotone_agent_runtime::Minds;
use ecotone_contract::AgentId;
use ecotone_world::{Scenario, World};
use ecotone_world_server::{LiveWorld, Options};

use crate::{
    LabError,
    interrupt::Interrupt,
    setup::{build_world, in_pool, local_server},
    sweep::{Job, RunOutcome, outcome::OutcomeTracker},
};

/// One run of a sweep, before its first tick.
pub struct JobRun {
    pub(super) world: LiveWorld,
    pub(super) monitor: RunMonitor,
    /// Where the run stops if it has no outcome by then.
    pub(super) last_tick: u64,
    /// By species.
    python_minds: BTreeMap<String, String>,
}

/// Watches a world for the end of its run, and its minds for crashes.
pub(super) struct RunMonitor {
    pub tracker: OutcomeTracker,
    /// Of the minds that crash in one tick, on whichever threads, the one whose agent has the lowest id.
    crash: Arc<Mutex<Option<(AgentId, String)>>>,
}

impl JobRun {
    /// `base` is the scenario that the job starts from.
    pub fn build(job: &Job, base: &Scenario) -> Result<Self, LabError> {
        let crash = Arc::<Mutex<Option<(AgentId, String)>>>::default();
        let shared_crash = crash.clone();
        let minds = Minds::built_in().on_crash(move |percept, text| {
            let mut crash = lock(&shared_crash);
            if crash.as_ref().is_none_or(|(agent, _)| percept.agent < *agent) {
                *crash = Some((percept.agent, format!("at tick {}: {text}", percept.tick)));
            }
        });
        let world = build_world(&job.vary(base)?, job.backend(), &minds)?;
        let tracker = OutcomeTracker::new(job, &world)?;
        Ok(Self {
            world,
            last_tick: tracker.last_tick(),
            monitor: RunMonitor { tracker, crash },
            python_minds: job.minds.clone(),
        })
    }

    /// Runs the world to its outcome. There is none if the run is interrupted.
    ///
    /// A run with Python minds is served to the one client that has them, and `on_listening` is told where.
    pub fn run<E: From<LabError>>(
        mut self,
        interrupt: &Interrupt,
        on_listening: impl FnOnce(SocketAddr) -> Result<(), E>,
    ) -> Result<Option<RunOutcome>, E> {
        let outcome = self.monitor.observe(&self.world)?;
        if outcome.is_none() && self.needs_python() {
            return self.serve(interrupt, on_listening);
        }
        Ok(self.step_to_end(outcome, interrupt)?)
    }

    /// In a control, where its species has no founders, a Python mind has nobody to drive.
    fn needs_python(&self) -> bool {
        let mut founders = self.world.info().species.into_iter().zip(self.world.census().animals);
        founders.any(|(species, count)| count > 0 && self.python_minds.contains_key(&species.name))
    }

    fn step_to_end(
        self,
        mut outcome: Option<RunOutcome>,
        interrupt: &Interrupt,
    ) -> Result<Option<RunOutcome>, LabError> {
        let Self { mut world, mut monitor, last_tick, .. } = self;
        let stepped = in_pool(|| -> Result<(), LabError> {
            while outcome.is_none() && world.tick() < last_tick && !interrupt.is_raised() {
                world.advance()?;
                outcome = monitor.observe(&world)?;
            }
            Ok(())
        });
        // The recording of a failed run is finished too, since it shows what went wrong.
        world.finish()?;
        stepped?;
        Ok(outcome)
    }

    fn serve<E: From<LabError>>(
        self,
        interrupt: &Interrupt,
        on_listening: impl FnOnce(SocketAddr) -> Result<(), E>,
    ) -> Result<Option<RunOutcome>, E> {
        let state = Arc::new(Mutex::new((self.monitor, None)));
        let shared_state = state.clone();
        let stop = interrupt.clone();
        let mut server = local_server()?.observe(move |world| {
            let (monitor, result) = &mut *lock(&shared_state);
            // The server may take a few more steps before it stops.
            if result.is_some() || stop.is_raised() {
                return;
            }
            *result = monitor.observe(world).transpose();
            if result.is_some() {
                stop.raise();
            }
        });
        on_listening(server.local_addr())?;

        let mut options = Options::default();
        options.wait_for = 1;
        options.deadline = None;
        options.pace = None;
        options.ticks = Some(self.last_tick);
        server.run(self.world, options, interrupt.clone().wait()).map_err(LabError::from)?;
        let result = lock(&state).1.take();
        Ok(result.transpose()?)
    }
}

impl RunMonitor {
    /// Returns the outcome once the run is over. A mind that crashes fails the run, since the deaths of its animals would
    /// pass for ecology.
    pub fn observe(&mut self, world: &World) -> Result<Option<RunOutcome>, LabError> {
        if let Some((agent, crash)) = &*lock(&self.crash) {
            return Err(LabError::Failed(format!("the mind of agent {agent} crashed {crash}")));
        }
        self.tracker.observe(world)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
