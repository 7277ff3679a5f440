//! Maps as the FIVE simulators keep them: a folder with `map.txt`, `map_config.json` and `map.json`.

mod files;
mod pictures;

use std::path::Path;

use ecotone_contract::Vector;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::files::{Config, Files, Listing};
pub use self::pictures::PictureSet;
use crate::{WorldError, sky::is_flyable};

const SPAWNER: &str = "Spawner";
const PREFABS: [&str; 12] = [
    SPAWNER,
    "Tree",
    "Tree Fruit Variant",
    "Wall",
    "Vine growth 00",
    "Vine growth 01",
    "Vine growth 02",
    "Vine growth 03",
    "Vine growth 04",
    "Vine growth 05",
    "Vine growth 06",
    "Vine growth 07",
];
const MOST_OBJECTS: usize = 10_000_000;
/// A file that is not a map at all has thousands of unknown symbols.
const MOST_KINDS_LEFT_OUT: usize = 50;

/// What a FIVE folder places in a world.
#[derive(Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FiveMap {
    /// Those of `map.txt` as they are written, and then those of `map.json`. Spawners are among them.
    pub objects: Vec<MapObject>,
    /// The active ones.
    pub lights: Vec<MapLight>,
    /// One for each folder of pictures that an object names.
    pub picture_sets: Vec<PictureSet>,
    /// What was left out, and where it is written.
    pub warnings: Vec<String>,
}

/// One thing on a [`FiveMap`].
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// Its kind, such as `Tree`.
    pub prefab: &'static str,
    name: Option<Box<str>>,
    /// Of its foot.
    pub position: Vector,
    /// In degrees about each axis.
    pub rotation: Vector,
    /// A place in [`FiveMap::picture_sets`].
    pub pictures: Option<u32>,
}

impl MapObject {
    /// That of its prefab, unless it has its own.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.prefab)
    }

    /// Whether it is a place at which avatars can start.
    pub fn is_spawner(&self) -> bool {
        self.prefab == SPAWNER
    }
}

/// A directional light.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct MapLight {
    /// Such as `Sun Light`.
    pub name: String,
    /// In degrees about each axis.
    pub rotation: Vector,
    /// Red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
    /// Multiplies the colour.
    pub intensity: f32,
}

impl FiveMap {
    /// Reads a folder. An unknown symbol or prefab, or a missing folder of pictures, is only a warning.
    pub fn read(folder: &Path) -> Result<Self, WorldError> {
        let files = Files::read(folder)?;
        let mut reader = Reader {
            folder,
            files: &files,
            map: Self::default(),
            sets: Default::default(),
            left_out: Default::default(),
        };
        reader.place_grid(&files.grid, &files.config)?;
        reader.place_listing(&files.listing)?;
        reader.finish()
    }
}

struct Reader<'a> {
    folder: &'a Path,
    files: &'a Files,
    map: FiveMap,
    /// By the path that names them.
    sets: FxHashMap<&'a str, u32>,
    /// For each kind of thing that is unknown, where it first is and how often.
    left_out: IndexMap<Unknown<'a>, (String, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unknown<'a> {
    Symbol(char),
    Prefab(&'a str),
    Others,
}

impl<'a> Reader<'a> {
    fn place_grid(&mut self, grid: &str, config: &'a Config) -> Result<(), WorldError> {
        let mut legend = FxHashMap::default();
        for entry in &config.symbol_to_prefab_map {
            let Ok(symbol) = entry.symbol.parse::<char>() else {
                self.map
                    .warnings
                    .push(format!("map_config.json: the symbol {:?} is not one character", entry.symbol));
                continue;
            };
            if legend.insert(symbol, entry).is_some() {
                return Err(self.refusal("map_config.json", format!("the symbol {symbol:?} is listed twice")));
            }
        }
        let mut spawners = 0;
        for (row, line) in grid.lines().enumerate() {
            // FIVE counts columns in UTF-16, as C# does.
            let columns = line
                .chars()
                .scan(0, |next, symbol| Some((std::mem::replace(next, *next + symbol.len_utf16()), symbol)));
            for (column, symbol) in columns.filter(|&(_, symbol)| symbol != ' ') {
                let place = || format!("map.txt, line {}, column {}", row + 1, column + 1);
                let Some(entry) = legend.get(&symbol) else {
                    self.leave_out(Unknown::Symbol(symbol), place);
                    continue;
                };
                let step =
                    Vector::new(column as f32 * config.distance.x, 0.0, row as f32 * config.distance.y);
                let position = Vector::from(config.origin) + step;
                if let Some(object) = self.place(&entry.prefab_name, position, &entry.data_folder, place)?
                    && object.is_spawner()
                {
                    spawners += 1;
                    object.name = Some(format!("{SPAWNER} {spawners}").into());
                }
            }
        }
        Ok(())
    }

    fn place_listing(&mut self, listing: &'a Listing) -> Result<(), WorldError> {
        for (entry, number) in listing.objects.iter().zip(1..).filter(|(entry, _)| entry.active) {
            let place = || format!("map.json, object {number}");
            if let Some(object) =
                self.place(&entry.object_prefab_name, entry.position.into(), &entry.data_folder, place)?
            {
                object.name =
                    Some(entry.object_name.as_str()).filter(|name| !name.is_empty()).map(Into::into);
                object.rotation = entry.rotation.into();
            }
        }
        let lights = listing.lights.iter().filter(|light| light.active).map(|light| MapLight {
            name: light.object_name.clone(),
            rotation: light.rotation.into(),
            colour: [light.color.r, light.color.g, light.color.b],
            intensity: light.intensity,
        });
        self.map.lights = lights.collect();
        Ok(())
    }

    /// Returns the new object, unless its prefab is unknown. `place` says where it is written.
    fn place(
        &mut self,
        prefab: &'a str,
        position: Vector,
        pictures: &'a str,
        place: impl Fn() -> String,
    ) -> Result<Option<&mut MapObject>, WorldError> {
        let Some(prefab) = PREFABS.into_iter().find(|&known| known == prefab) else {
            self.leave_out(Unknown::Prefab(prefab), place);
            return Ok(None);
        };
        if !is_flyable(position) {
            return Err(self.refusal(&place(), "this is more than a million units from the origin".into()));
        } else if self.map.objects.len() == MOST_OBJECTS {
            return Err(self.refusal(&place(), format!("a map holds at most {MOST_OBJECTS} objects")));
        }
        let pictures = (!pictures.is_empty()).then(|| self.picture_set(pictures, place));
        Ok(Some(self.map.objects.push_mut(MapObject {
            prefab,
            name: None,
            position,
            rotation: Vector::ZERO,
            pictures,
        })))
    }

    fn picture_set(&mut self, path: &'a str, place: impl Fn() -> String) -> u32 {
        *self.sets.entry(path).or_insert_with(|| {
            let set =
                self.map.picture_sets.push_mut(PictureSet::find(self.folder, path, &self.files.folders));
            if set.files.is_empty() {
                self.map
                    .warnings
                    .push(format!("{}: no folder {path:?} with JPEG or PNG pictures was found", place()));
            }
            self.map.picture_sets.len() as u32 - 1
        })
    }

    fn leave_out(&mut self, kind: Unknown<'a>, place: impl Fn() -> String) {
        let has_room = self.left_out.len() < MOST_KINDS_LEFT_OUT || self.left_out.contains_key(&kind);
        self.left_out
            .entry(if has_room { kind } else { Unknown::Others })
            .or_insert_with(|| (place(), 0))
            .1 += 1;
    }

    fn finish(mut self) -> Result<FiveMap, WorldError> {
        let (mut names, mut spawners) =
            (FxHashSet::default(), self.map.objects.iter().filter(|one| one.is_spawner()));
        if let Some(twin) = spawners.find(|spawner| !names.insert(spawner.name())) {
            return Err(self.refusal("map.json", format!("two spawners are called {:?}", twin.name())));
        }
        for (kind, (place, count)) in self.left_out {
            let problem = match kind {
                Unknown::Symbol(symbol) => format!("the symbol {symbol:?} is not in map_config.json"),
                Unknown::Prefab(name) => {
                    format!("there is no prefab {name:?} (there are {})", PREFABS.join(", "))
                }
                Unknown::Others => "more symbols or prefabs are unknown".into(),
            };
            let others = if count > 1 { format!(", with {} more like it", count - 1) } else { String::new() };
            self.map.warnings.push(format!("{place}: {problem}, so this is left out{others}"));
        }
        Ok(self.map)
    }

    fn refusal(&self, place: &str, problem: String) -> WorldError {
        WorldError::Input(format!("{}: {problem}", self.folder.join(place).display()))
    }
}
