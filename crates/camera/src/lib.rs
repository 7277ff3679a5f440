//! A CPU renderer for the cameras of Ecotone's avatars. It needs no GPU and no display.
//!
//! A [`Studio`] holds what never changes in a world. It takes a picture in two passes. The first draws things from
//! near to far, skips those that are hidden, and notes only which face each pixel shows, and how far away. The second
//! colours each pixel once. So the cost follows what can be seen, and not the size of the map.
//!
//! The same arguments give the same picture, whatever was taken before or is being taken on other threads.

mod bounds;
mod canvas;
mod census;
mod colour;
mod decode;
mod develop;
mod draw;
mod frame;
mod gallery;
mod gltf;
mod land;
mod lens;
mod light;
mod model;
mod noise;
mod numbers;
mod scene;
mod shadow;
mod shot;
mod sketch;
mod studio;
mod texture;
mod writing;

pub use crate::{
    shot::{Picture, Shot, Thing, ThingKind},
    sketch::{Corner, Sketch},
    studio::{CameraError, Studio},
};
