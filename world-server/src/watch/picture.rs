//! One state of a world, in the wire's units.

use ecotone_contract::{Vector, internal::AvatarFigure};
use ecotone_proto::v1;
use ecotone_world::{World, WorldError, internal::AnimalStatus};

use super::{annals::History, avatars::Numbering};

pub(super) const POSITION_UNIT: f32 = 1.0 / 64.0;

/// In the order of their numbers, from 1.
pub(super) const ATTRIBUTES: [v1::Attribute; 5] = {
    use v1::Attribute::*;
    [Coat, Energy, Action, Controller, Vision]
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    pub id: u64,
    pub species: u8,
    pub flags: u32,
    pub position: [i32; 3],
    /// East and north.
    pub heading: [f32; 2],
    /// One for each of [`ATTRIBUTES`].
    pub attributes: [u32; 5],
}

/// A plant that is being eaten.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bite {
    pub tile: u32,
    pub left: u32,
    pub position: [i32; 3],
}

/// Once it is [sorted](Picture::sort), every list is in ascending order.
#[derive(Debug, Default)]
pub(crate) struct Picture {
    pub(super) figures: Vec<Figure>,
    pub(super) plants: Vec<u32>,
    pub(super) bites: Vec<Bite>,
    /// Each with its number, which sorting gives it.
    pub(super) avatars: Vec<(u64, AvatarFigure)>,
    pub(super) news: News,
}

/// What goes into the last part of a frame.
#[derive(Debug, Default)]
pub(super) struct News {
    pub census: v1::Census,
    pub history: History,
    pub flocks: Vec<v1::FlockMeasures>,
    /// The latest, oldest first.
    pub messages: Vec<v1::Delivery>,
    pub transport: v1::Transport,
    /// How often a recording has gone to another tick.
    pub seeks: u64,
}

pub(super) fn quantised(position: Vector) -> [i32; 3] {
    // Not `round`, which is a call on processors without SSE4.
    <[f32; 3]>::from(position).map(|length| (length / POSITION_UNIT + 0.5_f32.copysign(length)) as i32)
}

impl Picture {
    /// The only part that is done on the world's thread.
    pub(super) fn take(world: &World, news: News) -> Result<Self, WorldError> {
        let mut figures = Vec::with_capacity(news.census.animals.iter().sum::<u64>() as usize);
        let (mut bites, whole) = (Vec::new(), |value: f32, scale: f32| (value * scale + 0.5) as u32);
        world.inspect().each_figure(
            |figure, AnimalStatus { coat, energy, action, controller, vision, bite, .. }| {
                let action = action.map_or(0, |kind| v1::ActionKind::from(kind) as u32);
                let attributes =
                    [whole(coat, 100.0), whole(energy, 100.0), action, controller, whole(vision, 10.0)];
                let position = quantised(world.inspect().before_rounding(figure.position, POSITION_UNIT));
                let (id, flags) = (figure.id.0, figure.flags.bits());
                figures.push(Figure {
                    id,
                    species: figure.species,
                    flags,
                    position,
                    heading: figure.heading,
                    attributes,
                });
                bites.extend(bite.map(|(tile, left)| Bite { tile, left: whole(left, 100.0), position }));
            },
        )?;
        let avatars = world.avatars().figures().into_iter().map(|avatar| (0, avatar)).collect();
        Ok(Self { figures, plants: world.inspect().plant_tiles(), bites, avatars, news })
    }

    pub(super) fn sort(&mut self, numbering: &mut Numbering) {
        if !self.figures.is_sorted_by_key(|figure| figure.id) {
            self.figures.sort_by_cached_key(|figure| figure.id);
        }
        self.plants.sort_unstable();
        self.bites.sort_unstable_by_key(|bite| (bite.tile, bite.left));
        self.bites.dedup_by_key(|bite| bite.tile);
        numbering.number(&mut self.avatars);
    }

    pub(super) fn tick(&self) -> u64 {
        self.news.census.tick
    }
}
