//! A species as others see it. Passes read this while they write the animals, so their order cannot matter.

use ecotone_contract::{ActionKind, AgentId, Flags, Vector};

use crate::{animal::Animal, leg::Leg, regions::Regions};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presence {
    pub leg: Leg,
    pub flags: Flags,
    /// Alive and not in a burrow.
    pub visible: bool,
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
            visible: animal.alive && !animal.is(Flags::HIDDEN),
            alarmed: matches!(animal.doing(), Some(ActionKind::Flee | ActionKind::Hide)),
            id: animal.id,
        }
    }

    #[inline]
    pub fn pace_squared(&self) -> f32 {
        self.leg.velocity.x * self.leg.velocity.x + self.leg.velocity.z * self.leg.velocity.z
    }
}

#[derive(Debug, Default)]
pub(crate) struct Crowd {
    /// In the order of the herd.
    pub members: Vec<Presence>,
    pub regions: Regions,
    /// The tick at which the members were put into their regions.
    pub sorted_at: u32,
    /// The greatest distance that any has covered in one tick since then.
    pub fastest: f32,
}

impl Crowd {
    #[inline]
    pub fn update(&mut self, index: usize, animal: &Animal) {
        self.members[index] = Presence::of(animal);
        self.fastest = self.fastest.max(self.members[index].pace_squared().sqrt());
    }

    /// Stretches of `members`, each with the index of its first, that hold all who are within `reach`.
    #[inline]
    pub fn stretches(
        &self,
        point: Vector,
        reach: f32,
        tick: u32,
    ) -> impl Iterator<Item = (usize, &[Presence])> {
        let drift = self.fastest * (tick - self.sorted_at) as f32 + 0.01;
        self.regions.around(point, reach + drift).map(|range| (range.start, &self.members[range]))
    }

    /// Shows `visit` the index and squared distance of each member within `reach`, seen or not.
    #[inline]
    pub fn each_within(
        &self,
        point: Vector,
        reach: f32,
        tick: u32,
        mut visit: impl FnMut(usize, &Presence, f32),
    ) {
        for (first, stretch) in self.stretches(point, reach, tick) {
            for (offset, member) in stretch.iter().enumerate() {
                let away = member.leg.at(tick) - point;
                let distance_squared = away.x * away.x + away.z * away.z;
                if distance_squared <= reach * reach {
                    visit(first + offset, member, distance_squared);
                }
            }
        }
    }

    /// The member with this id, if it can be seen and is within `reach`.
    #[inline]
    pub fn find(&self, id: AgentId, point: Vector, reach: f32, tick: u32) -> Option<(usize, &Presence)> {
        let index = self.stretches(point, reach, tick).find_map(|(first, stretch)| {
            stretch.iter().position(|member| member.id == id).map(|offset| first + offset)
        })?;
        let member = &self.members[index];
        (member.visible && member.leg.at(tick).ground_distance(point) <= reach).then_some((index, member))
    }
}
