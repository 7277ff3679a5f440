//! A world and its clients: who is asked what, and what becomes of the answers. It never waits, and is handed the
//! time.
//!
//! A tick is [`Session::settle`], [`Session::ask`], [`Session::poll`] and [`Session::step`]. Clients may join, speak
//! and go between any two of those.

mod absences;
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
use ecotone_recording::internal::Entry;
use ecotone_world::{StateHash, WorldError};
use rustc_hash::FxHashMap;
use tonic::Status;

pub(crate) use self::membership::{Arrival, MAX_CLIENTS, check_key, printable_name};
use self::{absences::Absence, handover::Transit};
use crate::{
    ClientId, Finished, LOCAL, LiveWorld, Options, ServerError,
    barrier::{Barrier, Verdict},
    client::{Client, Sheet},
    roster::Roster,
    services::Run,
};

/// Counts that are short are filled this often. Each try reads the whole species.
const TOP_UP_SECONDS: f64 = 1.0;

/// What stands between a session and its next step: an answer, or else this time if there is one.
pub(crate) struct Waiting(pub Option<Instant>);

pub(crate) struct Session {
    pub world: LiveWorld,
    pub run: Run,
    deadline: Option<Duration>,
    /// While it is, ticks wait for every client that has not been taken for dead.
    is_deadline_lifted: bool,
    patience: Duration,
    replacement_wait: Duration,
    max_lag_seconds: f64,
    absences: Vec<Absence>,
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
            replacement_wait: options.replacement_wait,
            is_deadline_lifted: false,
            max_lag_seconds: options.max_lag_seconds,
            absences: Absence::awaited(&world.awaited_minds, &info),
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

    /// Lifts the deadline, or lets it hold again.
    pub fn lift_deadline(&mut self, is_lifted: bool) {
        self.is_deadline_lifted = is_lifted;
        self.barrier.set_deadline(self.deadline.filter(|_| !is_lifted));
    }

    /// The longest that a tick waits for a client that says nothing. `None` is for ever.
    pub fn longest_wait(&self) -> Option<Duration> {
        if self.is_deadline_lifted { self.silence_limit() } else { self.deadline }
    }

    /// A client that owes an answer and is silent for longer is taken for dead.
    fn silence_limit(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_add(self.patience))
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
        let mut verdict = self.barrier.poll(now);
        if self.is_deadline_lifted && verdict == Verdict::Wait(None) {
            self.drop_the_silent(now);
            verdict = self.barrier.poll(now);
        }
        let missed = match verdict {
            Verdict::Wait(None) => {
                let silence = self.barrier.longest_silence().zip(self.silence_limit());
                return Err(Waiting(silence.and_then(|(since, limit)| since.checked_add(limit))));
            }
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
        self.note_the_late();
        if self.world.step()? {
            self.ask_for_copies();
        }
        for birth in self.world.births() {
            if !self.roster.note_birth(birth.agent, birth.species, birth.mother, birth.control) {
                self.transit.note_foundling(birth.agent, birth.species);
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

    /// Notes the agents whose answer or memory the coming step goes without. They stay late until that has come.
    fn note_the_late(&mut self) {
        let tick = self.world.tick();
        for batch in self.clients.values().filter_map(|client| client.batches.get(&tick)) {
            for handle in batch.unanswered() {
                self.world.losses.note_late(handle.agent(), handle.species());
            }
        }
        for (agent, species) in self.transit.recalled() {
            self.world.losses.note_late(agent, species);
        }
    }

    /// Changes settings between two ticks.
    pub fn set(&mut self, changes: &[String]) -> Result<(), WorldError> {
        self.world.set(changes)?;
        tracing::info!("set {changes:?} at tick {}", self.world.tick());
        Ok(())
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
