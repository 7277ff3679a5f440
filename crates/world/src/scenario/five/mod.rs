//! Maps as the FIVE simulators keep them: a folder with `map.txt`, `map_config.json` and `map.json`.

mod copy;
mod files;
mod folder;
mod json;
mod pictures;
mod placing;

use std::path::{Path, PathBuf};

use ecotone_contract::internal::{Light, MapObject, PictureSet};

use self::{files::Files, folder::Folder};
use crate::{area::Area, error::WorldError, scenario::Catalogue};

pub(crate) const SPAWNER: &str = "Spawner";

/// What a FIVE folder places in a world.
#[derive(Debug, Default)]
pub(crate) struct FiveMap {
    /// These three are those of a `Scenery`.
    pub objects: Vec<MapObject>,
    pub lights: Vec<Light>,
    pub picture_sets: Vec<PictureSet>,
    /// What was left out, and where it is written.
    pub warnings: Vec<String>,
    /// Round the objects' feet.
    pub extent: Area,
    /// `None` if it is built in.
    pub folder: Option<PathBuf>,
    texts: Vec<(&'static str, String)>,
}

impl FiveMap {
    /// Reads a built-in map, or a folder that is named from `from`. An unknown symbol or prefab, or a missing folder of
    /// pictures, is only a warning.
    pub fn read(name: &str, from: &Path, catalogue: &Catalogue) -> Result<Self, WorldError> {
        let folder = Folder::named(name, from);
        let files = Files::read(&folder)?;
        let map = placing::place_all(&folder, &files, catalogue)?;
        let mut places = map.objects.iter().map(|object| object.position);
        let first = places.next().map(Area::at).unwrap_or_default();
        Ok(Self {
            extent: places.fold(first, Area::with),
            folder: if let Folder::Disk(path) = folder { Some(path) } else { None },
            texts: files.texts,
            ..map
        })
    }
}
