//! The share-out: gives each agent a controller that fits the claims, and moves as few agents as possible.

use ecotone_contract::{AgentId, SpeciesId};
use ecotone_world::Control;
use rustc_hash::FxHashMap;

use super::{AgentAllocator, ClaimAmount, PendingWork, Reservation, SpeciesClaim};
use crate::ClientId;

/// The control of an agent that has not been given a controller yet. No client has this id.
pub(crate) const UNASSIGNED: Control = Control::new(ClientId::MAX, 0);

/// What a share-out needs to know about a living agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AgentSummary {
    pub id: AgentId,
    /// For an agent in the middle of a handover, the control that it is passing to.
    pub control: Control,
    pub is_juvenile: bool,
    pub age_seconds: f32,
}

/// The share-out of one species, while it is under way.
struct SpeciesShareOut<'a> {
    species: SpeciesId,
    /// The agents that nobody has reserved.
    free: Vec<AgentSummary>,
    returning: &'a FxHashMap<AgentId, ClientId>,
    moves: &'a mut FxHashMap<AgentId, Control>,
}

impl AgentAllocator {
    /// Returns the agents whose control changes, each with its new control. The result depends on the clients' names
    /// and claims. The order of joining matters only between clients of the same name.
    pub fn share_out(
        &mut self,
        summaries: impl Fn(SpeciesId) -> Vec<AgentSummary>,
    ) -> FxHashMap<AgentId, Control> {
        let pending_work =
            std::mem::replace(&mut self.pending_work, vec![PendingWork::None; self.species_names.len()]);
        let unsettled =
            (0..).zip(pending_work).filter(|&(_, pending_work)| pending_work != PendingWork::None);
        let unsettled: Vec<_> =
            unsettled.map(|(species, pending_work)| (species, pending_work, summaries(species))).collect();
        for one in unsettled.iter().flat_map(|(.., summaries)| summaries) {
            self.departures.note_agent(one.control.controller, one.id);
        }
        let returning = self.departures.take_returning();
        let mut moves = FxHashMap::default();
        for (species, pending_work, free) in unsettled {
            let mut species_claims: Vec<_> = self.species_claims(species).collect();
            species_claims.sort_by_key(|(claimant, _)| &claimant.identity.name);
            let species_claims: Vec<_> = species_claims.into_iter().map(|(_, &claim)| claim).collect();
            let mut share_out = SpeciesShareOut { species, free, returning: &returning, moves: &mut moves };
            self.reserve(&mut share_out, &species_claims);
            share_out.divide(&species_claims, pending_work);
        }
        moves
    }

    /// Fills the claims to counts, and removes every reserved agent from the free list.
    fn reserve(&mut self, share_out: &mut SpeciesShareOut, species_claims: &[SpeciesClaim]) {
        let species = share_out.species;
        let mut gaps: Vec<_> = species_claims
            .iter()
            .filter_map(|claim| {
                if let ClaimAmount::Count(count) = claim.amount { Some((claim.control, count)) } else { None }
            })
            .collect();
        let places: FxHashMap<_, usize> =
            gaps.iter().zip(0..).map(|(gap, place)| (gap.0.controller, place)).collect();
        for held in self.reserved.values().filter(|held| held.species == species && held.is_counted) {
            if let Some(&place) = places.get(&held.control.controller) {
                gaps[place].1 -= 1;
            }
        }

        let mut candidates: Vec<_> =
            share_out.free.iter().filter(|one| !self.reserved.contains_key(&one.id)).collect();
        candidates.retain(|one| {
            let Some(client) = share_out.returning.get(&one.id) else { return true };
            let reservation = match places.get(client).map(|&place| &mut gaps[place]) {
                Some((control, gap)) if *gap > 0 => {
                    *gap -= 1;
                    Some(Reservation { control: *control, species, is_counted: true })
                }
                // The young of the agents that the client had claimed by id.
                _ => match self.claimants.get(client) {
                    Some(claimant)
                        if claimant.species_claims.is_empty()
                            && claimant.identity.most_agents().is_none() =>
                    {
                        claimant.by_id.map(|control| Reservation { control, species, is_counted: false })
                    }
                    _ => None,
                },
            };
            if let Some(reservation) = reservation {
                self.reserved.insert(one.id, reservation);
            }
            reservation.is_none()
        });
        if gaps.iter().any(|&(_, gap)| gap > 0) {
            candidates.sort_unstable_by_key(|one| (one.is_juvenile, one.age_seconds.to_bits(), one.id));
        }
        let mut vacancies =
            gaps.into_iter().flat_map(|(control, gap)| std::iter::repeat_n(control, gap as usize));
        for (one, control) in candidates.into_iter().zip(&mut vacancies) {
            self.reserved.insert(one.id, Reservation { control, species, is_counted: true });
        }
        self.is_short[usize::from(species)] = vacancies.next().is_some();

        share_out.free.retain(|one| {
            let Some(&Reservation { control, .. }) = self.reserved.get(&one.id) else { return true };
            if control != one.control {
                share_out.moves.insert(one.id, control);
            }
            false
        });
    }
}

impl SpeciesShareOut<'_> {
    /// Divides the free agents among the shares, and leaves the rest to the server.
    fn divide(mut self, species_claims: &[SpeciesClaim], pending_work: PendingWork) {
        let (controls, mut room) = quotas(species_claims, self.free.len());
        let places: FxHashMap<_, _> =
            controls.iter().zip(0..).map(|(control, place)| (control.controller, place)).collect();
        let place_of = |client: &ClientId| places.get(client).copied();
        let home_of = |one: &AgentSummary| self.returning.get(&one.id).and_then(place_of);
        // Multiples of the golden ratio fall evenly, so that no share favours a region or an age. Agents of
        // returning clients go first, since the last in the order are the ones that find no room.
        self.free
            .sort_by_cached_key(|one| (home_of(one).is_none(), one.id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        let mut unplaced = Vec::new();
        for one in &self.free {
            let stays = |&place: &usize| room[place] > 0 || pending_work == PendingWork::Place;
            match home_of(one).or_else(|| place_of(&one.control.controller).filter(stays)) {
                Some(place) => {
                    room[place] = room[place].saturating_sub(1);
                    if controls[place] != one.control {
                        self.moves.insert(one.id, controls[place]);
                    }
                }
                None => unplaced.push(one.id),
            }
        }
        let vacancies =
            controls.into_iter().zip(room).flat_map(|(control, room)| std::iter::repeat_n(control, room));
        self.moves.extend(unplaced.into_iter().zip(vacancies));
    }
}

/// Returns the control of each share and then of the server, and how many of the `agents` each should have.
fn quotas(species_claims: &[SpeciesClaim], agents: usize) -> (Vec<Control>, Vec<usize>) {
    let shares = || {
        species_claims.iter().filter_map(|claim| {
            if let ClaimAmount::Share(share) = claim.amount { Some((claim.control, share)) } else { None }
        })
    };
    let stated: f64 = shares().map(|(_, share)| share).sum();
    let even = (1.0 - stated).max(0.0) / shares().filter(|&(_, share)| share == 0.0).count().max(1) as f64;
    let mut total = 0.0;
    let mut dealt = 0;
    let fractions =
        shares().map(|(control, share)| (control, if share > 0.0 { share / stated.max(1.0) } else { even }));
    let mut controls = Vec::new();
    let mut quotas = Vec::new();
    for (control, fraction) in fractions.chain([(Control::default(), 1.0)]) {
        total += fraction;
        // Shares come as f32, and ten tenths must leave nobody over.
        let up_to = if total > 1.0 - 1e-6 { agents } else { (total * agents as f64).round() as usize };
        controls.push(control);
        quotas.push(up_to - dealt);
        dealt = up_to;
    }
    (controls, quotas)
}
