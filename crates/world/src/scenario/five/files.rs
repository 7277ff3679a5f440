//! The files of a FIVE folder, as they are written. As in FIVE, a key that is missing is zero, false or empty, and
//! one that is unknown is ignored. Names of files and keys may be in any letter case.

use ecotone_contract::{Vector, internal::Asset};
use serde::Deserialize;

use super::{
    folder::{Folder, text_of},
    json::{self, Document},
};
use crate::error::WorldError;

/// Only a recording has this. It holds few of a map's pictures, and this says which there were to draw from.
pub(super) const PICTURE_LISTS: &str = "recorded_pictures.json";

/// The names of the pictures in one folder.
pub(super) type PictureList = Vec<String>;

pub(super) struct Files {
    pub grid: String,
    pub config: Config,
    pub listing: MapJson,
    pub folders: Folders,
    /// In the order in which the map first names their folders.
    pub picture_lists: Option<Vec<PictureList>>,
    /// The files that place things, each with its usual name.
    pub texts: Vec<(&'static str, String)>,
    /// Of keys that look mistyped.
    pub warnings: Vec<String>,
}

impl Files {
    pub fn read(folder: &Folder) -> Result<Self, WorldError> {
        let refuse = |problem: String| {
            WorldError::Input(format!("{} is not a FIVE map: {problem}", folder.path().display()))
        };
        let files = folder.files("").map_err(|error| refuse(error.to_string()))?;
        let read = |name: &'static str| {
            let is_it =
                |file: &&Asset| file.path().file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
            let Some(file) = files.iter().rfind(is_it) else { return Ok(None) };
            text_of(file).map(|text| Some(SourceFile { name, file, text }))
        };
        let [grid, config, listing] = [read("map.txt")?, read("map_config.json")?, read("map.json")?];
        if grid.is_none() && listing.is_none() {
            return Err(refuse("it has neither map.txt nor map.json".into()));
        }
        let mut warnings = Vec::new();
        if grid.as_ref().is_some_and(|grid| grid.text.trim().is_empty()) {
            warnings.push("map.txt is empty, so it places nothing".to_owned());
        }
        Ok(Self {
            grid: grid.as_ref().map(|grid| grid.text.clone()).unwrap_or_default(),
            config: parse(&config, &mut warnings)?.unwrap_or_else(Config::usual),
            listing: parse(&listing, &mut warnings)?.unwrap_or_default(),
            folders: parse(&read("folders_config.json")?, &mut warnings)?.unwrap_or_default(),
            picture_lists: parse(&read(PICTURE_LISTS)?, &mut warnings)?,
            texts: [grid, config, listing].into_iter().flatten().map(|one| (one.name, one.text)).collect(),
            warnings,
        })
    }
}

/// A file that was found and read.
struct SourceFile<'a> {
    /// As it is usually spelt.
    name: &'static str,
    file: &'a Asset,
    text: String,
}

fn parse<T: Document>(
    text: &Option<SourceFile>,
    warnings: &mut Vec<String>,
) -> Result<Option<T>, WorldError> {
    text.as_ref().map(|SourceFile { file, text, .. }| json::read(file.path(), text, warnings)).transpose()
}

impl Document for Vec<PictureList> {
    const KEYS: &[&str] = &[];
}

/// `map_config.json`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Config {
    pub origin: JsonVector,
    /// Between columns, and as `y` between rows.
    pub distance: JsonVector,
    #[serde(rename = "symboltoprefabmap")]
    pub symbol_to_prefab_map: Vec<Symbol>,
}

impl Document for Config {
    const KEYS: &[&str] = &["origin", "distance", "symbolToPrefabMap", "symbol", "prefabName", "dataFolder"];
}

impl Config {
    /// What FIVE takes when there is no such file.
    fn usual() -> Self {
        let legend =
            [("T", "Tree"), ("A", "Spawner"), ("F", "Tree Fruit Variant")].map(|(symbol, prefab)| Symbol {
                symbol: symbol.into(),
                prefab_name: prefab.into(),
                ..Symbol::default()
            });
        Self {
            origin: JsonVector::default(),
            distance: JsonVector { x: 1.2, y: 1.2, z: 0.0 },
            symbol_to_prefab_map: legend.into(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Symbol {
    pub symbol: String,
    #[serde(rename = "prefabname")]
    pub prefab_name: String,
    #[serde(rename = "datafolder")]
    pub data_folder: String,
}

/// `map.json`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct MapJson {
    pub lights: Vec<Item>,
    pub objects: Vec<Item>,
}

impl Document for MapJson {
    const KEYS: &[&str] = &[
        "lights",
        "objects",
        "active",
        "objectName",
        "objectPrefabName",
        "position",
        "rotation",
        "dataFolder",
        "color",
        "intensity",
    ];
}

/// A light or an object.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Item {
    pub active: bool,
    #[serde(rename = "objectname")]
    pub object_name: String,
    #[serde(rename = "objectprefabname")]
    pub object_prefab_name: String,
    pub position: JsonVector,
    pub rotation: JsonVector,
    #[serde(rename = "datafolder")]
    pub data_folder: String,
    pub color: Colour,
    pub intensity: f32,
}

/// `folders_config.json`, with which FIVE-Godot finds the pictures of a map that was made for FIVE.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Folders {
    #[serde(rename = "unitydatafolder")]
    pub unity: String,
    #[serde(rename = "godotdatafolder")]
    pub godot: String,
}

impl Document for Folders {
    const KEYS: &[&str] = &["UnityDataFolder", "GodotDataFolder"];
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, expecting = "an object with x, y and z")]
pub(super) struct JsonVector {
    pub x: f32,
    pub y: f32,
    z: f32,
}

impl From<JsonVector> for Vector {
    fn from(JsonVector { x, y, z }: JsonVector) -> Self {
        Self::new(x, y, z)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with r, g and b")]
pub(super) struct Colour {
    pub r: f32,
    pub g: f32,
    pub b: f32,
}
