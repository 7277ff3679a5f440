//! What a moving avatar must heed: the ground, and where the others were as the tick began.

use ecotone_contract::Vector;

use crate::{
    land::{
        placed_map::{Obstacles, Shape},
        terrain::Terrain,
    },
    scenario::avatars::Movement,
};

/// An avatar that can move, as others see it.
#[derive(Clone, Copy)]
pub(super) struct MovingAvatar {
    /// Its place among the avatars.
    pub number: usize,
    pub place: Vector,
    pub target: Option<Vector>,
    pub radius: f32,
}

/// The bodies, from west to east.
pub(super) struct Traffic {
    bodies: Vec<MovingAvatar>,
    widest: f32,
}

impl Traffic {
    pub fn new(mut bodies: Vec<MovingAvatar>) -> Self {
        bodies.sort_by(|one, other| one.place.x.total_cmp(&other.place.x));
        Self { widest: bodies.iter().map(|body| body.radius).fold(0.0, f32::max), bodies }
    }
}

pub(super) struct Surroundings<'a> {
    /// Of the avatar that is surrounded.
    pub number: usize,
    pub movement: &'a Movement,
    pub traffic: &'a Traffic,
    pub obstacles: &'a Obstacles,
    pub terrain: &'a Terrain,
}

impl Surroundings<'_> {
    pub fn is_clear(&self, from: Vector, to: Vector) -> bool {
        self.obstacles.is_clear(from, to, self.movement.clearance)
    }

    pub fn grounded(&self, point: Vector) -> Vector {
        Vector { y: self.terrain.ground_at(point), ..point }
    }

    /// Whether this step, on the way to `target`, would take it too near another.
    pub fn is_crowded(&self, from: Vector, to: Vector, target: Vector) -> bool {
        self.in_the_way(from, to, target).next().is_some()
    }

    /// Whether one of those stands too near the target too.
    pub fn is_taken(&self, from: Vector, to: Vector, target: Vector) -> bool {
        self.in_the_way(from, to, target).any(|(other, room)| other.target.is_none() && room.holds(target))
    }

    /// Each with the room that it is to be left.
    fn in_the_way(
        &self,
        from: Vector,
        to: Vector,
        target: Vector,
    ) -> impl Iterator<Item = (&MovingAvatar, Shape)> {
        let bodies = &self.traffic.bodies;
        let reach = self.traffic.widest + self.movement.radius;
        let first = bodies.partition_point(|body| body.place.x < from.x.min(to.x) - reach);
        let near = bodies[first..].iter().take_while(move |body| body.place.x <= from.x.max(to.x) + reach);
        near.filter(|other| other.number != self.number).filter_map(move |other| {
            // Two that are bound for places close together squeeze in, down to half their usual distance.
            let usual = self.movement.radius + other.radius;
            let apart = other.target.unwrap_or(other.place).ground_distance(target);
            let room = Shape::disc(other.place, (apart * 0.95).clamp(usual / 2.0, usual));
            // Spawners are shared, so two may overlap. They can always part.
            let step = to - from;
            let towards = other.place - from;
            (step.x * towards.x + step.z * towards.z > 0.0 && room.meets(from, to)).then_some((other, room))
        })
    }
}
