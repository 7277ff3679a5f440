//! Small worlds to photograph.

use std::{path::Path, sync::Arc};

use ecotone_camera::{CameraError, Shot, Studio};
use ecotone_contract::{
    AgentId, Figure, Flags, Snapshot, SpeciesInfo, Vector, WorldInfo,
    internal::{
        Appearance, Asset, AvatarFigure, Ground, Light, MapObject, ModelSource, PictureSet, Prefab, Scenery,
        TileView,
    },
};

use crate::photo::Photo;

pub type Point = [f32; 3];

/// Those of "Tree Fruit Variant" in the catalogue.
pub const FRUITS: [Point; 4] =
    [[-0.87, 3.355, -0.9], [-0.57, 2.1, -0.26], [2.57, 3.47, -1.75], [-0.46, 4.545, 0.56]];
pub const FRUIT_RADIUS: f32 = 0.36;
pub const AVATAR_TYPES: [&str; 6] = ["tractor", "robot", "capsule", "turtlebot", "warthog", "sign"];
pub const SPECIES: [&str; 5] = ["rabbit", "fox", "bird", "hawk", "yak"];
/// The map's tiles along each side. Its middle is at the origin.
pub const SIDE: usize = 100;

#[derive(Clone, Copy)]
pub struct Terrain {
    pub tile: fn(usize, usize) -> TileView,
    /// With none, it is flat.
    pub water: Option<f32>,
    pub is_stepped: bool,
}

pub const LAWN: Terrain = Terrain { tile: |_, _| tile(0.0, 2, 0), water: None, is_stepped: false };
pub const HILLS: Terrain =
    Terrain { tile: |x, z| island(x, z, 1.0 / 256.0), water: Some(2.5), is_stepped: false };
pub const TERRACES: Terrain = Terrain { tile: |x, z| island(x, z, 2.0), water: Some(1.0), is_stepped: true };

pub fn tile(height: f32, class: u8, cover: u8) -> TileView {
    TileView { height: (height / TileView::HEIGHT_UNIT) as u16, class, cover }
}

fn island(column: usize, row: usize, step: f32) -> TileView {
    let (x, z) = (column as f32 - 50.0, row as f32 - 50.0);
    let height = 11.0 - x.hypot(z) * 0.2 + 2.5 * (x * 0.15).sin() * (z * 0.11).cos();
    let height = (height.max(0.0) / step).floor() * step;
    let class = [1.9, 3.2, 8.5, 10.5].iter().filter(|&&limit| height > limit).count() as u8;
    let lot = (column * 7919 + row * row * 31 + column * column * row) % 97;
    tile(height, class, if class == 2 && lot < 3 { 1 + lot as u8 / 2 } else { 0 })
}

impl Ground for Terrain {
    fn tile(&self, column: usize, row: usize) -> TileView {
        assert!(column < SIDE && row < SIDE, "({column}, {row}) is off the map");
        (self.tile)(column, row)
    }

    fn water_level(&self) -> f32 {
        self.water.unwrap_or(0.0)
    }

    fn is_stepped(&self) -> bool {
        self.is_stepped
    }

    fn is_flat(&self) -> bool {
        self.water.is_none()
    }
}

pub struct TestScene {
    pub terrain: Terrain,
    pub scenery: Scenery,
    pub snapshot: Snapshot,
    pub avatars: Vec<AvatarFigure>,
}

pub fn appearance(model: ModelSource) -> Appearance {
    let mut appearance = Appearance::default();
    appearance.model = model;
    appearance.scale = 1.0;
    appearance.paint = "paint".into();
    appearance.screen = "screen".into();
    appearance
}

impl TestScene {
    pub fn on(terrain: Terrain) -> Self {
        Self { terrain, scenery: Scenery::default(), snapshot: Snapshot::default(), avatars: Vec::new() }
    }

    /// `model` is a built-in one, a file's path, or "fruit" for one fruit of radius 1 with no tree.
    pub fn place(&mut self, model: &str, position: Point) -> &mut MapObject {
        let prefabs = &mut self.scenery.prefabs;
        let mut object = MapObject::default();
        object.position = position.into();
        object.prefab = prefabs.iter().position(|prefab| prefab.name == model).unwrap_or_else(|| {
            let mut prefab = Prefab::default();
            prefab.name = model.into();
            prefab.appearance = appearance(source(model));
            (prefab.fruits, prefab.fruit_radius) = match model {
                "fruit_tree" => (FRUITS.map(Vector::from).into(), FRUIT_RADIUS),
                "fruit" => (vec![Vector::ZERO], 1.0),
                _ => (Vec::new(), 0.0),
            };
            prefabs.push(prefab);
            prefabs.len() - 1
        }) as u16;
        self.scenery.objects.push(object);
        self.scenery.objects.last_mut().unwrap()
    }

    pub fn pictures(&mut self, label: &str, files: &[&Path]) -> Option<u32> {
        let mut set = PictureSet::default();
        set.label = label.into();
        set.files = files.iter().map(|&file| Asset::File(file.into())).collect();
        self.scenery.picture_sets.push(set);
        Some(self.scenery.picture_sets.len() as u32 - 1)
    }

    pub fn light(&mut self, rotation: Point, colour: [f32; 3], intensity: f32) {
        let mut light = Light::default();
        light.rotation = rotation.into();
        light.colour = colour;
        light.intensity = intensity;
        self.scenery.lights.push(light);
    }

    pub fn avatar(&mut self, name: &str, model: &str, position: Point) -> &mut AvatarFigure {
        let types = &mut self.scenery.avatar_types;
        let mut avatar = AvatarFigure::default();
        avatar.name = name.into();
        avatar.position = position.into();
        avatar.kind = types.iter().position(|(known, _)| known == model).unwrap_or_else(|| {
            types.push((model.into(), appearance(source(model))));
            types.len() - 1
        }) as u16;
        self.avatars.push(avatar);
        self.avatars.last_mut().unwrap()
    }

    /// Males are red, and females blue. Ids count from 1.
    pub fn animal(&mut self, species: &str, position: Point) -> &mut Figure {
        self.snapshot.figures.push(Figure::new(
            AgentId(self.snapshot.figures.len() as u64 + 1),
            SPECIES.iter().position(|&known| known == species).unwrap() as u8,
            Flags::default(),
            position.into(),
            [1.0, 0.0],
        ));
        self.snapshot.figures.last_mut().unwrap()
    }

    pub fn try_studio(&self) -> Result<Studio, CameraError> {
        let mut world = WorldInfo::default();
        world.origin_x = -50;
        world.origin_z = -50;
        world.width = SIDE as u32;
        world.depth = SIDE as u32;
        for name in SPECIES.into_iter().filter(|_| !self.snapshot.figures.is_empty()) {
            let mut species = SpeciesInfo::default();
            species.name = name.into();
            species.looks.shape = name.into();
            species.looks.size = 1.0;
            species.looks.male_colour = 0xd04020;
            species.looks.female_colour = 0x2040d0;
            world.species.push(species);
        }
        Studio::new(&world, Arc::new(self.scenery.clone()), Arc::new(self.terrain))
    }

    pub fn studio(&self) -> Studio {
        self.try_studio().unwrap()
    }

    pub fn shoot(&self, shot: &Shot) -> Photo {
        Photo::new(self.studio().shoot(shot, &self.snapshot, &self.avatars))
    }
}

fn source(model: &str) -> ModelSource {
    match model {
        "fruit" => ModelSource::None,
        _ if model.contains('.') => ModelSource::File(model.into()),
        _ => ModelSource::BuiltIn(model.into()),
    }
}

/// With depth and ids.
pub fn shot(position: Point, rotation: Point, field_of_view: f32) -> Shot {
    let mut shot = Shot::default();
    shot.position = position.into();
    shot.rotation = rotation.into();
    shot.field_of_view = field_of_view;
    shot.depth = true;
    shot.ids = true;
    shot
}
