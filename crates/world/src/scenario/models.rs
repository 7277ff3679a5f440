//! Copies a glTF model into a recording, with the files that it names.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use ecotone_contract::internal::Asset;
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// Copies into `home`, which is within `folder`. Returns the paths from `folder`, the model's own first.
pub(super) fn save(model: &Path, folder: &Path, home: &str) -> io::Result<Vec<String>> {
    let read = |path: &Path| {
        Asset::File(path.into())
            .read()
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    };
    let name = PathBuf::from(model.file_name().unwrap_or_default());
    let names: Vec<_> = std::iter::once(name).chain(side_files(&read(model)?)).collect();
    // The model goes deep enough for what it names from above to stay inside.
    let climb =
        names.iter().map(|name| name.components().filter(|&part| part == Component::ParentDir).count());
    let home = format!("{home}/{}", "within/".repeat(climb.max().unwrap_or(0)));
    fs::create_dir_all(folder.join(&home))?;
    let copy = |name: &PathBuf| {
        let path = folder.join(&home).join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, read(&model.with_file_name(name))?)?;
        Ok(format!("{home}{}", name.display()))
    };
    let is_there = |name: &&PathBuf| model.with_file_name(name).is_file();
    names.iter().filter(is_there).map(copy).collect()
}

/// Of a model that is malformed, none. That is for its loader to report.
fn side_files(model: &[u8]) -> Vec<PathBuf> {
    // In a .glb the JSON follows two headers, and other chunks follow it.
    let json = if model.starts_with(b"glTF") { model.get(20..).unwrap_or_default() } else { model };
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let root = serde_json::Deserializer::from_slice(json).into_iter::<Value>().flatten().next();
    let root = root.unwrap_or_default();
    let entries = ["buffers", "images"].into_iter().filter_map(|list| root[list].as_array()).flatten();
    let uris = entries.filter_map(|entry| entry["uri"].as_str()).filter(|uri| !uri.starts_with("data:"));
    let paths = uris.map(|uri| PathBuf::from(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")));
    paths.filter(|path| path.is_relative()).collect()
}
