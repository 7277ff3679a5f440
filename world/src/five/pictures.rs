//! Finds the folders of fruit pictures that a map names, often by paths from somebody else's machine.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::files::Folders;

/// Of a path, which is more than any real one has.
const MOST_PARTS_TRIED: usize = 32;

/// The pictures in one folder.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureSet {
    /// The folder's name, which says what they show, such as `canker`.
    pub label: String,
    /// Its JPEG and PNG files, by name. There are none if it was not found.
    pub files: Vec<PathBuf>,
}

impl PictureSet {
    /// Tries where FIVE would look, then where FIVE-Godot would, and then ever shorter ends of the path in the map's
    /// own folder.
    pub(super) fn find(map: &Path, written: &str, folders: &Folders) -> Self {
        let [path, unity, godot] =
            [written, &folders.unity, &folders.godot].map(|path| path.replace('\\', "/"));
        let mut places = vec![map.join(&path)];
        if !godot.is_empty() {
            // `res://` is the Godot project, which keeps its map in a folder of its own.
            let within =
                godot.strip_prefix("res://").map_or(map.join(&godot), |within| map.join("..").join(within));
            places.push(within.join(path.strip_prefix(&unity).unwrap_or(&path).trim_start_matches('/')));
        }
        let parts: Vec<_> = path.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
        let firsts = parts.len().saturating_sub(MOST_PARTS_TRIED)..parts.len();
        places.extend(firsts.map(|first| map.join(parts[first..].join("/"))));
        let files = places.iter().map(|place| pictures_in(place)).find(|files| !files.is_empty());
        Self { label: parts.last().copied().unwrap_or_default().into(), files: files.unwrap_or_default() }
    }
}

fn pictures_in(folder: &Path) -> Vec<PathBuf> {
    let is_picture = |path: &PathBuf| {
        let has_ending = |ending: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        ["jpg", "jpeg", "png"].iter().any(has_ending) && path.is_file()
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_picture).collect();
    files.sort();
    files
}
