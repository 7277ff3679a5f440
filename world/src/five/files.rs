//! The files of a FIVE folder, as they are written. As in FIVE, a key that is missing is zero, false or empty, and
//! one that is unknown is ignored. Names of files and keys may be in any letter case.

use std::{fs, path::Path};

use ecotone_contract::Vector;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{WorldError, text};

pub(super) struct Files {
    pub grid: String,
    pub config: Config,
    pub listing: Listing,
    pub folders: Folders,
}

impl Files {
    pub fn read(folder: &Path) -> Result<Self, WorldError> {
        let refuse =
            |problem: String| WorldError::Input(format!("{} is not a FIVE map: {problem}", folder.display()));
        let entries = fs::read_dir(folder).map_err(|error| refuse(error.to_string()))?;
        let mut paths: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        paths.sort();
        let find = |name: &str| {
            paths.iter().rfind(|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
        };
        let (grid, listing) = (find("map.txt"), find("map.json"));
        if grid.or(listing).is_none() {
            return Err(refuse("it has neither map.txt nor map.json".into()));
        }
        Ok(Self {
            grid: grid.map(|path| text::read(path)).transpose()?.unwrap_or_default(),
            config: find("map_config.json").map(|path| json(path)).transpose()?.unwrap_or_else(Config::usual),
            listing: listing.map(|path| json(path)).transpose()?.unwrap_or_default(),
            folders: find("folders_config.json").map(|path| json(path)).transpose()?.unwrap_or_default(),
        })
    }
}

fn json<T: DeserializeOwned>(path: &Path) -> Result<T, WorldError> {
    let refuse = |problem: String| WorldError::Input(format!("{}: {problem}", path.display()));
    let value = serde_json::from_str(&text::read(path)?)
        .map_err(|error| refuse(format!("this is not valid JSON: {error}")))?;
    serde_path_to_error::deserialize(lower_cased(value))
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
