//! Minds that the world must not go on without: those that a resumed or forked run had, and those that a run with no
//! deadline loses.

use std::time::Instant;

use ecotone_contract::{SpeciesId, WorldInfo};
use ecotone_recording::OutsideMind;

use super::{Session, Waiting};
use crate::{ClientId, LOCAL, ServerError, client::Client, live::LostMind, roster::ClaimKind};

/// The mind of one species, which a client is to bring.
pub(super) struct Absence {
    species: SpeciesId,
    /// It was not the scenario's.
    was_outside: bool,
    processes: usize,
    /// Clients with higher numbers have come since.
    last_client: ClientId,
    /// `None` if it was absent from the start, and is waited for without end.
    loss: Option<Loss>,
}

struct Loss {
    /// Who went, and why.
    account: String,
    /// Its client owed an answer to the present tick.
    owed_answer: bool,
    awaited_since: Option<Instant>,
}

impl Absence {
    pub fn awaited(minds: &[OutsideMind], world: &WorldInfo) -> Vec<Self> {
        let absence = |mind: &OutsideMind| {
            let species = world.species.iter().find(|species| species.name == mind.species)?.id;
            Some(Self {
                species,
                was_outside: true,
                processes: mind.processes,
                last_client: LOCAL,
                loss: None,
            })
        };
        minds.iter().filter_map(absence).collect()
    }
}

impl Session {
    /// For a client that has gone without leaving, while the roster still has its claims.
    pub(super) fn note_absence(&mut self, client: &Client, why: &str) {
        if client.status.agents == 0 {
            return;
        }
        let id = client.status.id;
        for (species, &was_outside) in (0..).zip(&client.is_outside) {
            let own = self.world.specimens(species).filter(|one| one.control.controller == id);
            let agents: Vec<_> = own.map(|one| one.id).collect();
            let is_inherited = self.roster.claim_kind(id, species) != Some(ClaimKind::Count);
            for &agent in &agents {
                self.world.losses.note_lost_mind(agent, species, LostMind { was_outside, is_inherited });
            }
            if self.deadline.is_none() && !agents.is_empty() {
                let loss = Some(Loss {
                    account: format!("client {id} ({:?}): {why}", client.status.name),
                    owed_answer: !client.batches.is_empty(),
                    awaited_since: None,
                });
                self.absences.push(Absence {
                    species,
                    was_outside,
                    processes: 1,
                    last_client: self.last_client,
                    loss,
                });
            }
        }
    }

    /// How many more clients must bring their minds.
    pub fn minds_wanted(&self) -> usize {
        self.absences.iter().map(|absence| self.processes_missing(absence)).max().unwrap_or(0)
    }

    pub fn has_absences(&self) -> bool {
        !self.absences.is_empty()
    }

    /// `Ok(Ok)` once no mind is absent. In the middle of a tick, only those that owed an answer to it count.
    pub fn await_minds(
        &mut self,
        is_mid_tick: bool,
        now: Instant,
    ) -> Result<Result<(), Waiting>, ServerError> {
        if self.absences.is_empty() {
            return Ok(Ok(()));
        }
        let mut absences = std::mem::take(&mut self.absences);
        absences.retain(|absence| self.processes_missing(absence) > 0);
        self.absences = absences;
        // Or else the server's minds would stand in for a tick.
        self.transit.allow_recall();
        for absence in &mut self.absences {
            let Some(loss) = &mut absence.loss else { return Ok(Err(Waiting(None))) };
            if is_mid_tick && !loss.owed_answer {
                continue;
            }
            let species = &self.run.world.species[usize::from(absence.species)].name;
            if loss.awaited_since.is_none() {
                tracing::warn!(
                    "the world waits {:?} for a client to take `{species}` again",
                    self.replacement_wait
                );
            }
            let until = loss.awaited_since.get_or_insert(now).checked_add(self.replacement_wait);
            if until.is_none_or(|until| now < until) {
                return Ok(Err(Waiting(until)));
            }
            let advice = self.world.recorder().map(|recorder| {
                format!("; `ecotone resume {} --listen ADDR` goes on from there", recorder.folder().display())
            });
            let error = ServerError::MindLost(format!(
                "`{species}` lost its mind with {}. No client took its place within {:?} (--patience), and a run with \
                 no deadline does not go on with another mind. It has stopped at tick {}{}",
                loss.account,
                self.replacement_wait,
                self.world.tick(),
                advice.unwrap_or_default()
            ));
            self.world.catch_up()?;
            return Err(error);
        }
        Ok(Ok(()))
    }

    fn processes_missing(&self, absence: &Absence) -> usize {
        let fills_it = |&(&id, client): &(&ClientId, &Client)| {
            let is_outside = client.is_outside[usize::from(absence.species)];
            match self.roster.claim_kind(id, absence.species) {
                None => false,
                // Whoever starts a client with a mind of its own has chosen that mind.
                Some(_) if id > absence.last_client => is_outside || !absence.was_outside,
                Some(kind) => kind == ClaimKind::EvenShare && is_outside == absence.was_outside,
            }
        };
        absence.processes.saturating_sub(self.clients.iter().filter(fills_it).count())
    }
}
