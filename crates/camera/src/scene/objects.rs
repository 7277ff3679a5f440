//! The map's objects and their fruits.

use ecotone_contract::internal::{MapObject, Prefab, Scenery};
use glam::{Mat3A, Vec3A};

use super::index::Index;
use crate::{
    CameraError,
    bounds::{Bounds, point, turn},
    draw::Coat,
    frame::{Frame, Subject},
    model::Library,
    shadow::{Prop, Sheet},
};

/// An object that reaches further from the origin is not drawn. It would crowd the others into one cell of the index.
const FURTHEST: f32 = 1e7;

pub(crate) struct Objects {
    /// One for each prefab.
    kinds: Vec<Kind>,
    index: Index,
}

struct Kind {
    prop: Option<Prop>,
    /// Round the model and the fruits, at full scale.
    bounds: Bounds,
}

impl Objects {
    pub(crate) fn new(scenery: &Scenery, library: &mut Library) -> Result<Self, CameraError> {
        let kinds: Vec<_> =
            scenery.prefabs.iter().map(|prefab| Kind::new(prefab, library)).collect::<Result<_, _>>()?;
        let is_sound = |object: &MapObject| {
            usize::from(object.prefab) < kinds.len()
                && object.pictures.is_none_or(|set| (set as usize) < scenery.picture_sets.len())
        };
        if let Some(object) = scenery.objects.iter().position(|object| !is_sound(object)) {
            return Err(CameraError::Dangling { object });
        }
        let index = Index::new(scenery.objects.len() as u32, |number| {
            let object = &scenery.objects[number as usize];
            let bounds = kinds[usize::from(object.prefab)]
                .bounds
                .placed(&turn(object.rotation), point(object.position));
            (bounds.is_finite() && bounds.low.abs().max(bounds.high.abs()).max_element() < FURTHEST)
                .then_some(bounds)
        });
        Ok(Self { kinds, index })
    }

    pub(crate) fn draw<'a>(&'a self, scenery: &Scenery, frame: &mut Frame<'a>) {
        let eye = frame.lens.eye;
        let mut leaf = Vec::new();
        self.index.visit(eye, |node, objects| {
            if frame.sees(&node.bounds).is_none_or(|window| frame.is_speck(node.largest, window.nearest)) {
                return false;
            }
            let distance =
                |number: u32| point(scenery.objects[number as usize].position).distance_squared(eye);
            leaf.clear();
            leaf.extend(objects.iter().map(|&number| (distance(number).to_bits(), number)));
            leaf.sort_unstable();
            leaf.iter().for_each(|&(_, number)| self.draw_one(scenery, number, frame));
            true
        });
    }

    fn draw_one<'a>(&'a self, scenery: &Scenery, number: u32, frame: &mut Frame<'a>) {
        let object = &scenery.objects[number as usize];
        let (kind, prefab) =
            (&self.kinds[usize::from(object.prefab)], &scenery.prefabs[usize::from(object.prefab)]);
        let (foot, turn) = (point(object.position), turn(object.rotation));
        if !prefab.fruits.is_empty() {
            if frame.sees(&kind.bounds.placed(&turn, foot)).is_none() {
                return;
            }
            for (fruit, &offset) in (0..=u16::MAX).zip(&prefab.fruits) {
                let centre = foot + turn * point(offset);
                if !frame.is_speck(prefab.fruit_radius, frame.lens.see(centre).z) {
                    frame.ball(centre, prefab.fruit_radius, number, fruit);
                }
            }
        }
        if let Some(prop) = &kind.prop {
            frame.model(&prop.model, &prop.pose(foot, turn), &Coat::plain(Subject::Object(number)));
        }
    }

    pub(crate) fn shade(&self, scenery: &Scenery, sheet: &mut Sheet) {
        self.index.visit(Vec3A::ZERO, |node, objects| {
            if !sheet.is_under(&node.bounds) {
                return false;
            }
            for object in objects.iter().map(|&number| &scenery.objects[number as usize]) {
                if let Some(prop) = &self.kinds[usize::from(object.prefab)].prop {
                    sheet.press(prop, point(object.position), object.rotation);
                }
            }
            true
        });
    }
}

impl Kind {
    fn new(prefab: &Prefab, library: &mut Library) -> Result<Self, CameraError> {
        let prop = library.of(&prefab.appearance)?.map(|model| Prop::new(model, prefab.appearance.scale));
        let model =
            prop.iter().map(|prop| prop.model.bounds.placed(&(Mat3A::IDENTITY * prop.scale), Vec3A::ZERO));
        let fruits = prefab
            .fruits
            .iter()
            .map(|&fruit| Bounds::around(point(fruit), Vec3A::splat(prefab.fruit_radius)));
        Ok(Self { bounds: model.chain(fruits).fold(Bounds::EMPTY, Bounds::with), prop })
    }
}
