//! A world and its clients: who is asked what, and what becomes of the answers. It never waits.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use ecotone_contract::{AgentId, Decision, Host, SpeciesId};
use ecotone_proto::{
    PROTOCOL_VERSION,
    v1::{self, NoticeKind, play_response},
};
use ecotone_world::{StateHash, World, WorldError};
use rustc_hash::FxHashSet;
use tonic::{Code, Status};

use crate::{
    ClientId, Finished, LOCAL,
    barrier::{Barrier, Verdict},
    client::{Client, Outbox},
    roster::{Change, Roster},
    services::{Run, check_version},
};

const MOST_CLIENTS: usize = 1024;
/// An action that comes later than this after its percept is refused.
const MOST_LAG_SECONDS: f64 = 2.0;

pub(crate) struct Session {
    pub world: World,
    host: Box<dyn Host>,
    run: Run,
    deadline: Option<Duration>,
    most_lag_ticks: u64,
    roster: Roster,
    barrier: Barrier,
    clients: BTreeMap<ClientId, Client>,
    last_client: ClientId,
    remote_decisions: u64,
    missed_deadlines: u64,
}

impl Session {
    pub fn new(world: World, host: Box<dyn Host>, run: Run, deadline: Option<Duration>) -> Self {
        Self {
            most_lag_ticks: world.info().ticks_in(MOST_LAG_SECONDS),
            roster: Roster::new(&world.info()),
            barrier: Barrier::new(deadline),
            clients: BTreeMap::new(),
            last_client: LOCAL,
            remote_decisions: 0,
            missed_deadlines: 0,
            world,
            host,
            run,
            deadline,
        }
    }

    pub fn client_count(&self) -> usize {
        self.clients.len()
    }

    pub fn join(&mut self, hello: v1::Hello, outbox: Outbox) -> Result<ClientId, Status> {
        check_version(hello.protocol_version)?;
        let id = self.last_client.checked_add(1).filter(|_| self.clients.len() < MOST_CLIENTS);
        let id = id.ok_or_else(|| {
            Status::resource_exhausted(format!("the world has {MOST_CLIENTS} clients already"))
        })?;
        let living = std::cell::LazyCell::new(|| {
            let species = 0..self.run.world.species.len() as SpeciesId;
            species
                .flat_map(|species| self.world.specimens(species))
                .map(|one| one.id)
                .collect::<FxHashSet<_>>()
        });
        let change = self.roster.join(id, &hello.claims, |agent| living.contains(&agent))?;
        drop(living);

        let mut client = Client::new(hello.name.chars().take(64).collect(), outbox);
        tracing::info!("client {id} ({:?}) joined at tick {}", client.name, self.world.tick());
        client.send(vec![play_response::Message::Welcome(v1::Welcome {
            protocol_version: PROTOCOL_VERSION,
            moment: Some(self.run.moment(self.world.tick())),
            world: Some(self.run.world.clone()),
            deadline_ms: self.deadline.map(|deadline| deadline.as_millis().try_into().unwrap_or(u32::MAX)),
            max_lag_ticks: self.most_lag_ticks as u32,
        })]);
        self.last_client = id;
        self.clients.insert(id, client);
        self.barrier.join(id, hello.detached);
        self.share_out(&change);
        Ok(id)
    }

    /// Ends a client's stream, with `fault` if there is one, and passes its agents on.
    pub fn leave(&mut self, id: ClientId, fault: Option<Status>) {
        let Some(client) = self.clients.remove(&id) else { return };
        match fault {
            Some(status) => {
                tracing::warn!("client {id} ({:?}) was dropped: {}", client.name, status.message());
                client.outbox.fail(status);
            }
            None => tracing::info!("client {id} ({:?}) left at tick {}", client.name, self.world.tick()),
        }
        self.barrier.leave(id);
        let change = self.roster.leave(id);
        self.share_out(&change);
    }

    fn share_out(&mut self, change: &Change) {
        self.world.assign(|agent, species, before| {
            let after = self.roster.control(change, agent, species, before);
            if after.controller != before.controller {
                match self.clients.get_mut(&before.controller) {
                    Some(client) => client.note_release(agent.0),
                    None => self.host.forget(agent),
                }
            }
            after
        });
    }

    /// Sends this tick's percepts, lets the server's own minds decide, and starts the wait.
    pub fn ask(&mut self) -> Result<(), WorldError> {
        let host = &self.host;
        let batches = self.world.consult(|remote: &mut Vec<_>, question| {
            if question.controller == LOCAL {
                return Some(host.decide(question.percept));
            }
            remote.push((question.controller, question.handle, v1::Percept::from(question.percept)));
            None
        })?;
        for (id, handle, percept) in batches.into_iter().flatten() {
            self.clients.entry(id).and_modify(|client| client.ask(handle, percept));
        }
        let moment = self.run.moment(self.world.tick());
        let asked: Vec<_> =
            self.clients.iter_mut().filter_map(|(&id, client)| client.flush(&moment).then_some(id)).collect();
        self.barrier.open(moment.tick, &asked, Instant::now());
        self.drop_the_swamped();
        Ok(())
    }

    fn drop_the_swamped(&mut self) {
        while let Some((&id, _)) = self.clients.iter().find(|(_, client)| client.is_swamped()) {
            self.leave(id, Some(Status::resource_exhausted("it stopped reading or answering its batches")));
        }
    }

    pub fn answer(&mut self, id: ClientId, answer: v1::Decisions) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let moment = answer.moment.unwrap_or_default();
        let tick = moment.tick;
        let Some(open) = client.questions.get_mut(&tick).filter(|_| moment == self.run.moment(tick)) else {
            let text = format!("no batch of that run, epoch and tick ({tick}) is awaiting an answer");
            client.notify(NoticeKind::StaleAnswer, tick, text);
            return self.drop_the_swamped();
        };
        let too_late = self.world.tick() - tick > self.most_lag_ticks;
        let mut strangers = Vec::new();
        for decision in &answer.decisions {
            match open.remove(&decision.agent) {
                Some(handle) => {
                    self.remote_decisions +=
                        u64::from(self.world.submit(handle, id, decision.into(), too_late))
                }
                None => strangers.push(AgentId(decision.agent)),
            }
        }
        if !answer.more {
            for handle in client.questions.remove(&tick).into_iter().flat_map(|open| open.into_values()) {
                self.remote_decisions +=
                    u64::from(self.world.submit(handle, id, Decision::carry_on(), false));
            }
            self.barrier.answered(id, tick);
        }
        if let Some(first) = strangers.first() {
            let text = format!(
                "{} decisions, the first for agent {first}, answer no percept of tick {tick}",
                strangers.len()
            );
            client.notify(NoticeKind::NotYourAgent, tick, text);
            self.drop_the_swamped();
        }
    }

    /// `Ok` if the tick may go on. Otherwise the time at which to ask again, if only time can change that.
    pub fn poll(&mut self, now: Instant) -> Result<(), Option<Instant>> {
        let missed = match self.barrier.poll(now) {
            Verdict::Wait(until) => return Err(until),
            Verdict::Go { missed } => missed,
        };
        let tick = self.world.tick();
        self.missed_deadlines += missed.len() as u64;
        for id in missed {
            let text = format!("tick {tick} went on without this client's answer");
            self.clients.entry(id).and_modify(|client| client.notify(NoticeKind::MissedDeadline, tick, text));
        }
        Ok(())
    }

    pub fn step(&mut self) -> Result<(), WorldError> {
        self.world.step()?;
        for birth in self.world.births() {
            self.clients.entry(birth.control.controller).and_modify(|client| client.note_birth(birth));
        }
        for death in self.world.deaths() {
            match self.clients.get_mut(&death.control.controller) {
                Some(client) => client.note_death(death),
                None => self.host.forget(death.agent),
            }
        }
        Ok(())
    }

    /// Changes settings between two ticks.
    pub fn set(&mut self, changes: &[String]) -> Result<v1::Moment, Status> {
        self.world.set(changes).map_err(|error| {
            Status::new(
                if error.is_bad_input() { Code::InvalidArgument } else { Code::Aborted },
                error.to_string(),
            )
        })?;
        tracing::info!("set {changes:?} at tick {}", self.world.tick());
        Ok(self.run.moment(self.world.tick()))
    }

    /// Tells every client that the run is over.
    pub fn finish(mut self, state_hash: StateHash) -> Finished {
        let moment = self.run.moment(self.world.tick());
        let farewell = v1::Farewell { moment: Some(moment.clone()), state_hash: state_hash.to_string() };
        for client in self.clients.values_mut() {
            client.flush(&moment);
            client.send(vec![play_response::Message::Farewell(farewell.clone())]);
        }
        Finished {
            world: self.world,
            remote_decisions: self.remote_decisions,
            missed_deadlines: self.missed_deadlines,
        }
    }

    /// Tells every client why the world cannot go on.
    pub fn abort(self, why: &str) {
        self.clients.into_values().for_each(|client| client.outbox.fail(Status::aborted(why)));
    }
}
