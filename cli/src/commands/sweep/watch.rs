//! Builds the world of a job, and follows it to its outcome.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use ecotone_agent_runtime::Minds;
use ecotone_contract::AgentId;
use ecotone_lab::{Job, Observer, Outcome};
use ecotone_world::{Scenario, World};
use ecotone_world_server::LiveWorld;

use crate::setup;

pub struct Watch {
    pub observer: Observer,
    /// Of the minds that crash in one tick, on whichever threads, the one with the lowest id.
    crash: Arc<Mutex<Option<(AgentId, String)>>>,
}

pub fn build(job: &Job, base: &Scenario) -> Result<(LiveWorld, Watch)> {
    let crash = Arc::<Mutex<Option<(AgentId, String)>>>::default();
    let first = crash.clone();
    let minds = Minds::built_in().witnessed(move |percept, text| {
        let mut first = first.lock().unwrap_or_else(PoisonError::into_inner);
        if first.as_ref().is_none_or(|(agent, _)| percept.agent < *agent) {
            *first = Some((percept.agent, format!("at tick {}: {text}", percept.tick)));
        }
    });
    let world = setup::live(&job.vary(base)?, job.backend(), &minds)?;
    let observer = Observer::new(job, &world)?;
    Ok((world, Watch { observer, crash }))
}

impl Watch {
    /// As [`Observer::observe`]. A mind that crashes fails the run, since its animals' deaths would pass for ecology.
    pub fn observe(&mut self, world: &World) -> Result<Option<Outcome>> {
        if let Some((agent, crash)) = &*self.crash.lock().unwrap_or_else(PoisonError::into_inner) {
            bail!("the mind of agent {agent} crashed {crash}");
        }
        Ok(self.observer.observe(world)?)
    }
}
