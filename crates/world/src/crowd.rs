//! A species as others see it. Passes read this while they write the animals, so their order cannot matter.

use std::sync::OnceLock;

use ecotone_contract::{ActionKind, AgentId, Flags, Vector};
use rustc_hash::FxHashMap;

use crate::{
    animal::Animal,
    herd::gathered,
    leg::Leg,
    locator::{Locator, Spot},
    regions::{Regions, spacing},
};

/// Most searches end this close to where they start, so they look here first.
const CLOSE_BY: f32 = 6.0;
/// A crowd is dense if its [`spacing`] is less than this, or if it is so heaped that [`Regions::crowding`] is more
/// than that. Its searches then cost more than drawing up fine regions at every tick does.
const DENSE_SPACING: f32 = 3.0;
const DENSE_CROWDING: u64 = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presence {
    pub leg: Leg,
    pub flags: Flags,
    pub alive: bool,
    /// Already fleeing or making for a burrow.
    pub alarmed: bool,
    pub id: AgentId,
}

impl Presence {
    #[inline]
    pub fn of(animal: &Animal) -> Self {
        Self {
            leg: animal.leg,
            flags: if animal.alive { animal.flags } else { Flags::default() },
            alive: animal.alive,
            alarmed: matches!(animal.doing(), Some(ActionKind::Flee | ActionKind::Hide)),
            id: animal.id,
        }
    }

    #[inline]
    pub fn is_visible(&self) -> bool {
        self.alive & !self.flags.has(Flags::HIDDEN)
    }

    /// A male that is ready to mate. Nobody becomes one between two sorts.
    #[inline]
    fn is_suitor(&self) -> bool {
        self.flags.has(Flags::READY) & !self.flags.has(Flags::FEMALE)
    }

    /// The most that it moves along an axis in a tick.
    #[inline]
    pub fn pace(&self) -> f32 {
        self.leg.velocity.x.abs().max(self.leg.velocity.z.abs())
    }
}

/// A member that a search has found.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Found {
    pub distance: f32,
    pub index: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Crowd {
    /// In the order of the herd.
    pub members: Vec<Presence>,
    /// Its order is the order of storage, which breaks ties. So the size of its regions is part of every history.
    living: Locator,
    /// Stands in for `living` in searches, while the crowd is dense.
    fine: Option<Locator>,
    /// Scent carries far, and most of those within its reach are of no interest.
    suitors: Locator,
    /// Each member's index by its id. Only a dense crowd makes it, when it is first needed after a sort.
    indices: OnceLock<FxHashMap<AgentId, u32>>,
    sorted_at: u32,
    /// The greatest [`Presence::pace`] since then.
    pub fastest: f32,
    /// Whether distances count height.
    is_deep: bool,
}

impl Crowd {
    pub fn new(is_deep: bool) -> Self {
        Self { is_deep, ..Self::default() }
    }

    /// Puts the living into their regions, and returns their indices in that order.
    pub fn sort(&mut self, size: [usize; 2], tick: u32) -> &[u32] {
        let (living, suitors) = self.survey(tick);
        self.living.draw_up(size, &living);
        self.indices.take();
        if spacing(size, living.len()) < DENSE_SPACING || self.living.regions.crowding() > DENSE_CROWDING {
            self.fine.get_or_insert_default().draw_up_finely(size, &living);
            self.suitors.draw_up_finely(size, &suitors);
        } else {
            self.fine = None;
            self.suitors.draw_up(size, &suitors);
        }
        &self.living.order
    }

    /// Whether its members are packed so closely that a search must not take in all that are within its reach.
    pub fn is_dense(&self) -> bool {
        self.fine.is_some()
    }

    /// Finds the members of a dense crowd afresh, so that a search need not allow for how far they may have gone.
    /// What searches find stays the same.
    pub fn follow(&mut self, size: [usize; 2], tick: u32) {
        if self.is_dense() {
            let (living, suitors) = self.survey(tick);
            self.fine.get_or_insert_default().draw_up_finely(size, &living);
            self.suitors.draw_up_finely(size, &suitors);
        }
    }

    /// Where the living are, and the suitors among them. Drift is reckoned from here on.
    fn survey(&mut self, tick: u32) -> (Vec<Spot>, Vec<Spot>) {
        let (mut living, mut suitors, mut fastest) =
            (Vec::with_capacity(self.members.len()), Vec::new(), 0.0);
        for (index, member) in (0..).zip(&self.members).filter(|(_, member)| member.alive) {
            let place = member.leg.at(tick);
            living.push((index, [place.x, place.z]));
            suitors.extend(member.is_suitor().then_some((index, [place.x, place.z])));
            fastest = if member.pace() > fastest { member.pace() } else { fastest };
        }
        (self.sorted_at, self.fastest) = (tick, fastest);
        (living, suitors)
    }

    /// The locator to search among all the living.
    #[inline(always)]
    fn everybody(&self) -> &Locator {
        self.fine.as_ref().unwrap_or(&self.living)
    }

    /// Those that the living were last put into.
    pub fn regions(&self) -> &Regions {
        &self.living.regions
    }

    /// Drops the dead, and stores the rest in the order that [`Crowd::sort`] has just returned.
    pub fn renumber(&mut self) {
        self.indices.take();
        let mut numbers = vec![0; self.members.len()];
        self.members = gathered(&self.members, &self.living.order);
        for (index, number) in self.living.order.iter_mut().zip(0..) {
            numbers[std::mem::replace(index, number) as usize] = number;
        }
        self.suitors.order = gathered(&numbers, &self.suitors.order);
        if let Some(fine) = &mut self.fine {
            fine.order = gathered(&numbers, &fine.order);
        }
    }

    #[inline]
    pub fn update(&mut self, index: usize, animal: &Animal) {
        self.members[index] = Presence::of(animal);
        self.fastest = self.fastest.max(self.members[index].pace());
    }

    /// Shows `visit` each member within `reach`, whether it can be seen or not.
    #[inline(always)]
    pub fn each_within(&self, point: Vector, reach: f32, tick: u32, visit: impl FnMut(Found, &Presence)) {
        self.each_among(self.everybody(), point, reach, tick, visit);
    }

    #[inline(always)]
    fn each_among(
        &self,
        locator: &Locator,
        point: Vector,
        reach: f32,
        tick: u32,
        mut visit: impl FnMut(Found, &Presence),
    ) {
        let drift = self.fastest * (tick - self.sorted_at) as f32 + 0.01;
        locator.each_near(point, reach, drift, |index| {
            let member = &self.members[index];
            let place = member.leg.at(tick);
            let distance = if self.is_deep { (place - point).length() } else { place.ground_distance(point) };
            if distance <= reach {
                visit(Found { distance, index }, member);
            }
        });
    }

    /// The nearest `most` within `reach` that can be seen and are `wanted`, nearest first.
    pub fn nearest_few(
        &self,
        point: Vector,
        reach: f32,
        tick: u32,
        most: usize,
        wanted: impl Fn(&Presence) -> bool,
    ) -> Vec<Found> {
        let mut all = Vec::new();
        for reach in widening_from(self.everybody().first_reach.unwrap_or(CLOSE_BY), reach) {
            all.clear();
            self.each_within(point, reach, tick, |found, member| {
                all.extend((member.is_visible() && wanted(member)).then_some(found));
            });
            if all.len() >= most {
                break;
            }
        }
        all.sort_unstable_by_key(|found| (found.distance.to_bits(), found.index));
        all.truncate(most);
        all
    }

    /// The first of [`Crowd::nearest_few`].
    #[inline(always)]
    pub fn nearest(
        &self,
        point: Vector,
        reach: f32,
        tick: u32,
        wanted: impl Fn(&Presence) -> bool,
    ) -> Option<Found> {
        self.nearest_among(self.everybody(), point, [CLOSE_BY, reach], tick, wanted)
    }

    /// The same where there is seldom any, so that looking close by first would be looking twice.
    #[inline(always)]
    pub fn nearest_rare(&self, point: Vector, reach: f32, tick: u32) -> Option<Found> {
        self.nearest_among(self.everybody(), point, [reach, reach], tick, |_| true)
    }

    /// The same among the males that are ready to mate.
    pub fn nearest_suitor(
        &self,
        point: Vector,
        reach: f32,
        tick: u32,
        wanted: impl Fn(&Presence) -> bool,
    ) -> Option<Found> {
        let reaches = [reach / 2.0, reach];
        self.nearest_among(&self.suitors, point, reaches, tick, |member| member.is_suitor() && wanted(member))
    }

    /// Looks ever further, from the `first` reach or a fine locator's own, out to the `last`.
    #[inline(always)]
    fn nearest_among(
        &self,
        locator: &Locator,
        point: Vector,
        [first, last]: [f32; 2],
        tick: u32,
        wanted: impl Fn(&Presence) -> bool,
    ) -> Option<Found> {
        let mut best = None;
        for reach in widening_from(locator.first_reach.unwrap_or(first), last) {
            self.each_among(locator, point, reach, tick, |found, member| {
                if member.is_visible() && wanted(member) && best.is_none_or(|best| found < best) {
                    best = Some(found);
                }
            });
            if best.is_some() {
                break;
            }
        }
        best
    }

    /// The member with this id, if it can be seen and is within `reach`. `hint` is an index to try first.
    #[inline]
    pub fn find(
        &self,
        id: AgentId,
        hint: &mut u32,
        point: Vector,
        reach: f32,
        tick: u32,
    ) -> Option<(usize, &Presence)> {
        if self.members.get(*hint as usize).is_none_or(|member| member.id != id) {
            *hint = self.index_of(id, point, reach, tick)?;
        }
        let member = &self.members[*hint as usize];
        (member.is_visible() && member.leg.at(tick).ground_distance(point) <= reach)
            .then_some((*hint as usize, member))
    }

    /// It may be absent for a member that is hidden or beyond `reach`.
    fn index_of(&self, id: AgentId, point: Vector, reach: f32, tick: u32) -> Option<u32> {
        if self.is_dense() {
            let list = || self.members.iter().map(|member| member.id).zip(0..).collect();
            return self.indices.get_or_init(list).get(&id).copied();
        }
        let is_it = |member: &Presence| member.id == id;
        // Most that are looked for from afar are suitors.
        let courted = (reach > 2.0 * CLOSE_BY).then(|| self.nearest_suitor(point, reach, tick, is_it));
        Some(courted.flatten().or_else(|| self.nearest(point, reach, tick, is_it))?.index as u32)
    }
}

/// The reaches to try, in turn, on the way out to `reach`.
#[inline(always)]
pub(crate) fn widening(reach: f32) -> impl Iterator<Item = f32> {
    widening_from(CLOSE_BY, reach)
}

#[inline(always)]
pub(crate) fn widening_from(first: f32, reach: f32) -> impl Iterator<Item = f32> {
    // Half of a tiny reach is 0, which doubling would never leave.
    let first = reach.min(first.max(f32::MIN_POSITIVE));
    std::iter::successors(Some(first), move |&tried| (tried < reach).then(|| reach.min(2.0 * tried)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn searches_find_what_brute_force_finds_however_far_members_have_moved(
            journeys in prop::collection::vec((prop::array::uniform4(0.0..53_f32), 1.0..60_f32), 0..200),
            (x, z, reach, tick, most) in (0.0..53_f32, 0.0..53_f32, 0.0..40_f32, 0..12_u32, 1..200_usize),
            // At a fiftieth of the size, most crowds are dense.
            shrink in prop::sample::select(vec![1.0, 0.02_f32]),
        ) {
            let members = (0..).zip(journeys).map(|(id, ([x0, z0, x1, z1], ticks))| Presence {
                leg: Leg::between(Vector::new(x0, 0.0, z0) * shrink, Vector::new(x1, 0.0, z1) * shrink, 0, ticks),
                flags: [Flags::HIDDEN, Flags::READY, Flags::READY | Flags::FEMALE, Flags::default()][id as usize % 4],
                alive: id % 7 > 0,
                alarmed: false,
                id: AgentId(id),
            });
            let (mut crowd, point) = (Crowd { members: members.collect(), ..Crowd::default() }, Vector::new(x, 0.0, z) * shrink);
            let size = [(53.0 * shrink) as usize + 1; 2];
            crowd.sort(size, 0);
            prop_assert!(crowd.is_dense() || shrink == 1.0 || crowd.members.len() < 100);
            if most % 2 == 0 {
                crowd.renumber();
            }
            if most % 3 == 0 {
                crowd.follow(size, tick / 2);
            }

            let visible = crowd.members.iter().enumerate().filter(|(_, member)| member.is_visible());
            let measured = visible.map(|(index, member)| Found { distance: member.leg.at(tick).ground_distance(point), index });
            let mut expected: Vec<_> = measured.filter(|found| found.distance <= reach).collect();
            expected.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            let suitor = expected.iter().find(|found| crowd.members[found.index].is_suitor());
            prop_assert_eq!(crowd.nearest_suitor(point, reach, tick, |_| true), suitor.copied());
            for (index, member) in crowd.members.iter().enumerate().take(5) {
                let found = crowd.find(member.id, &mut 0, point, reach, tick).map(|(index, _)| index);
                prop_assert_eq!(found, expected.iter().any(|one| one.index == index).then_some(index));
            }
            expected.truncate(most);
            prop_assert_eq!(crowd.nearest(point, reach, tick, |_| true), expected.first().copied());
            prop_assert_eq!(crowd.nearest_few(point, reach, tick, most, |_| true), expected);
        }
    }
}
