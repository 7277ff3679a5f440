//! From the world to its viewers. The world only takes snapshots; all else happens on another thread.

mod delta;
mod fan_out;
mod publisher;
mod scene;

pub(crate) use self::{
    fan_out::{FanOut, Subscribe},
    publisher::Publisher,
};
