//! Changing the scenario of a world that has begun.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{SET, Scenario, Settings, minds, read, species::SpeciesSettings};
use crate::error::WorldError;

impl Scenario {
    /// The same scenario with `changes`, if they are of the sort that a running world can take.
    pub(crate) fn changed_while_running(&self, changes: &[String]) -> Result<Self, WorldError> {
        let settings = read::settings(&self.resolved()?, "", "", changes)?;
        let is_fixed = |change: &&String| match key(change)[..] {
            ["sky", "wind" | "obstacles" | "vicsek" | "search" | "simd", ..] => false,
            ["species", _, "flock"] | ["species", _, "flock", "predator"] => {
                differ(&settings, &self.settings, |species| species.flock.predator)
            }
            ["species", _, "flock", _] => false,
            _ => true,
        };
        match changes.iter().find(is_fixed) {
            Some(change) => Err(WorldError::Input(format!(
                "{change}: this cannot change during a run. What can is sky.wind, sky.obstacles, sky.vicsek, \
                 sky.search, sky.simd, and all of species.NAME.flock but `predator`"
            ))),
            None => Ok(Self { settings, ..self.clone() }),
        }
    }

    /// The same scenario with `changes`, if they leave the map and the bodies that are on it as they are. Another
    /// seed keeps the map. The file of a new mind is looked for from the current folder.
    pub(crate) fn branched(&self, changes: &[String]) -> Result<Self, WorldError> {
        let mut settings = read::settings(&self.resolved()?, "", SET, changes)?;
        let is_fixed = |change: &&String| match key(change)[..] {
            ["terrain", "burrow_places"] => false,
            ["terrain" | "tick" | "map" | "prefabs" | "avatars", ..] | ["plants", "start"] => true,
            ["sky"] | ["sky", "rule" | "dimensions" | "wraps" | "height"] => true,
            ["species"] | ["species", _] | ["species", _, "count" | "founders" | "boid", ..] => true,
            ["species", _, "flight", ..] => differ(&settings, &self.settings, |one| one.flight.is_some()),
            _ => false,
        };
        if let Some(change) = changes.iter().find(is_fixed) {
            return Err(WorldError::Input(format!(
                "{SET}{change}: a fork keeps the map, the kinds of object and avatar, the sky's shape, the tick, the \
                 founders and which species there are and fly. To change this, start a new run"
            )));
        }
        if settings.seed != self.settings.seed {
            settings.terrain.seed.get_or_insert(self.settings.seed);
            if let Some(map) = &mut settings.map {
                map.seed.get_or_insert(self.settings.seed);
            }
        }
        let is_new = |name: &str| changes.iter().any(|change| key(change) == ["species", name, "mind"]);
        let mut only_new_minds = settings.clone();
        for (name, species) in &mut only_new_minds.species {
            if !is_new(name) {
                species.mind = None;
            }
        }
        let both = minds::read(&only_new_minds, Path::new(""))?.into_iter().zip(&self.minds);
        let minds = both.zip(settings.species.keys());
        let minds = minds.map(|((new, old), name)| if is_new(name) { new } else { old.clone() }).collect();
        Ok(Self { settings, minds, ..self.clone() })
    }

    /// The same scenario with `changes`, for a new run. They may come from the network, and so can name no new file.
    pub fn varied(&self, changes: &[String]) -> Result<Self, WorldError> {
        let settings = read::settings(&self.resolved()?, "", "", changes)?;
        if let Some(file) = files(&settings).difference(&files(&self.settings)).next() {
            return Err(WorldError::Input(format!(
                "{} is a file or a folder, which only the command line can name",
                file.display()
            )));
        }
        Self::with_files(settings, self.folder.clone())
    }

    /// Whether `text` is the path of a file or a folder, if it is the value of `key`.
    pub fn names_file(key: &str, text: &str) -> bool {
        match key.split('.').collect::<Vec<_>>()[..] {
            ["species", _, "mind"] => minds::is_file(text),
            ["terrain", "height_map"] => true,
            ["map", "folder"] => text != "orchard",
            ["prefabs" | "avatars", _, "appearance", "model"] => text.contains(['.', '/', '\\']),
            _ => false,
        }
    }
}

/// All that settings can make a world read.
fn files(settings: &Settings) -> BTreeSet<PathBuf> {
    let minds = settings.species.values().filter_map(|species| species.mind.as_deref());
    let named = minds
        .filter(|mind| minds::is_file(mind))
        .chain(settings.terrain.height_map.as_deref())
        .chain(settings.map.as_ref().map(|map| &*map.folder));
    let prefabs = settings.prefabs.values().map(|one| &one.appearance);
    let appearances = prefabs.chain(settings.avatars.values().map(|one| &one.appearance));
    named.map(PathBuf::from).chain(appearances.filter_map(|one| one.path(Path::new("")))).collect()
}

/// The names in the key of `KEY=VALUE`.
fn key(change: &str) -> Vec<&str> {
    change.split('=').next().unwrap_or_default().trim().split('.').collect()
}

fn differ(one: &Settings, other: &Settings, aspect: fn(&SpeciesSettings) -> bool) -> bool {
    !one.species.values().map(aspect).eq(other.species.values().map(aspect))
}
