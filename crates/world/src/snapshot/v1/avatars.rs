//! Avatars, and the orders that they take.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::basics::Vector;
use crate::{
    avatars,
    snapshot::{Record, records},
};

records! {
    pub(crate) struct Avatar for avatars::Avatar {
        kind: u16,
        label: Arc<str>,
        position: Vector,
        heading: f32,
        speed: f32,
        avoids_avatars: bool,
        colour: Option<[f32; 4]>,
        text: Arc<str>,
        cameras: Vec<Camera>,
        journey: Option<Journey>,
    }

    pub(crate) struct Camera for avatars::Camera {
        offset: Vector,
        rotation: Vector,
        field_of_view: f32,
        width: u32,
        height: u32,
        near: f32,
        far: f32,
    }

    pub(crate) struct Journey for avatars::Journey {
        target: Vector,
        route: Option<Route>,
        asked_at: u32,
        unchecked_ticks: u32,
        checked_place: Vector,
        least_way_left: f32,
        futile_seconds: u8,
        swerves_right: Option<bool>,
    }

    pub(crate) struct Route for avatars::Route { corners: Vec<Vector>, ending: Ending }

    pub struct Creation for avatars::Creation {
        kind: String,
        label: String,
        spawner: Option<String>,
        position: Vector,
        heading: f32,
        avoids_avatars: bool,
        owner: String,
    }

    pub struct Adjustment for avatars::Adjustment {
        camera: u32,
        field_of_view: Option<f32>,
        offset: Option<Vector>,
        shift: Vector,
        rotation: Option<Vector>,
        in_world_frame: bool,
        width: Option<u32>,
        height: Option<u32>,
    }
}

records! {
    pub(crate) enum Ending for avatars::RouteEnd { Target, Nearest, Onward }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Create(Creation),
    MoveTo(Vector),
    Stop,
    Colour([f32; 4]),
    Show(String),
    Adjust(Adjustment),
    Remove,
}

impl Record for Order {
    type Live = avatars::Order;

    fn store(live: &Self::Live) -> Self {
        match live {
            avatars::Order::Create(creation) => Self::Create(Record::store(creation)),
            avatars::Order::MoveTo(target) => Self::MoveTo(Record::store(target)),
            avatars::Order::Stop => Self::Stop,
            avatars::Order::Colour(colour) => Self::Colour(*colour),
            avatars::Order::Show(text) => Self::Show(text.clone()),
            avatars::Order::Adjust(adjustment) => Self::Adjust(Record::store(adjustment)),
            avatars::Order::Remove => Self::Remove,
        }
    }

    fn load(self) -> Self::Live {
        match self {
            Self::Create(creation) => avatars::Order::Create(creation.load()),
            Self::MoveTo(target) => avatars::Order::MoveTo(target.load()),
            Self::Stop => avatars::Order::Stop,
            Self::Colour(colour) => avatars::Order::Colour(colour),
            Self::Show(text) => avatars::Order::Show(text),
            Self::Adjust(adjustment) => avatars::Order::Adjust(adjustment.load()),
            Self::Remove => avatars::Order::Remove,
        }
    }
}
