//! Turns what a map's files say into objects and lights, and notes what it leaves out.

use ecotone_contract::{
    Vector,
    internal::{Light, MapObject},
};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    FiveMap, SPAWNER,
    files::{Config, Files, MapJson},
    folder::Folder,
    pictures,
};
use crate::{
    error::WorldError,
    limits::is_moderate,
    scenario::{Catalogue, spelling::suggestion},
};

const MAX_OBJECTS: usize = 10_000_000;
/// Each is searched for in many places, and then listed.
const MAX_PICTURE_FOLDERS: usize = 10_000;
/// A file that is not a map at all has thousands of unknown symbols.
const MAX_KINDS_LEFT_OUT: usize = 50;

/// Fills in the objects, lights, pictures and warnings of a map.
pub(super) fn place_all(
    folder: &Folder,
    files: &Files,
    catalogue: &Catalogue,
) -> Result<FiveMap, WorldError> {
    let mut reader = Reader {
        folder,
        files,
        catalogue,
        map: FiveMap { warnings: files.warnings.clone(), ..FiveMap::default() },
        sets: FxHashMap::default(),
        left_out: IndexMap::new(),
    };
    reader.place_grid(&files.grid, &files.config)?;
    reader.place_listing(&files.listing)?;
    reader.finish()
}

struct Reader<'a> {
    folder: &'a Folder,
    files: &'a Files,
    catalogue: &'a Catalogue,
    map: FiveMap,
    /// By the path that names them.
    sets: FxHashMap<&'a str, u32>,
    /// For each kind of thing that is unknown, where it first is and how often.
    left_out: IndexMap<UnknownItem<'a>, (String, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum UnknownItem<'a> {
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
                    self.leave_out(UnknownItem::Symbol(symbol), place);
                    continue;
                };
                let step =
                    Vector::new(column as f32 * config.distance.x, 0.0, row as f32 * config.distance.y);
                let position = Vector::from(config.origin) + step;
                if let Some(object) = self.place(&entry.prefab_name, position, &entry.data_folder, place)?
                    && entry.prefab_name == SPAWNER
                {
                    spawners += 1;
                    object.name = Some(format!("{SPAWNER} {spawners}").into());
                }
            }
        }
        Ok(())
    }

    fn place_listing(&mut self, listing: &'a MapJson) -> Result<(), WorldError> {
        for (entry, number) in listing.objects.iter().zip(1..).filter(|(entry, _)| entry.active) {
            let place = || format!("map.json, object {number}");
            if let Some(object) =
                self.place(&entry.object_prefab_name, entry.position.into(), &entry.data_folder, place)?
            {
                object.name =
                    Some(entry.object_name.as_str()).filter(|name| !name.is_empty()).map(Into::into);
                object.rotation = Vector::from(entry.rotation);
                if !is_moderate(object.rotation) {
                    return Err(
                        self.refusal(&place(), "this is turned by more than a million degrees".into())
                    );
                }
            }
        }
        for entry in listing.lights.iter().filter(|light| light.active) {
            let light = self.map.lights.push_mut(Light::default());
            light.name = entry.object_name.clone();
            light.rotation = entry.rotation.into();
            light.colour = [entry.color.r, entry.color.g, entry.color.b];
            light.intensity = entry.intensity;
        }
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
        let Some(number) = self.catalogue.prefabs.get_index_of(prefab) else {
            self.leave_out(UnknownItem::Prefab(prefab), place);
            return Ok(None);
        };
        if !is_moderate(position) {
            return Err(self.refusal(&place(), "this is more than a million units from the origin".into()));
        } else if self.map.objects.len() == MAX_OBJECTS {
            return Err(self.refusal(&place(), format!("a map holds at most {MAX_OBJECTS} objects")));
        }
        let pictures = if pictures.is_empty() { None } else { Some(self.picture_set(pictures, &place)) };
        if self.sets.len() > MAX_PICTURE_FOLDERS {
            let problem = format!("a map names at most {MAX_PICTURE_FOLDERS} folders of pictures");
            return Err(self.refusal(&place(), problem));
        }
        let object = self.map.objects.push_mut(MapObject::default());
        object.prefab = number as u16;
        object.position = position;
        object.pictures = pictures;
        Ok(Some(object))
    }

    fn picture_set(&mut self, path: &'a str, place: impl Fn() -> String) -> u32 {
        *self.sets.entry(path).or_insert_with(|| {
            let set = pictures::find(self.folder, self.files, path, self.map.picture_sets.len());
            if self.map.picture_sets.push_mut(set).files.is_empty() {
                self.map
                    .warnings
                    .push(format!("{}: no folder {path:?} with JPEG or PNG pictures was found", place()));
            }
            self.map.picture_sets.len() as u32 - 1
        })
    }

    fn leave_out(&mut self, kind: UnknownItem<'a>, place: impl Fn() -> String) {
        let has_room = self.left_out.len() < MAX_KINDS_LEFT_OUT || self.left_out.contains_key(&kind);
        self.left_out
            .entry(if has_room { kind } else { UnknownItem::Others })
            .or_insert_with(|| (place(), 0))
            .1 += 1;
    }

    fn finish(mut self) -> Result<FiveMap, WorldError> {
        let mut seen = FxHashSet::default();
        let spawner = self.catalogue.prefabs.get_index_of(SPAWNER);
        let spawners = self.map.objects.iter().filter(|object| Some(object.prefab.into()) == spawner);
        let mut names = spawners.map(|spawner| spawner.name.as_deref().unwrap_or(SPAWNER));
        if let Some(twin) = names.find(|&name| !seen.insert(name)) {
            return Err(self.refusal("map.json", format!("two spawners are called {twin:?}")));
        }
        let known: Vec<_> = self.catalogue.prefabs.keys().map(String::as_str).collect();
        for (kind, (place, count)) in self.left_out {
            let problem = match kind {
                UnknownItem::Symbol(symbol) => format!("the symbol {symbol:?} is not in map_config.json"),
                UnknownItem::Prefab(name) => {
                    format!("there is no prefab {name:?} (there are {})", known.join(", "))
                }
                UnknownItem::Others => "more symbols or prefabs are unknown".into(),
            };
            let others = if count > 1 { format!(", with {} more like it", count - 1) } else { String::new() };
            let hint = match kind {
                UnknownItem::Prefab(name) => suggestion(name, known.iter().copied()),
                UnknownItem::Symbol(_) | UnknownItem::Others => String::new(),
            };
            self.map.warnings.push(format!("{place}: {problem}, so this is left out{others}{hint}"));
        }
        Ok(self.map)
    }

    fn refusal(&self, place: &str, problem: String) -> WorldError {
        WorldError::Input(format!("{}: {problem}", self.folder.path().join(place).display()))
    }
}
