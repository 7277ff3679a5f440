//! What stands in a world and never changes, as a camera needs to know it.
//!
//! A rotation is three angles in degrees, applied about z, then x, then y, as in FIVE.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Stream, Vector};

/// The purpose of the stream that draws a fruit's picture. The world's own are small numbers.
const FRUIT_PURPOSE: u64 = 100;
/// More than a camera loads.
const MAX_ASSET_BYTES: u64 = 1 << 30;

/// All that a map places.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scenery {
    /// The seed from which each fruit's picture is chosen.
    pub seed: u64,
    /// The kinds of object.
    pub prefabs: Vec<Prefab>,
    /// Those of `map.txt` as they are written, and then those of `map.json`. Spawners are among them.
    pub objects: Vec<MapObject>,
    /// With none, there is daylight.
    pub lights: Vec<Light>,
    /// One for each folder of pictures that an object names.
    pub picture_sets: Vec<PictureSet>,
    /// The name and the looks of each type of avatar.
    pub avatar_types: Vec<(String, Appearance)>,
}

impl Scenery {
    /// An object's own name, or else that of its prefab.
    pub fn name_of<'a>(&'a self, object: &'a MapObject) -> &'a str {
        object.name.as_deref().unwrap_or(&self.prefabs[usize::from(object.prefab)].name)
    }

    /// The picture on one fruit of an object: an index into `picture_sets`, and one into that set's files.
    pub fn picture_of(&self, object: usize, fruit: usize) -> Option<(usize, usize)> {
        let set = self.objects[object].pictures? as usize;
        let count = self.picture_sets[set].files.len() as u32;
        let mut random = Stream::keyed(self.seed, object as u64, fruit as u64, FRUIT_PURPOSE);
        if count == 0 { None } else { Some((set, random.below(count) as usize)) }
    }
}

/// A kind of object.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prefab {
    /// Such as `Tree`.
    pub name: String,
    /// How to draw it.
    pub appearance: Appearance,
    /// The middle of each fruit, from its foot. The scale does not apply to them.
    pub fruits: Vec<Vector>,
    /// The radius of each fruit.
    pub fruit_radius: f32,
}

/// How to draw an object or an avatar.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// Its shape.
    pub model: ModelSource,
    /// Multiplies the model's lengths.
    pub scale: f32,
    /// The name of the material that an avatar's colour replaces.
    pub paint: String,
    /// The name of the material that shows an avatar's label and text.
    pub screen: String,
}

/// Where a glTF model is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ModelSource {
    /// There is nothing to see.
    #[default]
    None,
    /// Among the renderer's own, by name.
    BuiltIn(String),
    /// In a .glb or .gltf file.
    File(PathBuf),
}

/// One thing on a map.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// An index into [`Scenery::prefabs`].
    pub prefab: u16,
    /// Its own name, if it has one.
    pub name: Option<Box<str>>,
    /// The position of its foot.
    pub position: Vector,
    /// The rotation about its foot.
    pub rotation: Vector,
    /// An index into [`Scenery::picture_sets`].
    pub pictures: Option<u32>,
}

/// A directional light. With no rotation it shines north.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Such as `Sun Light`.
    pub name: String,
    /// Which way it shines.
    pub rotation: Vector,
    /// Red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
    /// Multiplies the colour. FIVE's usual sun has 2.
    pub intensity: f32,
}

/// The pictures in one folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureSet {
    /// The folder's name, which says what they show, such as `canker`.
    pub label: String,
    /// Its JPEG and PNG files, by name. There are none if it was not found.
    pub files: Vec<Asset>,
}

/// A file, on disk or compiled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Asset {
    /// On disk.
    File(PathBuf),
    /// Compiled in: its path and its bytes.
    Embedded(&'static Path, &'static [u8]),
}

impl Asset {
    /// Its path, for messages and for its file name.
    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Embedded(path, _) => path,
        }
    }

    /// Its bytes. A file of more than 1 GiB is refused.
    pub fn read(&self) -> io::Result<Cow<'static, [u8]>> {
        match self {
            Self::File(path) if fs::metadata(path)?.len() > MAX_ASSET_BYTES => {
                Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 GiB"))
            }
            Self::File(path) => fs::read(path).map(Cow::Owned),
            Self::Embedded(_, bytes) => Ok(Cow::Borrowed(bytes)),
        }
    }
}

/// The terrain. Its south-west corner is at the origin that [`WorldInfo`](crate::WorldInfo) gives, with its size.
pub trait Ground: Send + Sync {
    /// The tile in this column and row, which must be on the map.
    fn tile(&self, column: usize, row: usize) -> TileView;

    /// The y of the surface of the water.
    fn water_level(&self) -> f32;

    /// Whether each tile is flat. Otherwise the ground slopes between the tiles' centres.
    fn is_stepped(&self) -> bool;

    /// Whether it all lies at y = 0, water included. Then grass goes on beyond its edges; otherwise, water does.
    fn is_flat(&self) -> bool;
}

/// One tile as a watcher sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileView {
    /// In multiples of [`TileView::HEIGHT_UNIT`]. Under water, the height of the bed.
    pub height: u16,
    /// 0 water, 1 sand, 2 grass, 3 mountain, 4 snow.
    pub class: u8,
    /// 0 open, 1 tree, 2 burrow.
    pub cover: u8,
}

impl TileView {
    /// The length that heights count in.
    pub const HEIGHT_UNIT: f32 = 1.0 / 256.0;
}
