//! Takes pictures.

use std::{path::PathBuf, sync::Arc};

use ecotone_contract::{
    Snapshot, WorldInfo,
    internal::{AvatarFigure, Ground, Scenery},
};

use crate::{
    Picture, Shot,
    census::{self, Names},
    develop::{self, Palette},
    frame::Frame,
    gallery::Gallery,
    land::Land,
    lens::Lens,
    light::Lighting,
    model::Library,
    scene::{Figures, Objects},
    shadow::Sheet,
};

/// Why a world cannot be photographed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// A model's file is missing, damaged or too large.
    #[error("cannot load the model {}: {cause}", path.display())]
    #[non_exhaustive]
    Model {
        /// Of the .glb or .gltf file.
        path: PathBuf,
        /// For a person.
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
        /// Its place in the scenery's objects.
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
    gallery: Gallery,
}

impl Studio {
    /// Loads and checks every model. The fruits' pictures are read later, when they are first seen.
    pub fn new(
        world: &WorldInfo,
        scenery: Arc<Scenery>,
        ground: Arc<dyn Ground>,
    ) -> Result<Self, CameraError> {
        let mut library = Library::default();
        Ok(Self {
            species: world.species.iter().map(|species| species.name.clone()).collect(),
            lighting: Lighting::new(&scenery.lights),
            objects: Objects::new(&scenery, &mut library)?,
            figures: Figures::new(world, &scenery, &mut library)?,
            land: Land::new(world, ground, &mut library)?,
            gallery: Gallery::new(),
            scenery,
        })
    }

    /// Takes a picture of the world with these animals, plants and avatars in it.
    pub fn shoot(&self, shot: &Shot, snapshot: &Snapshot, avatars: &[AvatarFigure]) -> Picture {
        self.take(shot, snapshot, avatars, true)
    }

    /// Takes the same picture slowly, by drawing even what is hidden or out of view. Tests compare the two.
    #[doc(hidden)]
    pub fn shoot_without_culling(
        &self,
        shot: &Shot,
        snapshot: &Snapshot,
        avatars: &[AvatarFigure],
    ) -> Picture {
        self.take(shot, snapshot, avatars, false)
    }

    fn take(&self, shot: &Shot, snapshot: &Snapshot, avatars: &[AvatarFigure], culls: bool) -> Picture {
        let (scenery, carrier) = (&*self.scenery, shot.carrier.as_deref());
        let mut frame = Frame::new(Lens::new(shot), &self.lighting, culls);
        // What hides most comes first.
        self.objects.draw(scenery, &mut frame);
        self.figures.draw_avatars(avatars, carrier, &mut frame);
        self.land.draw_surface(&mut frame);
        self.land.draw_cover(&mut frame);
        self.figures.draw_animals(snapshot, &mut frame);
        self.land.draw_plants(&snapshot.plants, &mut frame);

        let mut shadows = Sheet::new(&frame);
        if let Some(sheet) = &mut shadows {
            self.objects.shade(scenery, sheet);
            self.land.shade(sheet);
            self.figures.shade(snapshot, avatars, carrier, sheet);
        }
        let palette =
            Palette { land: &self.land, shadows: shadows.as_ref(), gallery: &self.gallery, scenery };
        let colours = develop::colours(&mut frame, &palette);
        let jpeg = develop::jpeg(&develop::softened(&frame, &colours), frame.lens.width, frame.lens.height);

        let names = Names { scenery, species: &self.species, snapshot, avatars };
        let (ids, things) = if shot.ids { census::things(&frame, &names) } else { Default::default() };
        Picture { jpeg, depth: if shot.depth { census::depths(&frame) } else { Vec::new() }, ids, things }
    }
}
