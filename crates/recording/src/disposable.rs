//! Recordings that nobody asked for, which make way for newer ones of their kind.
//!
//! A marker file makes a folder disposable. It names the folder, so one that has been renamed, moved or copied is kept.

use std::{
    cmp::Reverse,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{Manifest, RecordingError, disk::write_whole, recording::Files};

const MARKER: &str = "disposable.json";
const NOTE: &str = "Ecotone deletes this folder once newer disposable runs beside it take more than `keep_bytes`. \
                    To keep it, delete this file or rename the folder.";

#[derive(Serialize, Deserialize)]
struct Marker {
    note: String,
    folder: String,
    keep_bytes: u64,
}

struct Disposable {
    folder: PathBuf,
    marked: SystemTime,
    keep_bytes: u64,
}

/// Lets [`prune`] delete a recording once newer disposable ones take more than `keep_bytes`.
pub fn mark(folder: &Path, keep_bytes: u64) -> Result<(), RecordingError> {
    write_whole(&folder.join(MARKER), |file| {
        let folder = folder.canonicalize()?.to_string_lossy().into();
        Ok(serde_json::to_writer_pretty(file, &Marker { note: NOTE.into(), folder, keep_bytes })?)
    })
}

/// Keeps a recording for good.
pub fn keep(folder: &Path) -> Result<(), RecordingError> {
    let path = folder.join(MARKER);
    match fs::remove_file(&path) {
        Err(error) if path.exists() => Err(RecordingError::writing(&path, error)),
        _ => Ok(()),
    }
}

/// Deletes the disposable recordings in `runs` whose time has come, and returns their folders.
pub fn prune(runs: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(runs).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| disposable(&entry.path())).collect();
    found.sort_by_key(|run| Reverse(run.marked));
    let mut newer_bytes = 0;
    let mut deleted = Vec::new();
    for run in found {
        let bytes = size(&run.folder);
        if newer_bytes > run.keep_bytes && delete(&run.folder).is_ok() {
            deleted.push(run.folder);
        }
        newer_bytes += bytes;
    }
    deleted
}

/// `None` if there is any sign that somebody wants the folder.
fn disposable(folder: &Path) -> Option<Disposable> {
    let path = folder.join(MARKER);
    let marker: Marker = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
    let manifest = Manifest::read(folder).ok()?;
    let is_in_place = !folder.is_symlink() && folder.canonicalize().ok()? == Path::new(&marker.folder);
    let is_own = |name: &OsStr| name == MARKER || manifest.has_entry(name);
    let is_untouched =
        fs::read_dir(folder).ok()?.all(|entry| entry.is_ok_and(|entry| is_own(&entry.file_name())));
    if !is_in_place || !is_untouched || manifest.epoch > 1 {
        return None;
    }
    let marked = fs::metadata(&path).ok()?.modified().ok()?;
    Some(Disposable { folder: folder.into(), marked, keep_bytes: marker.keep_bytes })
}

/// Fails if the run is still being recorded.
fn delete(folder: &Path) -> io::Result<()> {
    let files = Files(folder.into());
    // The log goes first, so that what is left of an interrupted deletion is small and still marked.
    if files.log_folder().exists() {
        let _lock = files.lock().map_err(io::Error::other)?;
        fs::remove_dir_all(files.log_folder())?;
    }
    fs::remove_dir_all(folder)
}

fn size(folder: &Path) -> u64 {
    let mut bytes = 0;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        bytes += if metadata.is_dir() { size(&entry.path()) } else { metadata.len() };
    }
    bytes
}
