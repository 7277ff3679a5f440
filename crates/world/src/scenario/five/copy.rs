//! Copies a map into a recording.

use std::{collections::BTreeSet, fs, io, path::Path};

use ecotone_contract::internal::Scenery;

use super::{FiveMap, files::PICTURE_LISTS, pictures};

const HOME: &str = "map";

impl FiveMap {
    /// Writes its files into `folder`, with those pictures that some fruit of `scenery` shows: a real set has many
    /// more. Returns the copy's folder and its files, as paths from `folder`.
    pub fn save(&self, scenery: &Scenery, folder: &Path) -> io::Result<(String, Vec<String>)> {
        let mut written = Vec::new();
        let mut write = |name: &str, bytes: &[u8]| {
            let path = folder.join(written.push_mut(format!("{HOME}/{name}")));
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, bytes)
        };
        let picture_lists: Vec<_> = scenery.picture_sets.iter().map(pictures::file_names).collect();
        write(PICTURE_LISTS, &serde_json::to_vec_pretty(&picture_lists)?)?;
        self.texts.iter().try_for_each(|(name, text)| write(name, text.as_bytes()))?;

        let mut shown = BTreeSet::new();
        for (number, object) in scenery.objects.iter().enumerate() {
            let fruits = 0..scenery.prefabs[usize::from(object.prefab)].fruits.len();
            shown.extend(fruits.filter_map(|fruit| scenery.picture_of(number, fruit)));
        }
        for (set, file) in shown {
            // One that cannot be read is drawn plain, here and in the recording alike.
            if let Ok(bytes) = scenery.picture_sets[set].files[file].read() {
                write(&format!("{}/{}", pictures::recorded_folder(set), picture_lists[set][file]), &bytes)?;
            }
        }
        Ok((HOME.into(), written))
    }
}
