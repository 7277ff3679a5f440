//! A CPU renderer for the cameras of Ecotone's avatars. It needs no GPU and no display.
//!
//! A [`Studio`] holds what never changes in a world. It takes a picture in two passes. The first draws things from
//! near to far, skips those that are hidden, and notes only which face each pixel shows, and how far away. The second
//! colours each pixel once. So the cost follows what can be seen, and not the size of the map.
//!
//! The same arguments give the same picture, whatever was taken before or is being taken on other threads.

mod bounds;
mod canvas;
mod colour;
mod decode;
mod draw;
mod encode;
mod frame;
mod gltf;
mod ground_truth;
mod land;
mod lens;
mod light;
mod math;
mod model;
mod noise;
mod scene;
mod screen_text;
mod shading;
mod shadow;
mod shot;
mod sketch;
mod studio;
mod texture;
mod texture_cache;

pub use crate::{
    shot::{Picture, Shot, Thing, ThingKind},
    studio::{CameraError, Studio},
};

/// For Ecotone's other crates. These may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::sketch::{Corner, Sketch};
}
