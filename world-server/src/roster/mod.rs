//! Who has claimed what, and so who drives each agent. It touches neither the world nor a stream.

mod claims;
mod departures;
mod share_out;

use std::{collections::BTreeMap, sync::Arc};

use ecotone_contract::{AgentId, SpeciesId, WorldInfo};
use ecotone_world::Control;
use rustc_hash::FxHashMap;

use self::departures::Departures;
pub(crate) use self::{
    claims::Living,
    share_out::{NOBODY, Resident},
};
use crate::{ClientId, tokens::Token};

/// What a client is known by when it comes back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity {
    pub token: Option<Arc<Token>>,
    pub name: String,
    pub key: String,
    /// A hash of the species and the ids that it claims.
    pub claims: u64,
}

impl Identity {
    fn has_token_of(&self, other: &Self) -> bool {
        self.token.as_ref().map(Arc::as_ptr) == other.token.as_ref().map(Arc::as_ptr)
    }

    fn has_key_of(&self, other: &Self) -> bool {
        self.has_token_of(other) && !self.key.is_empty() && self.key == other.key
    }

    fn most_agents(&self) -> Option<u32> {
        self.token.as_ref()?.most_agents
    }
}

#[derive(Debug)]
struct Member {
    identity: Identity,
    wants: Vec<Want>,
    /// The control of the agents that it has claimed by id, if there are any.
    by_id: Option<Control>,
}

/// A claim to part of a species.
#[derive(Clone, Copy, Debug)]
struct Want {
    species: SpeciesId,
    control: Control,
    amount: Amount,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    /// 0 is an even split of what is left.
    Share(f64),
    Count(u32),
}

/// How a client claims a species.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClaimKind {
    /// It takes whatever others leave.
    EvenShare,
    Count,
    /// A stated share, or some agents by id.
    Part,
}

#[derive(Clone, Copy, Debug)]
struct Reservation {
    control: Control,
    species: SpeciesId,
    /// For a count, and not by id.
    is_counted: bool,
}

/// What a species needs before the next tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Unrest {
    None,
    /// Counts are filled, and agents that have no controller get one.
    Placing,
    /// Shares are evened out as well.
    Balancing,
}

#[derive(Debug)]
pub(crate) struct Roster {
    names: Vec<String>,
    members: BTreeMap<ClientId, Member>,
    reserved: FxHashMap<AgentId, Reservation>,
    departures: Departures,
    /// For each species.
    unrest: Vec<Unrest>,
    /// For each species, whether some count has fewer agents than it asks for.
    is_short: Vec<bool>,
}

impl Roster {
    pub fn new(world: &WorldInfo) -> Self {
        let names: Vec<_> = world.species.iter().map(|species| species.name.clone()).collect();
        Self {
            unrest: vec![Unrest::None; names.len()],
            is_short: vec![false; names.len()],
            members: BTreeMap::new(),
            reserved: FxHashMap::default(),
            departures: Departures::default(),
            names,
        }
    }

    /// The clients whose place one with this identity takes. One that has withdrawn its claims may still have a stream.
    pub fn twins_of(&self, identity: &Identity) -> Vec<ClientId> {
        let all = self
            .members
            .iter()
            .map(|(&id, member)| (id, &member.identity))
            .chain(self.departures.identities());
        all.filter(|(_, other)| other.has_key_of(identity)).map(|(id, _)| id).collect()
    }

    /// `None` if the client has no claim to the species.
    pub fn claim_kind(&self, client: ClientId, species: SpeciesId) -> Option<ClaimKind> {
        let member = self.members.get(&client)?;
        match member.wants.iter().find(|want| want.species == species).map(|want| want.amount) {
            Some(Amount::Share(0.0)) => Some(ClaimKind::EvenShare),
            Some(Amount::Share(_)) => Some(ClaimKind::Part),
            Some(Amount::Count(_)) => Some(ClaimKind::Count),
            None => {
                let mut reserved = self.reserved.values();
                let has_any = member.by_id.is_some()
                    && reserved.any(|one| one.species == species && one.control.controller == client);
                has_any.then_some(ClaimKind::Part)
            }
        }
    }

    /// Withdraws a client's claims. Its agents stay where they are until the next [`Roster::share_out`].
    pub fn leave(&mut self, client: ClientId) {
        let Some(member) = self.members.remove(&client) else { return };
        let freed = self.reserved.extract_if(|_, reservation| reservation.control.controller == client);
        let (agents, species): (Vec<_>, Vec<_>) = freed.map(|(agent, freed)| (agent, freed.species)).unzip();
        for species in species.into_iter().chain(member.wants.iter().map(|want| want.species)) {
            self.unrest[usize::from(species)] = Unrest::Balancing;
        }
        self.departures.note(client, member.identity, agents);
    }

    /// Returns whether the newborn stays with its mother's controller. If not, it is to be shown to the next
    /// share-out as [`NOBODY`]'s.
    pub fn note_birth(
        &mut self,
        agent: AgentId,
        species: SpeciesId,
        mother: AgentId,
        control: Control,
    ) -> bool {
        let reservation = self.reserved.get(&mother).copied();
        let is_limited = |control: Control| {
            self.members
                .get(&control.controller)
                .is_some_and(|member| member.identity.most_agents().is_some())
        };
        let stays = control != Control::held(control.controller)
            && !reservation
                .is_some_and(|reservation| reservation.is_counted || is_limited(reservation.control))
            && !is_limited(control);
        match reservation {
            _ if !stays => self.disturb(species, Unrest::Placing),
            Some(reservation) => _ = self.reserved.insert(agent, reservation),
            None => {}
        }
        stays
    }

    pub fn note_death(&mut self, agent: AgentId) {
        if let Some(reservation) = self.reserved.remove(&agent) {
            self.is_short[usize::from(reservation.species)] |= reservation.is_counted;
        }
    }

    /// Has the next share-out try to fill the counts that are short.
    pub fn top_up(&mut self) {
        for species in 0..self.names.len() {
            if self.is_short[species] {
                self.disturb(species as SpeciesId, Unrest::Placing);
            }
        }
    }

    pub fn is_settled(&self) -> bool {
        self.unrest.iter().all(|&unrest| unrest == Unrest::None)
    }

    fn disturb(&mut self, species: SpeciesId, unrest: Unrest) {
        let present = &mut self.unrest[usize::from(species)];
        *present = unrest.max(*present);
    }

    fn wants(&self, species: SpeciesId) -> impl Iterator<Item = (&Member, &Want)> {
        let all =
            self.members.values().flat_map(|member| member.wants.iter().map(move |want| (member, want)));
        all.filter(move |(_, want)| want.species == species)
    }
}
