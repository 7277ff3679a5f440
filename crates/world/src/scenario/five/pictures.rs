//! Finds the folders of fruit pictures that a map names, often by paths from somebody else's machine.

use std::path::Path;

use ecotone_contract::internal::{Asset, PictureSet};

use super::{
    files::{Files, PictureList},
    folder::Folder,
};

/// Of a path, which is more than any real one has.
const MAX_PARTS_TRIED: usize = 32;

/// The pictures that a map means by `written`, which is the `number`th such path in it.
pub(super) fn find(map: &Folder, files: &Files, written: &str, number: usize) -> PictureSet {
    let path = written.replace('\\', "/");
    let mut set = PictureSet::default();
    let parts: Vec<_> = path.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
    set.label = parts.last().copied().unwrap_or_default().into();
    set.files = match &files.picture_lists {
        Some(picture_lists) => {
            let names = picture_lists
                .get(number)
                .into_iter()
                .flatten()
                .filter_map(|name| Path::new(name).file_name());
            names.map(|name| Asset::File(map.path().join(recorded_folder(number)).join(name))).collect()
        }
        None => {
            let mut found = places(files, &path, &parts).into_iter().map(|place| pictures_in(map, &place));
            found.find(|files| !files.is_empty()).unwrap_or_default()
        }
    };
    set
}

/// Where a recording keeps the pictures of one [`PictureList`], from its copy of the map.
pub(super) fn recorded_folder(number: usize) -> String {
    format!("pictures/{number}")
}

pub(super) fn file_names(set: &PictureSet) -> PictureList {
    set.files
        .iter()
        .map(|file| file.path().file_name().unwrap_or_default().to_string_lossy().into())
        .collect()
}

/// Where FIVE would look, then where FIVE-Godot would, and then ever shorter ends of the path.
fn places(files: &Files, path: &str, parts: &[&str]) -> Vec<String> {
    let [unity, godot] = [&files.folders.unity, &files.folders.godot].map(|path| path.replace('\\', "/"));
    let mut places = vec![path.to_owned()];
    if !godot.is_empty() {
        // `res://` is the Godot project, which keeps its map in a folder of its own.
        let within = godot.strip_prefix("res://").map_or(godot.clone(), |within| format!("../{within}"));
        places.push(format!("{within}/{}", path.strip_prefix(&unity).unwrap_or(path)));
    }
    places.extend((parts.len().saturating_sub(MAX_PARTS_TRIED)..parts.len()).map(|at| parts[at..].join("/")));
    places
}

fn pictures_in(map: &Folder, place: &str) -> Vec<Asset> {
    let is_picture = |file: &Asset| {
        let has_ending =
            |ending: &&str| file.path().extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        // macOS leaves a `._` file beside each one that it copies to another system's disk.
        let is_hidden = file.path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        ["jpg", "jpeg", "png"].iter().any(has_ending) && !is_hidden
    };
    map.files(place).into_iter().flatten().filter(is_picture).collect()
}
