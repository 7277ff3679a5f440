//! Takes pictures.

use std::{path::PathBuf, sync::Arc};

use ecotone_contract::{
    Snapshot, WorldInfo,
    internal::{AvatarFigure, Ground, Scenery},
};

use crate::{
    Picture, Shot, encode,
    frame::Frame,
    ground_truth::{self, ThingNames},
    land::Land,
    lens::Lens,
    light::Lighting,
    model::ModelLibrary,
    scene::{Figures, Objects},
    shading::{self, ShadingInputs},
    shadow::ShadowMap,
    texture_cache::FruitTextureCache,
};

/// Why a world cannot be photographed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// A model's file is missing, damaged or too large.
    #[error("cannot load the model {}: {cause}", path.display())]
    #[non_exhaustive]
    Model {
        /// The path of the .glb or .gltf file.
        path: PathBuf,
        /// What is wrong, for a person to read.
        cause: String,
    },
    /// No built-in model has this name.
    #[error("there is no built-in model \"{name}\"; name a .glb or .gltf file, or one of: {known}")]
    #[non_exhaustive]
    UnknownModel {
        /// What was asked for.
        name: String,
        /// The names that there are.
        known: String,
    },
    /// The scenery contradicts itself.
    #[error("object {object} refers to a prefab or a folder of pictures that the scenery does not have")]
    #[non_exhaustive]
    Dangling {
        /// The object's index in the scenery.
        object: usize,
    },
}

/// Takes pictures of one world, on any number of threads at once.
pub struct Studio {
    scenery: Arc<Scenery>,
    species: Vec<String>,
    lighting: Lighting,
    land: Land,
    objects: Objects,
    figures: Figures,
    texture_cache: FruitTextureCache,
}

impl Studio {
    /// Loads and checks every model. The fruits' pictures are read later, when they are first seen.
    pub fn new(
        world: &WorldInfo,
        scenery: Arc<Scenery>,
        ground: Arc<dyn Ground>,
    ) -> Result<Self, CameraError> {
        let mut library = ModelLibrary::default();
        Ok(Self {
            species: world.species.iter().map(|species| species.name.clone()).collect(),
            lighting: Lighting::new(&scenery.lights),
            objects: Objects::new(&scenery, &mut library)?,
            figures: Figures::new(world, &scenery, &mut library)?,
            land: Land::new(world, ground, &mut library)?,
            texture_cache: FruitTextureCache::new(),
            scenery,
        })
    }

    /// Takes a picture of the world with these animals, plants and avatars in it.
    pub fn shoot(&self, shot: &Shot, snapshot: &Snapshot, avatars: &[AvatarFigure]) -> Picture {
        self.take(shot, snapshot, avatars, true)
    }

    fn take(&self, shot: &Shot, snapshot: &Snapshot, avatars: &[AvatarFigure], culls: bool) -> Picture {
        let scenery = &*self.scenery;
        let carrier = shot.carrier.as_deref();
        let mut frame = Frame::new(Lens::new(shot), &self.lighting, culls);
        // What hides most comes first.
        self.objects.draw(scenery, &mut frame);
        self.figures.draw_avatars(avatars, carrier, &mut frame);
        self.land.draw_surface(&mut frame);
        self.land.draw_cover(&mut frame);
        self.figures.draw_animals(snapshot, &mut frame);
        self.land.draw_plants(&snapshot.plants, &mut frame);

        let mut shadows = ShadowMap::new(&frame);
        if let Some(shadow_map) = &mut shadows {
            self.objects.cast_shadows(scenery, shadow_map);
            self.land.cast_shadows(shadow_map);
            self.figures.cast_shadows(snapshot, avatars, carrier, shadow_map);
        }
        let inputs = ShadingInputs {
            land: &self.land,
            shadows: shadows.as_ref(),
            texture_cache: &self.texture_cache,
            scenery,
        };
        let colours = shading::colours(&mut frame, &inputs);
        let jpeg = encode::jpeg(&encode::antialiased(&frame, &colours), frame.lens.width, frame.lens.height);

        let names = ThingNames { scenery, species: &self.species, snapshot, avatars };
        let (ids, things) = if shot.ids { ground_truth::things(&frame, &names) } else { Default::default() };
        Picture {
            jpeg,
            depth: if shot.depth { ground_truth::depths(&frame) } else { Vec::new() },
            ids,
            things,
        }
    }
}

#[doc(hidden)]
impl Studio {
    /// Takes the same picture slowly, by drawing even what is hidden or out of view. Tests compare the two.
    pub fn shoot_without_culling(
        &self,
        shot: &Shot,
        snapshot: &Snapshot,
        avatars: &[AvatarFigure],
    ) -> Picture {
        self.take(shot, snapshot, avatars, false)
    }
}
