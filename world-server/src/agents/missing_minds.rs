//! Minds that the world must not go on without: those that a resumed or forked run had, and those that a run with no
//! deadline loses.

use std::time::Instant;

use ecotone_contract::{SpeciesId, WorldInfo};
use ecotone_recording::OutsideMind;

use super::AgentCoordinator;
use crate::{
    ClientId, OWN_MINDS, ServerError,
    agents::{allocator::ClaimKind, client::AgentClient},
    live_world::{LostMind, MindIdentity},
    pace::WaitUntil,
};

/// A mind for one species, which a client has to bring.
pub(super) struct MissingMind {
    species: SpeciesId,
    identity: MindIdentity,
    /// How many clients must bring the mind.
    processes: usize,
    /// The newest client when the mind went missing. Clients with higher ids have joined since.
    last_client: ClientId,
    /// `None` if the mind has been missing from the start, and is waited for without a time limit.
    loss: Option<ClientLoss>,
}

struct ClientLoss {
    /// Which client went, and why, for the error message.
    description: String,
    /// The client owed an answer to the current tick.
    owed_answer: bool,
    awaited_since: Option<Instant>,
}

impl MissingMind {
    pub fn awaited(minds: &[OutsideMind], world: &WorldInfo) -> Vec<Self> {
        let missing = |mind: &OutsideMind| {
            let species = world.species.iter().find(|species| species.name == mind.species)?.id;
            Some(Self {
                species,
                identity: MindIdentity::known(&mind.name),
                processes: mind.processes,
                last_client: OWN_MINDS,
                loss: None,
            })
        };
        minds.iter().filter_map(missing).collect()
    }

    /// Whoever starts a foreign mind for the purpose is taken at their word, since its name proves nothing. A recording
    /// keeps only the name of an awaited mind, so that may have been foreign too.
    fn accepts_newcomer(&self, mind: &MindIdentity) -> bool {
        *mind == self.identity || (mind.is_foreign() && (self.identity.is_foreign() || self.loss.is_none()))
    }
}

impl AgentCoordinator {
    /// Notes the minds of a client that has gone without a `Leave`. Call it while the allocator still has the client's
    /// claims.
    pub(super) fn note_lost_minds(&mut self, client: &AgentClient, why: &str) {
        if client.status.agents == 0 {
            return;
        }
        let id = client.status.id;
        for (species, identity) in (0..).zip(&client.minds) {
            let own = self.world.specimens(species).filter(|one| one.control.controller == id);
            let agents: Vec<_> = own.map(|one| one.id).collect();
            let is_inherited = self.allocator.claim_kind(id, species) != Some(ClaimKind::Count);
            for &agent in &agents {
                self.world.losses.note_lost_mind(
                    agent,
                    species,
                    LostMind { identity: identity.clone(), is_inherited },
                );
            }
            if self.deadline.is_none() && !agents.is_empty() {
                let loss = Some(ClientLoss {
                    description: format!("client {id} ({:?}): {why}", client.status.name),
                    owed_answer: !client.batches.is_empty(),
                    awaited_since: None,
                });
                self.missing_minds.push(MissingMind {
                    species,
                    identity: identity.clone(),
                    processes: 1,
                    last_client: self.last_client,
                    loss,
                });
            }
        }
    }

    /// Says why the world goes on waiting, if a client that has just joined claims a species with another mind.
    pub(super) fn warn_of_wrong_mind(&self, id: ClientId) {
        let Some(client) = self.clients.get(&id) else { return };
        for missing in &self.missing_minds {
            let species = usize::from(missing.species);
            if self.allocator.claim_kind(id, missing.species).is_some()
                && !missing.accepts_newcomer(&client.minds[species])
            {
                let name = &self.run.world.species[species].name;
                tracing::warn!(
                    "client {id} has another mind for `{name}` than the run had, so the world waits on"
                );
            }
        }
    }

    /// How many more clients must bring their minds.
    pub fn minds_wanted(&self) -> usize {
        self.missing_minds.iter().map(|missing| self.processes_missing(missing)).max().unwrap_or(0)
    }

    pub fn has_missing_minds(&self) -> bool {
        !self.missing_minds.is_empty()
    }

    /// `Ok(Ok(()))` once no mind is missing. In the middle of a tick, only minds that owed an answer to that tick
    /// count. Fails if no client has replaced a lost one in time.
    pub fn await_minds(
        &mut self,
        is_mid_tick: bool,
        now: Instant,
    ) -> Result<Result<(), WaitUntil>, ServerError> {
        if self.missing_minds.is_empty() {
            return Ok(Ok(()));
        }
        let mut missing_minds = std::mem::take(&mut self.missing_minds);
        missing_minds.retain(|missing| self.processes_missing(missing) > 0);
        self.missing_minds = missing_minds;
        // Without a new share-out, the server's minds would stand in for a tick.
        self.handovers.allow_recall();
        for missing in &mut self.missing_minds {
            let Some(loss) = &mut missing.loss else { return Ok(Err(WaitUntil(None))) };
            if is_mid_tick && !loss.owed_answer {
                continue;
            }
            let species = &self.run.world.species[usize::from(missing.species)].name;
            if loss.awaited_since.is_none() {
                tracing::warn!(
                    "the world waits {:?} for a client to take `{species}` again",
                    self.replacement_wait
                );
            }
            let until = loss.awaited_since.get_or_insert(now).checked_add(self.replacement_wait);
            if until.is_none_or(|until| now < until) {
                return Ok(Err(WaitUntil(until)));
            }
            let advice = self.world.recorder().map(|recorder| {
                format!("; `ecotone resume {} --listen ADDR` goes on from there", recorder.folder().display())
            });
            let error = ServerError::MindLost(format!(
                "`{species}` lost its mind with {}. No client took its place within {:?} (--patience), and a run with \
                 no deadline does not go on with another mind. It has stopped at tick {}{}",
                loss.description,
                self.replacement_wait,
                self.world.tick(),
                advice.unwrap_or_default()
            ));
            self.world.catch_up()?;
            return Err(error);
        }
        Ok(Ok(()))
    }

    fn processes_missing(&self, missing: &MissingMind) -> usize {
        let fills_it = |&(&id, client): &(&ClientId, &AgentClient)| {
            let mind = &client.minds[usize::from(missing.species)];
            match self.allocator.claim_kind(id, missing.species) {
                None => false,
                Some(_) if id > missing.last_client => missing.accepts_newcomer(mind),
                Some(kind) => kind == ClaimKind::EvenShare && *mind == missing.identity,
            }
        };
        missing.processes.saturating_sub(self.clients.iter().filter(fills_it).count())
    }
}
