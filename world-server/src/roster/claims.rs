//! Grants a joining client's claims, or says why not.

use std::collections::BTreeMap;

use ecotone_contract::{AgentId, SpeciesId};
use ecotone_proto::v1;
use ecotone_world::Control;
use tonic::Status;

use super::{Amount, Identity, Member, Reservation, Roster, Unrest, Want};
use crate::ClientId;

const MAX_CLAIMS: usize = 256;
const MAX_IDS: usize = 65_536;
const MAX_CADENCE: u32 = 1_000_000;

/// What the roster asks about the world.
pub(crate) trait Living {
    fn count(&self, species: SpeciesId) -> u64;
    fn species_of(&self, agent: AgentId) -> Option<SpeciesId>;
}

impl Roster {
    /// Grants all of `claims` or none. No agent moves until the next [`Roster::share_out`].
    pub fn join(
        &mut self,
        client: ClientId,
        identity: Identity,
        claims: &[v1::Claim],
        living: &dyn Living,
    ) -> Result<(), Status> {
        let allowed = self.names.iter().filter(|name| allow(&identity, name).is_ok());
        let everything: Vec<_> =
            allowed.map(|name| v1::Claim { species: name.clone(), ..Default::default() }).collect();
        let claims = if claims.is_empty() { &everything } else { claims };
        if claims.len() > MAX_CLAIMS || claims.iter().map(|claim| claim.ids.len()).sum::<usize>() > MAX_IDS {
            return Err(Status::invalid_argument(format!(
                "a client may make {MAX_CLAIMS} claims, to {MAX_IDS} ids"
            )));
        }
        let forerunner = self.departures.find(&identity);
        let (mut member, mut reservations) =
            (Member { identity, wants: Vec::new(), by_id: None }, BTreeMap::new());
        for claim in claims {
            check(claim)?;
            let control = Control::new(client, claim.every_ticks);
            if claim.ids.is_empty() {
                member.wants.push(self.want(&member, claim, control)?);
                continue;
            }
            member.by_id = Some(control);
            for agent in claim.ids.iter().copied().map(AgentId) {
                match self.free_species_of(agent, living) {
                    Ok(species) => {
                        allow(&member.identity, &self.names[usize::from(species)])?;
                        reservations.insert(agent, Reservation { control, species, is_counted: false });
                    }
                    // What has happened to its agents while it was away must not keep it from the rest.
                    Err(_) if forerunner.is_some() => {}
                    Err(refusal) => return Err(refusal),
                }
            }
        }
        self.keep_to_limit(&mut member, reservations.len(), living)?;
        // One that claims by id alone may come back for their young.
        let had =
            forerunner.filter(|_| member.wants.is_empty()).map_or(&[][..], |old| self.departures.agents(old));
        let awaited: Vec<_> =
            had.iter().filter_map(|&agent| self.free_species_of(agent, living).ok()).collect();
        if reservations.is_empty()
            && awaited.is_empty()
            && member.wants.iter().all(|want| self.free(want.species, living) == 0)
        {
            return Err(Status::already_exists(self.why_none_is_free(&member, living)));
        }

        member.wants.iter().for_each(|want| self.disturb(want.species, Unrest::Balancing));
        reservations.values().for_each(|reservation| self.disturb(reservation.species, Unrest::Placing));
        awaited.into_iter().for_each(|species| self.disturb(species, Unrest::Placing));
        self.reserved.extend(reservations);
        self.members.insert(client, member);
        forerunner.inspect(|&forerunner| self.departures.bequeath(forerunner, client));
        self.departures.trim((0..self.names.len()).map(|species| living.count(species as SpeciesId)).sum());
        Ok(())
    }

    fn want(&self, member: &Member, claim: &v1::Claim, control: Control) -> Result<Want, Status> {
        let name: String = claim.species.chars().take(64).collect();
        let species = self.names.iter().position(|known| *known == claim.species).ok_or_else(|| {
            Status::not_found(format!("`{name}` is not one of the species ({})", self.names.join(", ")))
        })? as SpeciesId;
        allow(&member.identity, &name)?;
        if member.wants.iter().any(|want| want.species == species) {
            return Err(Status::invalid_argument(format!("`{name}` is claimed twice")));
        }
        let amount =
            if claim.count > 0 { Amount::Count(claim.count) } else { Amount::Share(claim.share.into()) };
        Ok(Want { species, control, amount })
    }

    fn free_species_of(&self, agent: AgentId, living: &dyn Living) -> Result<SpeciesId, Status> {
        if self.reserved.contains_key(&agent) {
            return Err(Status::already_exists(format!("another client has reserved agent {agent}")));
        }
        living
            .species_of(agent)
            .ok_or_else(|| Status::not_found(format!("no living animal has the id {agent}")))
    }

    /// How many of a species are neither reserved by id nor spoken for by a count.
    fn free(&self, species: SpeciesId, living: &dyn Living) -> u64 {
        let by_id = self.reserved.values().filter(|one| one.species == species && !one.is_counted).count();
        let counted: u64 = self.wants(species).map(|(_, want)| want.count()).sum();
        living.count(species).saturating_sub(by_id as u64 + counted)
    }

    fn why_none_is_free(&self, member: &Member, living: &dyn Living) -> String {
        let explain = |want: &Want| match (&self.names[usize::from(want.species)], living.count(want.species))
        {
            (name, 0) => format!("no `{name}` is alive"),
            (name, count) => format!("other clients have reserved every `{name}` ({count})"),
        };
        match member.wants.as_slice() {
            [] => "the agents that it had are dead, or reserved by other clients".into(),
            wants => wants.iter().map(explain).collect::<Vec<_>>().join(", and "),
        }
    }

    /// Cuts counts down to what the token's limit leaves, and turns shares into counts of the rest.
    fn keep_to_limit(&self, member: &mut Member, ids: usize, living: &dyn Living) -> Result<(), Status> {
        let Some(most) = member.identity.most_agents().map(u64::from) else { return Ok(()) };
        let is_fellow = |other: &Member| other.identity.has_token_of(&member.identity);
        let counted = self.members.values().filter(|other| is_fellow(other)).flat_map(|other| &other.wants);
        let by_id = self.reserved.values().filter(|reservation| {
            !reservation.is_counted
                && self.members.get(&reservation.control.controller).is_some_and(is_fellow)
        });
        let unused = most.saturating_sub(counted.map(Want::count).sum::<u64>() + by_id.count() as u64);
        let asked = ids as u64 + member.wants.iter().map(Want::count).sum::<u64>();
        if asked > most {
            return Err(Status::permission_denied(format!(
                "this token allows {most} agents, and the claims are to {asked}"
            )));
        }
        let Some(mut left) = unused.checked_sub(ids as u64).filter(|_| unused > 0) else {
            let taken = most - unused;
            return Err(Status::already_exists(format!(
                "this token allows {most} agents, and its clients have {taken}"
            )));
        };
        let mut take = |wanted: u64, ways: usize| {
            let taken = wanted.min(left.div_ceil(ways as u64));
            left -= taken;
            Amount::Count(taken as u32)
        };
        let (mut shares, counts): (Vec<_>, Vec<_>) =
            member.wants.iter_mut().partition(|want| want.count() == 0);
        counts.into_iter().for_each(|want| want.amount = take(want.count(), 1));
        // The scarcest first, so that what one cannot use goes to the others.
        shares.sort_by_cached_key(|want| self.free(want.species, living));
        for (ways, want) in (1..=shares.len()).rev().zip(shares) {
            want.amount = take(if ways == 1 { u64::MAX } else { self.free(want.species, living) }, ways);
        }
        Ok(())
    }
}

impl Want {
    fn count(&self) -> u64 {
        if let Amount::Count(count) = self.amount { count.into() } else { 0 }
    }
}

fn check(claim: &v1::Claim) -> Result<(), Status> {
    let amounts = [claim.share != 0.0, claim.count > 0, !claim.ids.is_empty()];
    let fault = if claim.species.is_empty() == claim.ids.is_empty() {
        "a claim needs either a species or ids, and not both".into()
    } else if !(0.0..=1.0).contains(&claim.share) {
        format!("a share is from 0 to 1, not {}", claim.share)
    } else if amounts.into_iter().filter(|&given| given).count() > 1 {
        "a claim has at most one of a share, a count and ids".into()
    } else if claim.every_ticks > MAX_CADENCE {
        format!("every_ticks is at most {MAX_CADENCE}, not {}", claim.every_ticks)
    } else {
        return Ok(());
    };
    Err(Status::invalid_argument(fault))
}

fn allow(identity: &Identity, species: &str) -> Result<(), Status> {
    match identity.token.as_ref().and_then(|token| token.species.as_ref()) {
        Some(allowed) if !allowed.iter().any(|name| name == species) => Err(Status::permission_denied(
            format!("this token is for {}, and not for `{species}`", allowed.join(", ")),
        )),
        _ => Ok(()),
    }
}
