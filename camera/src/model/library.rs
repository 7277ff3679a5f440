//! Loads each model once, from a file or from those that are compiled in.

use std::{path::Path, sync::Arc};

use ecotone_contract::{Appearance, ModelSource};
use rustc_hash::FxHashMap;

use super::Model;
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
pub(crate) struct Library {
    /// By source, paint and screen.
    models: FxHashMap<(ModelSource, String, String), Arc<Model>>,
}

impl Library {
    /// There is none if there is nothing to see.
    pub(crate) fn of(&mut self, appearance: &Appearance) -> Result<Option<Arc<Model>>, CameraError> {
        let key = (appearance.model.clone(), appearance.paint.clone(), appearance.screen.clone());
        if let Some(model) = self.models.get(&key) {
            return Ok(Some(model.clone()));
        }
        let roles = Roles { paint: &appearance.paint, screen: &appearance.screen };
        let model = match &appearance.model {
            ModelSource::None => return Ok(None),
            ModelSource::BuiltIn(name) => built_in(name, roles)?,
            ModelSource::File(path) => {
                let shape = gltf::read(path, roles)
                    .map_err(|cause| CameraError::Model { path: path.clone(), cause })?;
                Arc::new(Model::new(shape))
            }
        };
        self.models.insert(key, model.clone());
        Ok(Some(model))
    }

    /// A built-in model whose material `paint` takes its coat.
    pub(crate) fn own(&mut self, name: &str) -> Result<Arc<Model>, CameraError> {
        let key = (ModelSource::BuiltIn(name.into()), "paint".into(), String::new());
        if !self.models.contains_key(&key) {
            self.models.insert(key.clone(), built_in(name, Roles { paint: "paint", screen: "" })?);
        }
        Ok(self.models[&key].clone())
    }
}

fn built_in(name: &str, roles: Roles) -> Result<Arc<Model>, CameraError> {
    let Some((_, bytes)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
        let known = BUILT_IN.iter().map(|(known, _)| *known).collect::<Vec<_>>().join(", ");
        return Err(CameraError::UnknownModel { name: name.into(), known });
    };
    let shape = gltf::parse(bytes, Path::new(""), roles)
        .map_err(|cause| CameraError::Model { path: name.into(), cause })?;
    Ok(Arc::new(Model::new(shape)))
}
