//! Remembers which agents the clients that have gone had, for when they come back.

use std::{cmp::Reverse, collections::BTreeMap};

use ecotone_contract::AgentId;
use rustc_hash::FxHashMap;

use super::Identity;
use crate::ClientId;

const MAX_CLIENTS: usize = 1024;
/// Of all of them together.
const MAX_AGENTS: usize = 16 << 20;
/// Clients that leave one by one pass their agents on, so each agent is on several lists.
const ROOM_PER_LIVING_AGENT: u64 = 8;
const MIN_ROOM: u64 = 1 << 16;

#[derive(Debug)]
struct Departure {
    identity: Identity,
    agents: Vec<AgentId>,
    /// Counts departures. Clients are numbered as they join, and the first to join may be the last to go.
    number: u64,
    /// The client that it has come back as.
    heir: Option<ClientId>,
}

#[derive(Debug, Default)]
pub(super) struct Departures(BTreeMap<ClientId, Departure>);

impl Departures {
    pub fn note(&mut self, client: ClientId, identity: Identity, reserved: Vec<AgentId>) {
        // It may have gone again before it was given what it came back for.
        let earlier = self.0.extract_if(.., |_, departure| departure.heir == Some(client));
        let agents = earlier.flat_map(|(_, departure)| departure.agents).chain(reserved).collect();
        let number = self.0.values().map(|one| one.number + 1).max().unwrap_or(0);
        self.0.insert(client, Departure { identity, agents, number, heir: None });
        while self.0.len() > MAX_CLIENTS
            || self.0.values().map(|one| one.agents.len()).sum::<usize>() > MAX_AGENTS
        {
            let oldest = self.0.values().map(|one| one.number).min();
            self.0.retain(|_, one| Some(one.number) != oldest);
        }
    }

    /// Keeps the lists in proportion to a world of so many, by emptying the oldest that nobody has come back for.
    pub fn trim(&mut self, living: u64) {
        let mut room = (living * ROOM_PER_LIVING_AGENT).max(MIN_ROOM);
        let mut unclaimed: Vec<_> = self.0.values_mut().filter(|one| one.heir.is_none()).collect();
        unclaimed.sort_unstable_by_key(|one| Reverse(one.number));
        for departure in unclaimed {
            match room.checked_sub(departure.agents.len() as u64) {
                Some(left) => room = left,
                None => (room, departure.agents) = (0, Vec::new()),
            }
        }
    }

    /// Adds an agent to those of `client`, if that has gone.
    pub fn note_agent(&mut self, client: ClientId, agent: AgentId) {
        self.0.entry(client).and_modify(|departure| departure.agents.push(agent));
    }

    pub fn agents(&self, client: ClientId) -> &[AgentId] {
        self.0.get(&client).map_or(&[], |departure| &departure.agents)
    }

    pub fn identities(&self) -> impl Iterator<Item = (ClientId, &Identity)> {
        self.0.iter().map(|(&client, departure)| (client, &departure.identity))
    }

    /// The client that one with this identity was before.
    pub fn find(&self, identity: &Identity) -> Option<ClientId> {
        let newest = |is_it: &dyn Fn(&Identity) -> bool| {
            self.0
                .iter()
                .rfind(|(_, one)| {
                    one.heir.is_none() && one.identity.claims == identity.claims && is_it(&one.identity)
                })
                .map(|(&id, _)| id)
        };
        newest(&|old| old.has_key_of(identity)).or_else(|| {
            newest(&|old| old.has_token_of(identity) && !old.name.is_empty() && old.name == identity.name)
        })
    }

    pub fn bequeath(&mut self, client: ClientId, heir: ClientId) {
        self.0.entry(client).and_modify(|departure| departure.heir = Some(heir));
    }

    /// The agents of those that have come back, each with the client that is to have it again.
    pub fn take_returning(&mut self) -> FxHashMap<AgentId, ClientId> {
        let returned = self.0.extract_if(.., |_, departure| departure.heir.is_some());
        returned
            .flat_map(|(_, Departure { agents, heir, .. })| agents.into_iter().zip(heir.into_iter().cycle()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_agents_of_those_who_went_long_ago_are_forgotten() {
        let (mut departures, each) = (Departures::default(), MIN_ROOM as usize / 2);
        for client in [4, 3, 2, 1] {
            departures.note(client, Identity::default(), vec![AgentId(1); each]);
        }
        departures.bequeath(4, 5);
        let mut kept_in_a_world_of = |living| {
            departures.trim(living);
            [4, 3, 2, 1].map(|client| departures.agents(client).len())
        };
        assert_eq!(kept_in_a_world_of(each as u64), [each; 4]);
        assert_eq!(kept_in_a_world_of(10), [each, 0, each, each]);
    }
}
