//! Who has claimed what, and so who drives each agent.

use std::collections::BTreeSet;

use ecotone_contract::{AgentId, SpeciesId, WorldInfo};
use ecotone_proto::v1;
use ecotone_world::Control;
use rustc_hash::FxHashMap;
use tonic::Status;

use crate::ClientId;

const MOST_CLAIMS: usize = 256;
const MOST_IDS: usize = 65_536;

#[derive(Clone, Copy, Debug)]
struct Share {
    control: Control,
    /// As claimed: 0 is an even split of what is left.
    asked: f64,
    /// Where its part of the species ends, from 0 to 1.
    up_to: f64,
}

#[derive(Debug)]
pub(crate) struct Roster {
    names: Vec<String>,
    /// For each species, in the order of joining.
    shares: Vec<Vec<Share>>,
    by_id: FxHashMap<AgentId, Control>,
}

/// What a join or a departure calls into question.
#[derive(Debug, Default)]
pub(crate) struct Change {
    client: ClientId,
    species: BTreeSet<SpeciesId>,
}

impl Roster {
    pub fn new(world: &WorldInfo) -> Self {
        let names: Vec<_> = world.species.iter().map(|species| species.name.clone()).collect();
        Self { shares: vec![Vec::new(); names.len()], names, by_id: FxHashMap::default() }
    }

    /// Grants all of `claims` or none.
    pub fn join(
        &mut self,
        client: ClientId,
        claims: &[v1::Claim],
        is_alive: impl Fn(AgentId) -> bool,
    ) -> Result<Change, Status> {
        let everything: Vec<_> =
            self.names.iter().map(|name| v1::Claim { species: name.clone(), ..Default::default() }).collect();
        let claims = if claims.is_empty() { &everything } else { claims };
        if claims.len() > MOST_CLAIMS || claims.iter().map(|claim| claim.ids.len()).sum::<usize>() > MOST_IDS
        {
            return Err(Status::invalid_argument(format!(
                "a client may make {MOST_CLAIMS} claims, to {MOST_IDS} ids"
            )));
        }
        let species =
            claims.iter().map(|claim| self.check(claim, &is_alive)).collect::<Result<Vec<_>, _>>()?;
        let mut change = Change { client, ..Change::default() };
        for (claim, species) in claims.iter().zip(species) {
            let control = Control::new(client, claim.every_ticks);
            self.by_id.extend(claim.ids.iter().map(|&id| (AgentId(id), control)));
            if let Some(species) = species {
                self.shares[species].push(Share { control, asked: claim.share.into(), up_to: 0.0 });
                change.species.insert(species as SpeciesId);
            }
        }
        self.shares.iter_mut().for_each(|shares| divide(shares));
        Ok(change)
    }

    /// The species that a sound claim names, if it is not a claim to ids.
    fn check(&self, claim: &v1::Claim, is_alive: impl Fn(AgentId) -> bool) -> Result<Option<usize>, Status> {
        if claim.species.is_empty() == claim.ids.is_empty() {
            return Err(Status::invalid_argument("a claim needs either a species or ids, and not both"));
        }
        if !(0.0..=1.0).contains(&claim.share) {
            return Err(Status::invalid_argument(format!("a share is from 0 to 1, not {}", claim.share)));
        }
        for id in claim.ids.iter().copied().map(AgentId) {
            if !is_alive(id) {
                return Err(Status::not_found(format!("no living animal has the id {id}")));
            } else if self.by_id.contains_key(&id) {
                return Err(Status::already_exists(format!("another client has claimed agent {id}")));
            }
        }
        let known = self.names.iter().position(|name| *name == claim.species);
        if known.is_none() && claim.ids.is_empty() {
            let name: String = claim.species.chars().take(64).collect();
            return Err(Status::not_found(format!(
                "`{name}` is not one of the species ({})",
                self.names.join(", ")
            )));
        }
        Ok(known)
    }

    pub fn leave(&mut self, client: ClientId) -> Change {
        self.by_id.retain(|_, control| control.controller != client);
        let mut change = Change { client, ..Change::default() };
        for (species, shares) in self.shares.iter_mut().enumerate() {
            if shares.extract_if(.., |share| share.control.controller == client).count() > 0 {
                change.species.insert(species as SpeciesId);
                divide(shares);
            }
        }
        change
    }

    /// Who drives an agent after `change`, given who did before it.
    pub fn control(&self, change: &Change, agent: AgentId, species: SpeciesId, before: Control) -> Control {
        if let Some(&control) = self.by_id.get(&agent) {
            return control;
        }
        if !change.species.contains(&species) && before.controller != change.client {
            return before;
        }
        // Multiples of the golden ratio fall evenly, so that even a handful of animals are shared fairly.
        let lot = (agent.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 11) as f64 / (1_u64 << 53) as f64;
        let shares = &self.shares[usize::from(species)];
        shares
            .get(shares.partition_point(|share| share.up_to <= lot))
            .map_or(Control::default(), |share| share.control)
    }
}

fn divide(shares: &mut [Share]) {
    let stated: f64 = shares.iter().map(|share| share.asked).sum();
    let unstated = shares.iter().filter(|share| share.asked == 0.0).count();
    let mut total = 0.0;
    for share in shares {
        total += if share.asked > 0.0 {
            share.asked / stated.max(1.0)
        } else {
            (1.0 - stated).max(0.0) / unstated as f64
        };
        // Shares come as f32, and ten tenths must leave nobody over.
        share.up_to = if total > 1.0 - 1e-6 { 1.0 } else { total };
    }
}

#[cfg(test)]
mod tests {
    use ecotone_contract::SpeciesInfo;

    use super::*;

    /// How many of 1,000 rabbits the server and each client get, for these shares.
    fn counts(shares: &[f32]) -> Vec<usize> {
        let (mut world, mut rabbit) = (WorldInfo::default(), SpeciesInfo::default());
        rabbit.name = "rabbit".into();
        world.species.push(rabbit);
        let (mut roster, mut change) = (Roster::new(&world), Change::default());
        for (client, &share) in (1..).zip(shares) {
            let claim = v1::Claim { species: "rabbit".into(), share, ..Default::default() };
            change = roster.join(client, &[claim], |_| true).unwrap();
        }
        let mut counts = vec![0; shares.len() + 1];
        (1..=1000).for_each(|id| {
            counts[roster.control(&change, AgentId(id), 0, Control::default()).controller as usize] += 1
        });
        counts
    }

    #[test]
    fn shares_are_honoured_split_evenly_or_scaled_down() {
        let cases: [(&[f32], &[usize]); 4] = [
            (&[0.25], &[750, 250]),
            (&[0.0, 0.0], &[0, 500, 500]),
            (&[0.0, 0.6, 0.0], &[0, 200, 600, 200]),
            (&[1.0, 0.25, 0.0], &[0, 800, 200, 0]),
        ];
        for (shares, expected) in cases {
            let counts = counts(shares);
            assert!(
                counts.iter().zip(expected).all(|(got, want)| got.abs_diff(*want) <= 2),
                "{shares:?}: {counts:?}"
            );
        }
    }
}
