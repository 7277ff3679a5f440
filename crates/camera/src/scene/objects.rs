//! The map's objects and their fruits.

use ecotone_contract::internal::{MapObject, Prefab, Scenery};
use glam::{Mat3A, Vec3A};

use super::index::ObjectIndex;
use crate::{
    CameraError,
    bounds::{Bounds, point, rotation_matrix},
    draw::InstanceStyle,
    frame::{Frame, Subject},
    model::ModelLibrary,
    shadow::{ScaledModel, ShadowMap},
};

/// An object that reaches further from the origin is not drawn. It would crowd the others into one cell of the index.
const MAX_COORDINATE: f32 = 1e7;

pub(crate) struct Objects {
    /// One for each prefab.
    kinds: Vec<PrefabModel>,
    index: ObjectIndex,
}

struct PrefabModel {
    scaled: Option<ScaledModel>,
    /// The box round the model and the fruits, at full scale.
    bounds: Bounds,
}

impl Objects {
    pub(crate) fn new(scenery: &Scenery, library: &mut ModelLibrary) -> Result<Self, CameraError> {
        let kinds: Vec<_> = scenery
            .prefabs
            .iter()
            .map(|prefab| PrefabModel::new(prefab, library))
            .collect::<Result<_, _>>()?;
        let is_valid = |object: &MapObject| {
            usize::from(object.prefab) < kinds.len()
                && object.pictures.is_none_or(|set| (set as usize) < scenery.picture_sets.len())
        };
        if let Some(object) = scenery.objects.iter().position(|object| !is_valid(object)) {
            return Err(CameraError::Dangling { object });
        }
        let index = ObjectIndex::new(scenery.objects.len() as u32, |number| {
            let object = &scenery.objects[number as usize];
            let bounds = kinds[usize::from(object.prefab)]
                .bounds
                .placed(&rotation_matrix(object.rotation), point(object.position));
            let is_in_range =
                bounds.is_finite() && bounds.low.abs().max(bounds.high.abs()).max_element() < MAX_COORDINATE;
            is_in_range.then_some(bounds)
        });
        Ok(Self { kinds, index })
    }

    pub(crate) fn draw<'a>(&'a self, scenery: &Scenery, frame: &mut Frame<'a>) {
        let eye = frame.lens.eye;
        let mut leaf = Vec::new();
        self.index.visit(eye, |node, objects| {
            if frame
                .visible_rect(&node.bounds)
                .is_none_or(|rect| frame.is_too_small(node.largest, rect.nearest))
            {
                return false;
            }
            let distance =
                |number: u32| point(scenery.objects[number as usize].position).distance_squared(eye);
            leaf.clear();
            leaf.extend(objects.iter().map(|&number| (distance(number).to_bits(), number)));
            leaf.sort_unstable();
            for &(_, number) in &leaf {
                self.draw_one(scenery, number, frame);
            }
            true
        });
    }

    fn draw_one<'a>(&'a self, scenery: &Scenery, number: u32, frame: &mut Frame<'a>) {
        let object = &scenery.objects[number as usize];
        let kind = &self.kinds[usize::from(object.prefab)];
        let prefab = &scenery.prefabs[usize::from(object.prefab)];
        let foot = point(object.position);
        let orientation = rotation_matrix(object.rotation);
        if !prefab.fruits.is_empty() {
            if frame.visible_rect(&kind.bounds.placed(&orientation, foot)).is_none() {
                return;
            }
            for (fruit, &offset) in (0..=u16::MAX).zip(&prefab.fruits) {
                let centre = foot + orientation * point(offset);
                if !frame.is_too_small(prefab.fruit_radius, frame.lens.to_lens_space(centre).z) {
                    frame.draw_sphere(centre, prefab.fruit_radius, number, fruit);
                }
            }
        }
        if let Some(scaled) = &kind.scaled {
            frame.draw_model(
                &scaled.model,
                &scaled.pose(foot, orientation),
                &InstanceStyle::plain(Subject::Object(number)),
            );
        }
    }

    pub(crate) fn cast_shadows(&self, scenery: &Scenery, shadow_map: &mut ShadowMap) {
        self.index.visit(Vec3A::ZERO, |node, objects| {
            if !shadow_map.is_shaded_by(&node.bounds) {
                return false;
            }
            for object in objects.iter().map(|&number| &scenery.objects[number as usize]) {
                if let Some(scaled) = &self.kinds[usize::from(object.prefab)].scaled {
                    shadow_map.add_shadow(scaled, point(object.position), object.rotation);
                }
            }
            true
        });
    }
}

impl PrefabModel {
    fn new(prefab: &Prefab, library: &mut ModelLibrary) -> Result<Self, CameraError> {
        let scaled =
            library.of(&prefab.appearance)?.map(|model| ScaledModel::new(model, prefab.appearance.scale));
        let model = scaled
            .iter()
            .map(|scaled| scaled.model.bounds.placed(&(Mat3A::IDENTITY * scaled.scale), Vec3A::ZERO));
        let fruits = prefab
            .fruits
            .iter()
            .map(|&fruit| Bounds::around(point(fruit), Vec3A::splat(prefab.fruit_radius)));
        Ok(Self { bounds: model.chain(fruits).fold(Bounds::EMPTY, Bounds::with), scaled })
    }
}
