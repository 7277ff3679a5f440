//! Remembers which agents each departed client had, so that the client gets them back if it returns.

use std::{cmp::Reverse, collections::BTreeMap};

use ecotone_contract::AgentId;
use rustc_hash::FxHashMap;

use super::ClientIdentity;
use crate::ClientId;

const MAX_CLIENTS: usize = 1024;
/// The limit on all departed clients' agents together.
const MAX_AGENTS: usize = 16 << 20;
/// Clients that leave one by one pass their agents on, so each agent is on several lists.
const ROOM_PER_LIVING_AGENT: u64 = 8;
const MIN_ROOM: u64 = 1 << 16;

#[derive(Debug)]
struct DepartedClient {
    identity: ClientIdentity,
    agents: Vec<AgentId>,
    /// The order of leaving, which can differ from that of the clients' ids.
    number: u64,
    /// The client's new id, once it has come back.
    returned_as: Option<ClientId>,
}

#[derive(Debug, Default)]
pub(super) struct DepartedClients(BTreeMap<ClientId, DepartedClient>);

impl DepartedClients {
    pub fn note(&mut self, client: ClientId, identity: ClientIdentity, reserved: Vec<AgentId>) {
        // The client may have left again before it was given the agents that it came back for.
        let earlier = self.0.extract_if(.., |_, departure| departure.returned_as == Some(client));
        let agents = earlier.flat_map(|(_, departure)| departure.agents).chain(reserved).collect();
        let number = self.0.values().map(|one| one.number + 1).max().unwrap_or(0);
        self.0.insert(client, DepartedClient { identity, agents, number, returned_as: None });
        while self.0.len() > MAX_CLIENTS
            || self.0.values().map(|one| one.agents.len()).sum::<usize>() > MAX_AGENTS
        {
            let oldest = self.0.values().map(|one| one.number).min();
            self.0.retain(|_, one| Some(one.number) != oldest);
        }
    }

    /// Keeps the lists in proportion to the population, by emptying the oldest that nobody has come back for.
    pub fn trim(&mut self, living: u64) {
        let mut room = (living * ROOM_PER_LIVING_AGENT).max(MIN_ROOM);
        let mut unclaimed: Vec<_> = self.0.values_mut().filter(|one| one.returned_as.is_none()).collect();
        unclaimed.sort_unstable_by_key(|one| Reverse(one.number));
        for departure in unclaimed {
            match room.checked_sub(departure.agents.len() as u64) {
                Some(left) => room = left,
                None => {
                    room = 0;
                    departure.agents = Vec::new();
                }
            }
        }
    }

    /// Adds an agent to the list of `client`, if that client has left.
    pub fn note_agent(&mut self, client: ClientId, agent: AgentId) {
        if let Some(departure) = self.0.get_mut(&client) {
            departure.agents.push(agent);
        }
    }

    pub fn agents(&self, client: ClientId) -> &[AgentId] {
        self.0.get(&client).map_or(&[], |departure| &departure.agents)
    }

    pub fn identities(&self) -> impl Iterator<Item = (ClientId, &ClientIdentity)> {
        self.0.iter().map(|(&client, departure)| (client, &departure.identity))
    }

    /// The id that a client with this identity had before. A matching key counts before a matching name.
    pub fn find(&self, identity: &ClientIdentity) -> Option<ClientId> {
        let newest = |is_it: &dyn Fn(&ClientIdentity) -> bool| {
            self.0
                .iter()
                .rfind(|(_, one)| {
                    one.returned_as.is_none()
                        && one.identity.claims == identity.claims
                        && is_it(&one.identity)
                })
                .map(|(&id, _)| id)
        };
        newest(&|old| old.has_key_of(identity)).or_else(|| {
            newest(&|old| old.has_token_of(identity) && !old.name.is_empty() && old.name == identity.name)
        })
    }

    /// Notes that `client` has come back under a new id.
    pub fn note_return(&mut self, client: ClientId, returned_as: ClientId) {
        if let Some(departure) = self.0.get_mut(&client) {
            departure.returned_as = Some(returned_as);
        }
    }

    /// Takes the agents of the clients that have come back, each with its client's new id.
    pub fn take_returning(&mut self) -> FxHashMap<AgentId, ClientId> {
        let mut returning = FxHashMap::default();
        for (_, departure) in self.0.extract_if(.., |_, departure| departure.returned_as.is_some()) {
            if let Some(returned_as) = departure.returned_as {
                returning.extend(departure.agents.into_iter().map(|agent| (agent, returned_as)));
            }
        }
        returning
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_agents_of_those_who_went_long_ago_are_forgotten() {
        let mut departures = DepartedClients::default();
        let each = MIN_ROOM as usize / 2;
        for client in [4, 3, 2, 1] {
            departures.note(client, ClientIdentity::default(), vec![AgentId(1); each]);
        }
        departures.note_return(4, 5);
        let mut kept_in_a_world_of = |living| {
            departures.trim(living);
            [4, 3, 2, 1].map(|client| departures.agents(client).len())
        };
        assert_eq!(kept_in_a_world_of(each as u64), [each; 4]);
        assert_eq!(kept_in_a_world_of(10), [each, 0, each, each]);
    }
}
