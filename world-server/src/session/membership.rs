//! Clients coming and going.

use std::{cell::OnceCell, hash::BuildHasher, sync::Arc, time::Instant};

use ecotone_contract::{AgentId, MindFile, SpeciesId};
use ecotone_proto::{
    PROTOCOL_VERSION, check_version,
    v1::{self, play_response},
};
use ecotone_recording::internal::{Entry, KnownMind, Process};
use ecotone_world::World;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tonic::Status;

use super::{Session, status::milliseconds};
use crate::{
    ClientId,
    client::{Client, Form, Outbox},
    roster::{Identity, Living, NOBODY},
    tokens::Token,
};

pub(crate) const MAX_CLIENTS: usize = 1024;
const MAX_NAME: usize = 64;
const MAX_KEY: usize = 64;

/// A client that has been let in, and has said hello.
pub(crate) struct Arrival {
    pub hello: v1::Hello,
    pub token: Option<Arc<Token>>,
    pub address: String,
    pub outbox: Outbox,
}

impl Session {
    /// Those that are leaving do not count.
    pub fn client_count(&self) -> usize {
        self.clients.values().filter(|client| !client.is_leaving).count()
    }

    pub fn join(&mut self, Arrival { hello, token, address, outbox }: Arrival) -> Result<ClientId, Status> {
        check_version(hello.protocol_version)?;
        check_key(&hello.key)?;
        let max_lag_seconds = hello.max_lag_seconds.unwrap_or(self.max_lag_seconds);
        if max_lag_seconds.is_nan() || max_lag_seconds < 0.0 {
            return Err(Status::invalid_argument(format!(
                "max_lag_seconds is 0 or more, not {max_lag_seconds}"
            )));
        }
        let name = printable_name(&hello.name);
        let token_name = token.as_ref().map(|token| token.name.clone()).unwrap_or_default();
        let claimed: Vec<_> = hello.claims.iter().map(|claim| (&claim.species, &claim.ids)).collect();
        let identity = Identity {
            token,
            name: name.clone(),
            key: hello.key.clone(),
            claims: FxBuildHasher.hash_one(claimed),
        };
        for twin in self.roster.twins_of(&identity) {
            self.dismiss(twin, Some(Status::aborted("a newer stream has the same key")));
        }
        let id = self.last_client + 1;
        if self.clients.len() >= MAX_CLIENTS || id == NOBODY.controller {
            return Err(Status::resource_exhausted(format!("the world has {MAX_CLIENTS} clients already")));
        }
        self.roster.join(id, identity, &hello.claims, &Population::of(&self.world))?;

        tracing::info!("client {id} ({name:?}) joined at tick {}", self.world.tick());
        let (form, minds) = (Form::of(&hello, &self.run.world), known_minds(hello.minds));
        let status = v1::ClientStatus { id, name, address, token: token_name, ..Default::default() };
        let mut client = Client::new(status, form, hello.keeps_memory, outbox);
        client.gives_copies = !minds.is_empty();
        let (v1::ClientStatus { name, address, .. }, brief) =
            (client.status.clone(), client.form.brief.clone());
        let key_hash = (!hello.key.is_empty()).then(|| FxBuildHasher.hash_one(&hello.key));
        let deadline_ms = self.longest_wait().map(milliseconds);
        let process = Process { name, address, key_hash, deadline_ms, brief, minds };
        let info = self.world.info();
        client.is_outside = info.species.iter().map(|species| !process.has_scenario_mind(species)).collect();
        client.max_lag_ticks = info.ticks_in(max_lag_seconds);
        self.world.note(|| Entry::Joined(id, process));
        client.outbox.send(vec![play_response::Message::Welcome(v1::Welcome {
            protocol_version: PROTOCOL_VERSION,
            moment: Some(self.moment()),
            world: Some(self.run.world.clone()),
            deadline_ms: self.deadline_ms(),
            max_lag_ticks: client.max_lag_ticks.try_into().unwrap_or(u32::MAX),
        })]);
        self.last_client = id;
        self.clients.insert(id, client);
        self.barrier.join(id, hello.detached);
        Ok(id)
    }

    /// Numbers a client that drives no agents.
    pub fn lend_id(&mut self) -> Result<ClientId, Status> {
        let id = Some(self.last_client + 1).filter(|&id| id != NOBODY.controller);
        self.last_client =
            id.ok_or_else(|| Status::resource_exhausted("the run has had too many clients"))?;
        Ok(self.last_client)
    }

    /// Starts a clean leave. The client stays until its agents have passed on.
    pub(super) fn give_notice(&mut self, id: ClientId, now: Instant) {
        self.clients.entry(id).and_modify(|client| client.is_leaving = true);
        self.roster.leave(id);
        self.see_off(now);
    }

    /// Ends the streams of the clients that are leaving and have no agents left.
    pub(super) fn see_off(&mut self, now: Instant) {
        let is_done = |_: &ClientId, client: &mut Client| client.is_leaving && client.status.agents == 0;
        for (id, client) in self.clients.extract_if(.., is_done).collect::<Vec<_>>() {
            tracing::info!("client {id} ({:?}) left at tick {}", client.status.name, self.world.tick());
            self.barrier.leave(id);
            self.world.note(|| Entry::Left { client: id, fault: None, memory_lost: false });
            self.bid_farewell(client, String::new(), now);
        }
    }

    pub(super) fn bid_farewell(&self, mut client: Client, state_hash: String, now: Instant) {
        client.flush(&self.moment(), 0, now);
        let farewell = v1::Farewell { moment: Some(self.moment()), state_hash };
        client.outbox.send(vec![play_response::Message::Farewell(farewell)]);
    }

    /// Ends a client's stream at once, with `fault` if there is one. Its agents pass on without their memory.
    pub fn dismiss(&mut self, id: ClientId, fault: Option<Status>) {
        let Some(client) = self.clients.remove(&id) else { return };
        let why = fault.as_ref().map_or("it hung up", Status::message).to_owned();
        if !client.is_leaving {
            self.note_absence(&client, &why);
        }
        let Client { status, outbox, keeps_memory, .. } = client;
        let who = format!("client {id} ({:?})", status.name);
        let loss = match status.agents {
            agents @ 1.. if keeps_memory => format!("; its {agents} agents pass on without their memory"),
            _ => String::new(),
        };
        self.world.note(|| Entry::Left { client: id, fault: Some(why), memory_lost: !loss.is_empty() });
        match fault {
            Some(fault) => {
                tracing::warn!("{who} was dropped at tick {}: {}{loss}", self.world.tick(), fault.message());
                outbox.fail(fault);
            }
            None => tracing::info!("{who} hung up at tick {}{loss}", self.world.tick()),
        }
        self.barrier.leave(id);
        self.roster.leave(id);
        self.transit.give_up_on(id);
    }

    pub(super) fn drop_the_faulty(&mut self) {
        let faults: Vec<_> =
            self.clients.iter().filter_map(|(&id, client)| Some((id, client.fault()?))).collect();
        faults.into_iter().for_each(|(id, fault)| self.dismiss(id, Some(fault)));
    }

    pub(super) fn drop_the_silent(&mut self, now: Instant) {
        let Some(limit) = self.silence_limit() else { return };
        for id in self.barrier.silent(limit, now) {
            let text = format!(
                "it owed an answer and was silent for {limit:?} (see --patience), and was taken for dead"
            );
            self.dismiss(id, Some(Status::unavailable(text)));
        }
        // Agents are held until their memory comes, so one that answers all else must not sit on a recall.
        let is_overdue =
            |client: &Client| client.recalls.front().is_some_and(|recall| now - recall.sent > limit);
        let overdue: Vec<_> =
            self.clients.iter().filter(|(_, client)| is_overdue(client)).map(|(&id, _)| id).collect();
        for id in overdue {
            self.dismiss(id, Some(Status::unavailable(format!("it left a Recall unanswered for {limit:?}"))));
        }
    }
}

pub(crate) fn check_key(key: &str) -> Result<(), Status> {
    let refusal = || Status::invalid_argument(format!("a key has at most {MAX_KEY} bytes"));
    (key.len() <= MAX_KEY).then_some(()).ok_or_else(refusal)
}

/// A client's name ends up on the operator's terminal.
pub(crate) fn printable_name(name: &str) -> String {
    name.chars().filter(|letter| !letter.is_control()).take(MAX_NAME).collect()
}

fn known_minds(minds: Vec<v1::KnownMind>) -> Vec<KnownMind> {
    let known = |v1::KnownMind { species, name, files }| {
        let files = files.into_iter().map(|v1::MindFile { name, text }| MindFile { name, text }).collect();
        Some(KnownMind { species: species.try_into().ok()?, name, files })
    };
    minds.into_iter().filter_map(known).take(SpeciesId::MAX.into()).collect()
}

/// Few claims are to ids, so the index of them is made only when one is.
struct Population<'a> {
    world: &'a World,
    counts: Vec<u64>,
    species: OnceCell<FxHashMap<AgentId, SpeciesId>>,
}

impl<'a> Population<'a> {
    fn of(world: &'a World) -> Self {
        Self { world, counts: world.census().animals, species: OnceCell::new() }
    }
}

impl Living for Population<'_> {
    fn count(&self, species: SpeciesId) -> u64 {
        self.counts[usize::from(species)]
    }

    fn species_of(&self, agent: AgentId) -> Option<SpeciesId> {
        let all = (0..self.counts.len() as SpeciesId)
            .flat_map(|species| self.world.specimens(species).map(move |one| (one.id, species)));
        self.species.get_or_init(|| all.collect()).get(&agent).copied()
    }
}
