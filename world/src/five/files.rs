//! The files of a FIVE folder, as they are written. As in FIVE, a key that is missing is zero, false or empty, and
//! one that is unknown is ignored. Names of files and keys may be in any letter case.

use ecotone_contract::{Asset, Vector};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::folder::{Folder, text_of};
use crate::WorldError;

/// Only a recording has this. It holds few of a map's pictures, and this says which there were to draw from.
pub(super) const SHELVES: &str = "recorded_pictures.json";

/// The names of the pictures in one folder.
pub(super) type Shelf = Vec<String>;

pub(super) struct Files {
    pub grid: String,
    pub config: Config,
    pub listing: Listing,
    pub folders: Folders,
    /// In the order in which the map first names their folders.
    pub shelves: Option<Vec<Shelf>>,
    /// The files that place things, each with its usual name.
    pub texts: Vec<(&'static str, String)>,
}

impl Files {
    pub fn read(folder: &Folder) -> Result<Self, WorldError> {
        let refuse = |problem: String| {
            WorldError::Input(format!("{} is not a FIVE map: {problem}", folder.path().display()))
        };
        let files = folder.files("").map_err(|error| refuse(error.to_string()))?;
        let read = |name: &str| {
            let is_it =
                |file: &&Asset| file.path().file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
            files.iter().rfind(is_it).map(|file| Ok::<_, WorldError>((file, text_of(file)?))).transpose()
        };
        let names = ["map.txt", "map_config.json", "map.json"];
        let [grid, config, listing] = [read(names[0])?, read(names[1])?, read(names[2])?];
        if grid.is_none() && listing.is_none() {
            return Err(refuse("it has neither map.txt nor map.json".into()));
        }
        Ok(Self {
            grid: grid.as_ref().map(|(_, text)| text.clone()).unwrap_or_default(),
            config: json(&config)?.unwrap_or_else(Config::usual),
            listing: json(&listing)?.unwrap_or_default(),
            folders: json(&read("folders_config.json")?)?.unwrap_or_default(),
            shelves: json(&read(SHELVES)?)?,
            texts: names
                .into_iter()
                .zip([grid, config, listing])
                .filter_map(|(name, file)| Some((name, file?.1)))
                .collect(),
        })
    }
}

fn json<T: DeserializeOwned>(file: &Option<(&Asset, String)>) -> Result<Option<T>, WorldError> {
    let Some((file, text)) = file else { return Ok(None) };
    let refuse = |problem: String| WorldError::Input(format!("{}: {problem}", file.path().display()));
    let value =
        serde_json::from_str(text).map_err(|error| refuse(format!("this is not valid JSON: {error}")))?;
    serde_path_to_error::deserialize(lower_cased(value))
        .map(Some)
        .map_err(|error| refuse(format!("`{}`: {}", error.path(), error.inner()).replace("f32", "a number")))
}

/// With every key in lower case, and without the keys whose value is null.
fn lower_cased(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(lower_cased).collect(),
        Value::Object(entries) => {
            let given = entries.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key.to_lowercase(), lower_cased(value))).collect()
        }
        other => other,
    }
}

/// `map_config.json`.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Config {
    pub origin: Triple,
    /// Between columns, and as `y` between rows.
    pub distance: Triple,
    #[serde(rename = "symboltoprefabmap")]
    pub symbol_to_prefab_map: Vec<Symbol>,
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
            origin: Triple::default(),
            distance: Triple { x: 1.2, y: 1.2, z: 0.0 },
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
pub(super) struct Listing {
    pub lights: Vec<Item>,
    pub objects: Vec<Item>,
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
    pub position: Triple,
    pub rotation: Triple,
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

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, expecting = "an object with x, y and z")]
pub(super) struct Triple {
    pub x: f32,
    pub y: f32,
    z: f32,
}

impl From<Triple> for Vector {
    fn from(Triple { x, y, z }: Triple) -> Self {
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
