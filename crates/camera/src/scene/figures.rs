//! Avatars and animals.

use ecotone_contract::{
    Figure, Flags, Snapshot, SpeciesInfo, Vector, WorldInfo,
    internal::{AvatarFigure, Scenery},
};
use glam::Vec3A;

use crate::{
    CameraError,
    bounds::{Pose, facing, point, turn},
    colour::hex,
    draw::Coat,
    frame::{Frame, Subject},
    model::Library,
    numbers::within,
    shadow::{Prop, Sheet},
};

/// The shapes that have a model of their own.
const SHAPES: [&str; 4] = ["rabbit", "fox", "bird", "hawk"];
const JUVENILE_SIZE: f32 = 0.6;

pub(crate) struct Figures {
    avatar_types: Vec<Option<Prop>>,
    species: Vec<Species>,
}

struct Species {
    prop: Prop,
    reach: f32,
    /// Of males and of females.
    coats: [Vec3A; 2],
}

impl Figures {
    pub(crate) fn new(
        world: &WorldInfo,
        scenery: &Scenery,
        library: &mut Library,
    ) -> Result<Self, CameraError> {
        let mut avatar_types = Vec::new();
        for (_, appearance) in &scenery.avatar_types {
            avatar_types.push(library.of(appearance)?.map(|model| Prop::new(model, appearance.scale)));
        }
        let species = |SpeciesInfo { looks, .. }: &SpeciesInfo| {
            let shape = SHAPES.into_iter().find(|&shape| shape == looks.shape).unwrap_or("animal");
            let prop = Prop::new(library.own(shape)?, looks.size);
            Ok(Species {
                reach: prop.reach(),
                prop,
                coats: [looks.male_colour, looks.female_colour].map(hex),
            })
        };
        Ok(Self {
            avatar_types,
            species: world.species.iter().map(species).collect::<Result<_, CameraError>>()?,
        })
    }

    pub(crate) fn draw_avatars<'a>(
        &'a self,
        avatars: &[AvatarFigure],
        carrier: Option<&str>,
        frame: &mut Frame<'a>,
    ) {
        let mut seen: Vec<_> = self
            .avatars(avatars, carrier)
            .filter(|(_, avatar, prop)| frame.may_see(point(avatar.position), prop.reach()))
            .collect();
        seen.sort_by_cached_key(|(_, avatar, _)| {
            point(avatar.position).distance_squared(frame.lens.eye).to_bits()
        });
        for (number, avatar, prop) in seen {
            let coat = Coat {
                subject: Subject::Avatar(number),
                paint: avatar.colour.map(|[red, green, blue, _]| {
                    Vec3A::new(red, green, blue).map(|part| within(part, 0.0, 1.0))
                }),
                words: Some((&avatar.label, &avatar.text)),
            };
            let pose = prop.pose(point(avatar.position), turn(Vector::new(0.0, avatar.heading, 0.0)));
            frame.model(&prop.model, &pose, &coat);
        }
    }

    pub(crate) fn draw_animals<'a>(&'a self, snapshot: &Snapshot, frame: &mut Frame<'a>) {
        for (number, animal, species) in self.animals(snapshot) {
            let position = point(animal.position);
            if !frame.may_see(position, species.reach) {
                continue;
            }
            let growth = if animal.flags.has(Flags::JUVENILE) { JUVENILE_SIZE } else { 1.0 };
            let pose = Pose {
                position,
                turn: facing(animal.heading[0], animal.heading[1]),
                scale: species.prop.scale * growth,
            };
            let paint = Some(species.coats[usize::from(animal.flags.has(Flags::FEMALE))]);
            frame.model(&species.prop.model, &pose, &Coat { paint, ..Coat::plain(Subject::Animal(number)) });
        }
    }

    pub(crate) fn shade(
        &self,
        snapshot: &Snapshot,
        avatars: &[AvatarFigure],
        carrier: Option<&str>,
        sheet: &mut Sheet,
    ) {
        for (_, avatar, prop) in self.avatars(avatars, carrier) {
            sheet.press(prop, point(avatar.position), Vector::new(0.0, avatar.heading, 0.0));
        }
        for (_, animal, species) in
            self.animals(snapshot).filter(|(_, animal, _)| !animal.flags.has(Flags::AIRBORNE))
        {
            if sheet.is_near(point(animal.position), species.reach) {
                let heading = animal.heading[0].atan2(animal.heading[1]).to_degrees();
                sheet.press(&species.prop, point(animal.position), Vector::new(0.0, heading, 0.0));
            }
        }
    }

    /// Those that can be seen, with their places in the list.
    fn avatars<'a, 'b>(
        &'a self,
        avatars: &'b [AvatarFigure],
        carrier: Option<&str>,
    ) -> impl Iterator<Item = (u32, &'b AvatarFigure, &'a Prop)> {
        (0..).zip(avatars).filter(move |(_, avatar)| Some(&*avatar.name) != carrier).filter_map(
            |(number, avatar)| {
                Some((number, avatar, self.avatar_types.get(usize::from(avatar.kind))?.as_ref()?))
            },
        )
    }

    fn animals<'a, 'b>(
        &'a self,
        snapshot: &'b Snapshot,
    ) -> impl Iterator<Item = (u32, &'b Figure, &'a Species)> {
        let in_the_open = (0..).zip(&snapshot.figures).filter(|(_, animal)| !animal.flags.has(Flags::HIDDEN));
        in_the_open.filter_map(|(number, animal)| {
            Some((number, animal, self.species.get(usize::from(animal.species))?))
        })
    }
}
