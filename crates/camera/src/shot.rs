//! What a camera asks for, and what it gets.

use std::sync::Arc;

use ecotone_contract::Vector;

/// One picture to take. A number that is out of range counts as the nearest that is not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The position of the lens.
    pub position: Vector,
    /// Degrees about z, then x, then y. With none it looks north; a positive x looks down.
    pub rotation: Vector,
    /// From the top of the picture to its bottom: 0.1 to 179 degrees.
    pub field_of_view: f32,
    /// From 1 to 2,048 pixels.
    pub width: u32,
    /// From 1 to 2,048 pixels.
    pub height: u32,
    /// Nothing nearer than this, along the camera's axis, is drawn.
    pub near: f32,
    /// Nor anything further than this.
    pub far: f32,
    /// The name of the avatar that carries the camera, which is not drawn.
    pub carrier: Option<Arc<str>>,
    /// Whether to fill [`Picture::depth`].
    pub depth: bool,
    /// Whether to fill [`Picture::ids`] and [`Picture::things`].
    pub ids: bool,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            position: Vector::default(),
            rotation: Vector::default(),
            field_of_view: 60.0,
            width: 224,
            height: 224,
            near: 0.2,
            far: 500.0,
            carrier: None,
            depth: false,
            ids: false,
        }
    }
}

/// What a camera saw.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The picture itself.
    pub jpeg: Vec<u8>,
    /// For each pixel, row by row from the top: the distance along the camera's axis, or infinity for the sky.
    pub depth: Vec<f32>,
    /// For each pixel, row by row from the top: an index into `things`.
    pub ids: Vec<u32>,
    /// What is in view. The first is the sky, even if it has no pixels.
    pub things: Vec<Thing>,
}

/// Something in a picture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thing {
    /// What sort of thing it is.
    pub kind: ThingKind,
    /// The name of the object, the avatar or the species.
    pub name: String,
    /// An object's index in the map, an animal's id, or the tile of a wild tree, a burrow or a plant.
    pub number: u64,
    /// Which of its object's fruits it is.
    pub part: u32,
    /// Its class: a fruit's folder, an object's prefab, an avatar's type, a species, or a word such as `water`.
    pub label: String,
    /// The name of the file that a fruit shows.
    pub picture: String,
    /// How many pixels show it.
    pub pixels: u32,
    /// The box round them: its first column and row, and those just past it.
    pub bounds: [u32; 4],
}

/// The sorts of thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThingKind {
    /// Nothing at all.
    #[default]
    Sky,
    /// Ground, water and what grows wild.
    Terrain,
    /// One of the map's objects.
    Object,
    /// A fruit on one of them.
    Fruit,
    /// An avatar.
    Avatar,
    /// An animal or a bird.
    Animal,
}
