//! Loads each model once, from a file or from those that are compiled in.

use std::{collections::hash_map::Entry, path::Path, sync::Arc};

use ecotone_contract::internal::{Appearance, ModelSource};
use rustc_hash::FxHashMap;

use super::{Model, Shape};
use crate::{
    CameraError,
    gltf::{self, Roles},
};

macro_rules! built_in {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../models/", $name, ".glb")))),*]
    };
}

/// `models/build.py` makes them.
const BUILT_IN: &[(&str, &[u8])] = built_in!(
    "tree" "fruit_tree" "wall" "spawner"
    "vine_0" "vine_1" "vine_2" "vine_3" "vine_4" "vine_5" "vine_6" "vine_7"
    "tractor" "robot" "capsule" "turtlebot" "warthog" "sign"
    "rabbit" "fox" "bird" "hawk" "animal"
    "broadleaf" "conifer" "burrow" "plant"
);

#[derive(Default)]
pub(crate) struct ModelLibrary {
    /// By source, paint and screen.
    models: FxHashMap<(ModelSource, String, String), Arc<Model>>,
}

impl ModelLibrary {
    /// Returns `None` for an appearance with no model.
    pub(crate) fn of(&mut self, appearance: &Appearance) -> Result<Option<Arc<Model>>, CameraError> {
        let source = &appearance.model;
        let roles = Roles { paint: &appearance.paint, screen: &appearance.screen };
        match source {
            ModelSource::None => Ok(None),
            ModelSource::BuiltIn(name) => self.get_or_load(source, roles, || built_in(name, roles)).map(Some),
            ModelSource::File(path) => self.get_or_load(source, roles, || from_file(path, roles)).map(Some),
        }
    }

    /// A built-in model whose material `paint` takes each instance's colour.
    pub(crate) fn built_in(&mut self, name: &str) -> Result<Arc<Model>, CameraError> {
        let roles = Roles { paint: "paint", screen: "" };
        self.get_or_load(&ModelSource::BuiltIn(name.into()), roles, || built_in(name, roles))
    }

    fn get_or_load(
        &mut self,
        source: &ModelSource,
        roles: Roles,
        read: impl FnOnce() -> Result<Shape, CameraError>,
    ) -> Result<Arc<Model>, CameraError> {
        Ok(match self.models.entry((source.clone(), roles.paint.into(), roles.screen.into())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(entry) => entry.insert(Arc::new(Model::new(read()?))).clone(),
        })
    }
}

fn from_file(path: &Path, roles: Roles) -> Result<Shape, CameraError> {
    gltf::read(path, roles).map_err(|cause| CameraError::Model { path: path.into(), cause })
}

fn built_in(name: &str, roles: Roles) -> Result<Shape, CameraError> {
    let Some((_, bytes)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
        let known = BUILT_IN.iter().map(|(known, _)| *known).collect::<Vec<_>>().join(", ");
        return Err(CameraError::UnknownModel { name: name.into(), known });
    };
    gltf::parse(bytes, Path::new(name), roles)
        .map_err(|cause| CameraError::Model { path: name.into(), cause })
}
