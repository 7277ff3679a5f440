//! Gives every agent of an unsettled species a controller, with as few moves as will do.

use ecotone_contract::{AgentId, SpeciesId};
use ecotone_world::Control;
use rustc_hash::FxHashMap;

use super::{Amount, Reservation, Roster, Unrest, Want};
use crate::ClientId;

/// The control of an agent that has yet to be given one. No client has this number.
pub(crate) const NOBODY: Control = Control::new(ClientId::MAX, 0);

/// A living agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resident {
    pub id: AgentId,
    /// For one that is on its way to another controller, that one's.
    pub control: Control,
    pub is_juvenile: bool,
    pub age_seconds: f32,
}

/// The agents of one species, on their way to their controllers.
struct Dealing<'a> {
    species: SpeciesId,
    /// Those that nobody has reserved.
    free: Vec<Resident>,
    returning: &'a FxHashMap<AgentId, ClientId>,
    moves: &'a mut FxHashMap<AgentId, Control>,
}

impl Roster {
    /// The agents whose control changes, with the new one. The result depends on the clients' names and claims, and
    /// only between equal names on the order in which they joined.
    pub fn share_out(
        &mut self,
        residents: impl Fn(SpeciesId) -> Vec<Resident>,
    ) -> FxHashMap<AgentId, Control> {
        let unrest = std::mem::replace(&mut self.unrest, vec![Unrest::None; self.names.len()]);
        let unsettled = (0..).zip(unrest).filter(|&(_, unrest)| unrest != Unrest::None);
        let unsettled: Vec<_> =
            unsettled.map(|(species, unrest)| (species, unrest, residents(species))).collect();
        for one in unsettled.iter().flat_map(|(.., residents)| residents) {
            self.departures.note_agent(one.control.controller, one.id);
        }
        let (returning, mut moves) = (self.departures.take_returning(), FxHashMap::default());
        for (species, unrest, free) in unsettled {
            let mut wants: Vec<_> = self.wants(species).collect();
            wants.sort_by_key(|(member, _)| &member.identity.name);
            let wants: Vec<_> = wants.into_iter().map(|(_, &want)| want).collect();
            let mut dealing = Dealing { species, free, returning: &returning, moves: &mut moves };
            self.reserve(&mut dealing, &wants);
            dealing.divide(&wants, unrest);
        }
        moves
    }

    /// Fills the counts, and takes all that are reserved out of the free.
    fn reserve(&mut self, dealing: &mut Dealing, wants: &[Want]) {
        let species = dealing.species;
        let mut gaps: Vec<_> = wants
            .iter()
            .filter_map(|want| {
                if let Amount::Count(count) = want.amount { Some((want.control, count)) } else { None }
            })
            .collect();
        let places: FxHashMap<_, _> =
            gaps.iter().zip(0..).map(|(gap, place)| (gap.0.controller, place)).collect();
        for held in self.reserved.values().filter(|held| held.species == species && held.is_counted) {
            places.get(&held.control.controller).inspect(|&&place: &&usize| gaps[place].1 -= 1);
        }

        let mut candidates: Vec<_> =
            dealing.free.iter().filter(|one| !self.reserved.contains_key(&one.id)).collect();
        candidates.retain(|one| {
            let Some(client) = dealing.returning.get(&one.id) else { return true };
            let reservation = match places.get(client).map(|&place| &mut gaps[place]) {
                Some((control, gap)) if *gap > 0 => {
                    *gap -= 1;
                    Some(Reservation { control: *control, species, is_counted: true })
                }
                // The young of those that it had claimed by id.
                _ => (self.members.get(client))
                    .filter(|member| member.wants.is_empty() && member.identity.most_agents().is_none())
                    .and_then(|member| {
                        Some(Reservation { control: member.by_id?, species, is_counted: false })
                    }),
            };
            self.reserved.extend(reservation.map(|reservation| (one.id, reservation)));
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

        dealing.free.retain(|one| {
            let Some(&Reservation { control, .. }) = self.reserved.get(&one.id) else { return true };
            dealing.moves.extend((control != one.control).then_some((one.id, control)));
            false
        });
    }
}

impl Dealing<'_> {
    /// Shares the free among the shares, and leaves the rest to the server.
    fn divide(mut self, wants: &[Want], unrest: Unrest) {
        let (controls, mut room) = quotas(wants, self.free.len());
        let places: FxHashMap<_, _> =
            controls.iter().zip(0..).map(|(control, place)| (control.controller, place)).collect();
        let place_of = |client: &ClientId| places.get(client).copied();
        let home_of = |one: &Resident| self.returning.get(&one.id).and_then(place_of);
        // Multiples of the golden ratio fall evenly, so that no share favours a region or an age. Those that are
        // coming home go first, since the last are the ones that find no room.
        self.free
            .sort_by_cached_key(|one| (home_of(one).is_none(), one.id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        let mut homeless = Vec::new();
        for one in &self.free {
            let stays = |&place: &usize| room[place] > 0 || unrest == Unrest::Placing;
            match home_of(one).or_else(|| place_of(&one.control.controller).filter(stays)) {
                Some(place) => {
                    room[place] = room[place].saturating_sub(1);
                    self.moves.extend((controls[place] != one.control).then_some((one.id, controls[place])));
                }
                None => homeless.push(one.id),
            }
        }
        let vacancies =
            controls.into_iter().zip(room).flat_map(|(control, room)| std::iter::repeat_n(control, room));
        self.moves.extend(homeless.into_iter().zip(vacancies));
    }
}

/// The control of each share and then of the server, and how many of `agents` are each one's due.
fn quotas(wants: &[Want], agents: usize) -> (Vec<Control>, Vec<usize>) {
    let shares = || {
        wants.iter().filter_map(|want| {
            if let Amount::Share(share) = want.amount { Some((want.control, share)) } else { None }
        })
    };
    let stated: f64 = shares().map(|(_, share)| share).sum();
    let even = (1.0 - stated).max(0.0) / shares().filter(|&(_, share)| share == 0.0).count().max(1) as f64;
    let (mut total, mut dealt) = (0.0, 0);
    let fractions =
        shares().map(|(control, share)| (control, if share > 0.0 { share / stated.max(1.0) } else { even }));
    let quota = |(control, fraction): (Control, f64)| {
        total += fraction;
        // Shares come as f32, and ten tenths must leave nobody over.
        let up_to = if total > 1.0 - 1e-6 { agents } else { (total * agents as f64).round() as usize };
        (control, up_to - std::mem::replace(&mut dealt, up_to))
    };
    fractions.chain([(Control::default(), 1.0)]).map(quota).unzip()
}
