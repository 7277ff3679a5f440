//! Avatars: bodies that clients make and give orders to. They are known by name and kept in the order of their
//! names, so it does not matter in which order those of different clients are made or told.

mod avatar;
mod drive;
mod grid;
mod orders;
mod plan;
mod traffic;

use std::{collections::BTreeMap, sync::Arc};

use ecotone_contract::{AvatarFigure, Scenery, Vector};
use serde::{Deserialize, Serialize};

use self::traffic::{Body, Surroundings, Traffic};
pub use self::{
    avatar::{Avatar, Camera},
    orders::{Adjustment, Creation, Order},
};
use crate::{World, scenario::parts::AvatarSettings};

const MOST_AVATARS: usize = 4096;
/// Once routes have taken so many cells in one tick, the rest wait for the next. So no client can stall the world.
const CELLS_PER_TICK: usize = 1_000_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Fleet {
    pub avatars: BTreeMap<Arc<str>, Avatar>,
    /// Apart from the avatars, since the state hash leaves them out.
    owners: BTreeMap<Arc<str>, String>,
}

/// How a move ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// Exactly at its target.
    Target,
    /// At the nearest point to its target that a route leads to.
    Nearest,
    /// Where the avatar had stopped getting anywhere.
    Stuck,
}

/// A kind of avatar.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AvatarType {
    /// Such as `Tractor`.
    pub name: String,
    /// In units a second. 0 if it cannot move.
    pub top_speed: f32,
    /// As they are on a new avatar.
    pub cameras: Vec<Camera>,
}

#[doc(hidden)]
impl World {
    /// What its map places, and how things look.
    pub fn scenery(&self) -> &Arc<Scenery> {
        &self.site.scenery
    }

    /// The places at which avatars can start, with their names.
    pub fn spawners(&self) -> impl Iterator<Item = (&str, Vector)> {
        self.site.spawners.iter().map(|(name, &place)| (&**name, place))
    }

    /// The kinds of avatar that it can make.
    pub fn avatar_types(&self) -> Vec<AvatarType> {
        let describe = |(name, kind): (&String, &AvatarSettings)| AvatarType {
            name: name.clone(),
            top_speed: kind.movement.as_ref().map_or(0.0, |movement| movement.speed),
            cameras: kind.cameras.iter().map(Camera::new).collect(),
        };
        self.scenario.catalogue.avatars.iter().map(describe).collect()
    }

    /// The avatar of this name.
    pub fn avatar(&self, name: &str) -> Option<&Avatar> {
        self.fleet.avatars.get(name)
    }

    /// The name of each avatar, and its [`Creation::owner`].
    pub fn avatar_owners(&self) -> &BTreeMap<Arc<str>, String> {
        &self.fleet.owners
    }

    /// The avatars, as a watcher sees them.
    pub fn avatar_figures(&self) -> Vec<AvatarFigure> {
        let figure = |(name, avatar): (&Arc<str>, &Avatar)| {
            let mut figure = AvatarFigure::default();
            (figure.name, figure.label, figure.text) =
                (name.clone(), avatar.label.clone(), avatar.text.clone());
            (figure.kind, figure.colour) = (avatar.kind, avatar.colour);
            (figure.position, figure.heading) = (avatar.position, avatar.heading);
            figure
        };
        self.fleet.avatars.iter().map(figure).collect()
    }

    /// The avatars whose moves ended in the last step.
    pub fn arrivals(&self) -> &[(Arc<str>, Arrival)] {
        &self.arrivals
    }

    pub(crate) fn step_avatars(&mut self) {
        self.arrivals.clear();
        if self.fleet.avatars.values().all(|avatar| avatar.journey.is_none()) {
            return;
        }
        self.plan_routes();
        let (types, avatars) = (&self.scenario.catalogue.avatars, &mut self.fleet.avatars);
        let movement = |avatar: &Avatar| types[usize::from(avatar.kind)].movement.as_ref();
        let bodies = avatars.values().enumerate().filter_map(|(number, avatar)| {
            let target = avatar.journey.as_ref().map(|journey| journey.target);
            Some(Body { number, place: avatar.position.flat(), target, radius: movement(avatar)?.radius })
        });
        let (traffic, obstacles, terrain) =
            (&Traffic::new(bodies.collect()), &self.site.obstacles, &*self.stage.terrain);
        for (number, (name, avatar)) in avatars.iter_mut().enumerate() {
            let Some(movement) = movement(avatar) else { continue };
            let around = Surroundings { number, movement, traffic, obstacles, terrain };
            if let Some(arrival) = drive::drive(avatar, &around, self.stage.clock) {
                (avatar.journey, avatar.speed) = (None, 0.0);
                self.arrivals.push((name.clone(), arrival));
            }
        }
    }

    /// For those that have waited longest.
    fn plan_routes(&mut self) {
        let waiting =
            self.fleet.avatars.values_mut().filter_map(|Avatar { kind, position, journey, .. }| {
                let movement = self.scenario.catalogue.avatars[usize::from(*kind)].movement.as_ref()?;
                Some((
                    journey.as_mut().filter(|journey| journey.route.is_none())?,
                    *position,
                    movement.clearance,
                ))
            });
        let (mut waiting, mut spent) = (waiting.collect::<Vec<_>>(), 0);
        waiting.sort_by_key(|(journey, ..)| journey.asked_at);
        for (journey, from, clearance) in waiting {
            if spent >= CELLS_PER_TICK {
                break;
            }
            let (route, cells) = plan::plan(&self.site.obstacles, from, journey.target, clearance);
            (journey.route, spent) = (Some(route), spent + cells);
        }
    }

    /// Whether `fleet`, which may come from any file, could be this world's.
    pub(crate) fn admits(&self, Fleet { avatars, owners }: &Fleet) -> bool {
        let is_sound = |avatar: &Avatar| {
            let kind = self.scenario.catalogue.avatars.get_index(avatar.kind.into());
            kind.is_some_and(|(_, kind)| avatar.is_sound(kind, self.site.obstacles.bounds))
        };
        avatars.len() <= MOST_AVATARS && avatars.keys().eq(owners.keys()) && avatars.values().all(is_sound)
    }
}
