//! The folder of a map: on disk, or compiled in.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use ecotone_contract::internal::Asset;
use include_dir::{Dir, include_dir};

use crate::{error::WorldError, scenario::text};

static ORCHARD: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios/orchard");

#[derive(Clone, Debug)]
pub(super) enum Folder {
    Disk(PathBuf),
    BuiltIn(&'static Dir<'static>),
}

impl Folder {
    /// A built-in map's name means that map, even beside a folder of the same name.
    pub fn named(name: &str, from: &Path) -> Self {
        match name {
            "orchard" => Self::BuiltIn(&ORCHARD),
            path => Self::Disk(text::path_from(from, path)),
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Disk(path) => path,
            Self::BuiltIn(_) => Path::new("orchard"),
        }
    }

    /// The files of this folder or of one that is named from it, by name.
    pub fn files(&self, within: &str) -> io::Result<Vec<Asset>> {
        let mut files: Vec<_> = match self {
            Self::Disk(path) => {
                let paths = fs::read_dir(path.join(within))?.flatten().map(|entry| entry.path());
                paths.filter(|path| path.is_file()).map(Asset::File).collect()
            }
            Self::BuiltIn(root) => {
                let folder = if within.is_empty() { Some(*root) } else { root.get_dir(within) };
                let files = folder.into_iter().flat_map(Dir::files);
                files.map(|file| Asset::Embedded(file.path(), file.contents())).collect()
            }
        };
        files.sort_by(|one, other| one.path().cmp(other.path()));
        Ok(files)
    }
}

pub(super) fn text_of(file: &Asset) -> Result<String, WorldError> {
    match file {
        Asset::File(path) => text::read(path),
        Asset::Embedded(_, bytes) => Ok(String::from_utf8_lossy(bytes).into()),
    }
}
