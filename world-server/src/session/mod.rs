//! A world and its clients: who is asked what, and what becomes of the answers. It never waits, and is handed the
//! time.
//!
//! A tick is [`Session::settle`], [`Session::ask`], [`Session::poll`] and [`Session::step`]. Clients may join, speak
//! and go between any two of those.

mod answers;
mod copies;
mod handover;
mod membership;
#[cfg(test)]
mod simulation;
mod status;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use ecotone_proto::v1::{self, NoticeKind};
use ecotone_recording::Entry;
use ecotone_world::{StateHash, WorldError};
use rustc_hash::FxHashMap;
use tonic::{Code, Status};

use self::handover::Transit;
pub(crate) use self::membership::{Arrival, MOST_CLIENTS, check_key, printable_name};
use crate::{
    ClientId, Finished, LOCAL, LiveWorld, Options, ServerError,
    barrier::{Barrier, Verdict},
    client::{Client, Sheet},
    roster::Roster,
    services::Run,
};

/// An action that comes later than this after its percept is refused.
const MOST_LAG_SECONDS: f64 = 2.0;
/// Counts that are short are filled this often. Each try reads the whole species.
const TOP_UP_SECONDS: f64 = 1.0;

/// What stands between a session and its next step: an answer, or else this time if there is one.
pub(crate) struct Waiting(pub Option<Instant>);

pub(crate) struct Session {
    pub world: LiveWorld,
    pub run: Run,
    deadline: Option<Duration>,
    patience: Duration,
    most_lag_ticks: u64,
    top_up_ticks: u64,
    roster: Roster,
    barrier: Barrier,
    transit: Transit,
    clients: BTreeMap<ClientId, Client>,
    last_client: ClientId,
}

impl Session {
    pub fn new(world: LiveWorld, run: Run, options: &Options) -> Self {
        let info = world.info();
        Self {
            deadline: options.deadline,
            patience: options.patience,
            most_lag_ticks: info.ticks_in(MOST_LAG_SECONDS),
            top_up_ticks: info.ticks_in(TOP_UP_SECONDS).max(1),
            roster: Roster::new(&info),
            barrier: Barrier::new(options.deadline),
            transit: Transit::default(),
            clients: BTreeMap::new(),
            last_client: LOCAL,
            world,
            run,
        }
    }

    pub fn name_of(&self, client: ClientId) -> Option<String> {
        self.clients.get(&client).map(|client| client.status.name.clone())
    }

    pub fn moment(&self) -> v1::Moment {
        self.run.moment(self.world.tick())
    }

    /// Sends this tick's percepts, lets the server's own minds decide, and starts the wait.
    pub fn ask(&mut self, clock: impl FnOnce() -> Instant) -> Result<(), WorldError> {
        let forms: FxHashMap<_, _> = self.clients.iter().map(|(&id, client)| (id, &client.form)).collect();
        let sheets = self.world.consult(|sheets: &mut FxHashMap<ClientId, Sheet>, question| {
            // The server's minds also stand in for a client that has gone since the last share-out.
            let form = forms.get(&question.controller);
            form.map(|form| sheets.entry(question.controller).or_default().write(question, form)).is_some()
        })?;
        let traceparent = self.world.begin_wait();
        for (id, sheet) in sheets.into_iter().flatten() {
            self.clients.entry(id).and_modify(|client| client.news.ask(sheet, &traceparent));
        }
        let (moment, round, now) = (self.moment(), self.barrier.next_round(), clock());
        let asked: Vec<_> = self
            .clients
            .iter_mut()
            .filter_map(|(&id, client)| client.flush(&moment, round, now).then_some(id))
            .collect();
        self.barrier.open(&asked, now);
        self.drop_the_faulty();
        Ok(())
    }

    /// `Ok` once the last round has been answered, or its deadline has passed.
    pub fn poll(&mut self, now: Instant) -> Result<(), Waiting> {
        let missed = match self.barrier.poll(now) {
            Verdict::Wait(until) => return Err(Waiting(until)),
            Verdict::Go { missed } => missed,
        };
        let tick = self.world.tick();
        for id in missed {
            self.world.missed_deadlines += 1;
            self.world.note(|| Entry::Missed(id));
            let Some(client) = self.clients.get_mut(&id) else { continue };
            client.status.missed_deadlines += 1;
            client.notify(
                NoticeKind::MissedDeadline,
                tick,
                format!("tick {tick} went on without this client's answer"),
            );
        }
        Ok(())
    }

    pub fn step(&mut self) -> Result<(), ServerError> {
        if self.world.step()? {
            self.ask_for_copies();
        }
        for birth in self.world.births() {
            if !self.roster.note_birth(birth.agent, birth.species, birth.mother, birth.control) {
                self.transit.note_foundling(birth.agent);
            } else if let Some(client) = self.clients.get_mut(&birth.control.controller) {
                client.status.agents += 1;
                client.news.note_birth(birth);
            }
        }
        for death in self.world.deaths() {
            self.roster.note_death(death.agent);
            let controller = self.transit.note_death(death.agent).unwrap_or(death.control.controller);
            if let Some(client) = self.clients.get_mut(&controller) {
                client.status.agents -= 1;
                client.news.note_death(death);
            }
        }
        if self.world.tick().is_multiple_of(self.top_up_ticks) {
            self.roster.top_up();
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
        Ok(self.moment())
    }

    /// Tells every client that the run is over.
    pub fn finish(mut self, state_hash: StateHash, now: Instant) -> Result<Finished, ServerError> {
        for client in std::mem::take(&mut self.clients).into_values() {
            self.bid_farewell(client, state_hash.to_string(), now);
        }
        self.world.finish()
    }

    /// Tells every client why the world does not go on.
    pub fn hang_up(&mut self, status: &Status) {
        std::mem::take(&mut self.clients).into_values().for_each(|client| client.outbox.fail(status.clone()));
    }
}
