//! A species as others see it. Passes read this while they write the animals, so their order cannot matter.

use ecotone_contract::{ActionKind, AgentId, Flags, Vector};
use rayon::prelude::*;
use wide::f32x8;

use crate::{
    animal::Animal,
    herd::SHARE,
    leg::Leg,
    regions::{NOWHERE, Regions},
};

const LANES: usize = 8;
/// Most searches end this close to where they start, so they look here first.
const CLOSE_BY: f32 = 6.0;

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
    regions: Regions,
    /// The members' indices, region by region.
    order: Vec<u32>,
    /// Where each of `order` was when they were sorted, and then [`LANES`] of padding.
    east: Vec<f32>,
    north: Vec<f32>,
    sorted_at: u32,
    /// The greatest [`Presence::pace`] since then.
    pub fastest: f32,
}

impl Crowd {
    /// Puts the living into their regions, and returns their indices in that order.
    pub fn sort(&mut self, size: [usize; 2], tick: u32) -> &[u32] {
        self.regions.resize(size, self.members.len());
        let survey = |member: &Presence| {
            let place = member.leg.at(tick);
            (if member.alive { self.regions.key(place) } else { NOWHERE }, [place.x, place.z, member.pace()])
        };
        let (mut keys, mut states) = (Vec::new(), Vec::new());
        self.members.par_iter().with_min_len(SHARE).map(survey).unzip_into_vecs(&mut keys, &mut states);
        self.order = self.regions.sort(&keys);
        let places = self.order.par_iter().with_min_len(SHARE).map(|&index| states[index as usize]);
        places.map(|[x, z, _]| (x, z)).unzip_into_vecs(&mut self.east, &mut self.north);
        self.east.extend([0.0; LANES]);
        self.north.extend([0.0; LANES]);
        self.fastest = states.iter().fold(0.0, |most, &[.., pace]| if pace > most { pace } else { most });
        self.sorted_at = tick;
        &self.order
    }

    /// Drops the dead, and stores the rest in the order that [`Crowd::sort`] has just returned.
    pub fn renumber(&mut self) {
        self.members =
            self.order.par_iter().with_min_len(SHARE).map(|&index| self.members[index as usize]).collect();
        self.order.iter_mut().zip(0..).for_each(|(index, slot)| *index = slot);
    }

    #[inline]
    pub fn update(&mut self, index: usize, animal: &Animal) {
        self.members[index] = Presence::of(animal);
        self.fastest = self.fastest.max(self.members[index].pace());
    }

    /// Shows `visit` each member within `reach` on the map, whether it can be seen or not.
    #[inline(always)]
    pub fn each_within(&self, point: Vector, reach: f32, tick: u32, mut visit: impl FnMut(Found, &Presence)) {
        // Eight at a time, by where they were: only those that may have come within reach are read.
        let drift = self.fastest * (tick - self.sorted_at) as f32 + 0.01;
        let gaps = |all: &[f32], first: usize, from: f32| {
            let eight = f32x8::from_array(std::array::from_fn(|lane| all[first..first + LANES][lane]));
            ((eight - from).abs() - drift).fast_max(f32x8::ZERO)
        };
        for stretch in self.regions.around(point, reach + drift) {
            let mut first = stretch.start;
            // An empty stretch gets one round too, which is cheaper than a branch that guesses wrong.
            loop {
                let (east, north) = (gaps(&self.east, first, point.x), gaps(&self.north, first, point.z));
                let near = (east * east + north * north).simd_le(f32x8::splat(reach * reach)).to_bitmask();
                let mut lanes = near & ((1 << (stretch.end - first).min(LANES)) - 1);
                while lanes != 0 {
                    let index = self.order[first + lanes.trailing_zeros() as usize] as usize;
                    let member = &self.members[index];
                    let distance = member.leg.at(tick).ground_distance(point);
                    if distance <= reach {
                        visit(Found { distance, index }, member);
                    }
                    lanes &= lanes - 1;
                }
                first += LANES;
                if first >= stretch.end {
                    break;
                }
            }
        }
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
        for reach in widening(reach) {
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
        let mut best = None;
        for reach in widening(reach) {
            self.each_within(point, reach, tick, |found, member| {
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
            *hint = self.nearest(point, reach, tick, |member| member.id == id)?.index as u32;
        }
        let member = &self.members[*hint as usize];
        (member.is_visible() && member.leg.at(tick).ground_distance(point) <= reach)
            .then_some((*hint as usize, member))
    }
}

/// The reaches to try, in turn, on the way out to `reach`.
#[inline(always)]
pub(crate) fn widening(reach: f32) -> impl Iterator<Item = f32> {
    std::iter::successors(Some(reach.min(CLOSE_BY)), move |&tried| {
        (tried < reach).then(|| reach.min(2.0 * tried))
    })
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
        ) {
            let members = (0..).zip(journeys).map(|(id, ([x0, z0, x1, z1], ticks))| Presence {
                leg: Leg::between(Vector::new(x0, 0.0, z0), Vector::new(x1, 0.0, z1), 0, ticks),
                flags: if id % 5 == 0 { Flags::HIDDEN } else { Flags::default() },
                alive: id % 7 > 0,
                alarmed: false,
                id: AgentId(id),
            });
            let (mut crowd, point) = (Crowd { members: members.collect(), ..Crowd::default() }, Vector::new(x, 0.0, z));
            crowd.sort([53, 53], 0);

            let visible = crowd.members.iter().enumerate().filter(|(_, member)| member.is_visible());
            let measured = visible.map(|(index, member)| Found { distance: member.leg.at(tick).ground_distance(point), index });
            let mut expected: Vec<_> = measured.filter(|found| found.distance <= reach).collect();
            expected.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            expected.truncate(most);
            prop_assert_eq!(crowd.nearest(point, reach, tick, |_| true), expected.first().copied());
            prop_assert_eq!(crowd.nearest_few(point, reach, tick, most, |_| true), expected);
        }
    }
}
