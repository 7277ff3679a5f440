//! From the world to its viewers. The world only takes pictures; all else happens on another thread.

mod annals;
mod answers;
mod ask;
mod avatars;
mod delta;
mod fan_out;
mod focus;
mod picture;
mod publisher;
mod scene;
mod visits;

pub(crate) use self::{
    annals::{Annals, Past},
    answers::Lookout,
    ask::Ask,
    fan_out::{FanOut, Refocus, Subscribe},
    focus::Focus,
    publisher::Publisher,
    scene::Backdrop,
};
