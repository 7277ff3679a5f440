//! The ground truth of a picture: depths, and which thing each pixel shows.

use ecotone_contract::{
    Snapshot,
    internal::{AvatarFigure, Scenery},
};
use rustc_hash::FxHashMap;

use crate::{
    Thing, ThingKind,
    frame::{Frame, Subject},
    land::CoverKind,
};

/// The lists from which a [`Subject`] gets its name and label.
pub(crate) struct ThingNames<'a> {
    pub(crate) scenery: &'a Scenery,
    pub(crate) species: &'a [String],
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) avatars: &'a [AvatarFigure],
}

pub(crate) fn depths(Frame { canvas, .. }: &Frame) -> Vec<f32> {
    let depth = |pixel| if canvas.face(pixel) == 0 { f32::INFINITY } else { 1.0 / canvas.nearness(pixel) };
    (0..canvas.width * canvas.height).map(depth).collect()
}

/// Returns each pixel's id, and the things that the ids index. After the sky, things come in the order of their first
/// pixels.
pub(crate) fn things(frame: &Frame, names: &ThingNames) -> (Vec<u32>, Vec<Thing>) {
    let canvas = &frame.canvas;
    let mut things = vec![names.thing(Subject::Sky)];
    let mut of_subjects = FxHashMap::from_iter([(Subject::Sky, 0)]);
    let mut of_faces = vec![None; frame.faces.len()];
    let mut ids = Vec::with_capacity(canvas.width * canvas.height);
    for row in 0..canvas.height as u32 {
        for column in 0..canvas.width as u32 {
            let face = canvas.face(ids.len());
            let id = *of_faces[face].get_or_insert_with(|| {
                let subject = frame.faces[face].subject;
                *of_subjects.entry(subject).or_insert_with(|| {
                    things.push(names.thing(subject));
                    things.len() as u32 - 1
                })
            });
            let thing = &mut things[id as usize];
            let [left, top, right, _] = if thing.pixels == 0 { [column, row, 0, 0] } else { thing.bounds };
            thing.bounds = [left.min(column), top, right.max(column + 1), row + 1];
            thing.pixels += 1;
            ids.push(id);
        }
    }
    (ids, things)
}

impl ThingNames<'_> {
    fn thing(&self, subject: Subject) -> Thing {
        let thing = |kind, name: &str, number: u64, label: &str| Thing {
            kind,
            name: name.into(),
            number,
            label: label.into(),
            ..Thing::default()
        };
        let scenery = self.scenery;
        match subject {
            Subject::Sky => thing(ThingKind::Sky, "", 0, "sky"),
            Subject::Ground => thing(ThingKind::Terrain, "", 0, "ground"),
            Subject::Water => thing(ThingKind::Terrain, "", 0, "water"),
            Subject::Cover(CoverKind::Tree, tile) => thing(ThingKind::Terrain, "", tile.into(), "tree"),
            Subject::Cover(CoverKind::Burrow, tile) => thing(ThingKind::Terrain, "", tile.into(), "burrow"),
            Subject::Cover(CoverKind::Plant, tile) => thing(ThingKind::Terrain, "", tile.into(), "plant"),
            Subject::Object(number) => {
                let object = &scenery.objects[number as usize];
                let prefab = &scenery.prefabs[usize::from(object.prefab)];
                thing(ThingKind::Object, scenery.name_of(object), number.into(), &prefab.name)
            }
            Subject::Fruit(number, fruit) => {
                let object = &scenery.objects[number as usize];
                let label = object.pictures.map_or("fruit", |set| &scenery.picture_sets[set as usize].label);
                let file = scenery.picture_of(number as usize, fruit.into());
                let file =
                    file.and_then(|(set, file)| scenery.picture_sets[set].files[file].path().file_name());
                Thing {
                    part: fruit.into(),
                    picture: file.unwrap_or_default().to_string_lossy().into(),
                    ..thing(ThingKind::Fruit, scenery.name_of(object), number.into(), label)
                }
            }
            Subject::Avatar(index) => {
                let avatar = &self.avatars[index as usize];
                thing(ThingKind::Avatar, &avatar.name, 0, &scenery.avatar_types[usize::from(avatar.kind)].0)
            }
            Subject::Animal(index) => {
                let animal = &self.snapshot.figures[index as usize];
                let species = &self.species[usize::from(animal.species)];
                thing(ThingKind::Animal, species, animal.id.0, species)
            }
        }
    }
}
