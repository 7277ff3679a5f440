//! Avatars and animals.

use ecotone_contract::{
    Figure, Flags, Snapshot, SpeciesInfo, Vector, WorldInfo,
    internal::{AvatarFigure, Scenery},
};
use glam::Vec3A;

use crate::{
    CameraError,
    bounds::{Pose, facing, point, rotation_matrix},
    colour::hex,
    draw::InstanceStyle,
    frame::{Frame, Subject},
    math::clamp_or_low,
    model::ModelLibrary,
    shadow::{ScaledModel, ShadowMap},
};

/// The shapes that have a model of their own.
const SHAPES: [&str; 4] = ["rabbit", "fox", "bird", "hawk"];
const JUVENILE_SIZE: f32 = 0.6;

pub(crate) struct Figures {
    avatar_types: Vec<Option<ScaledModel>>,
    species: Vec<SpeciesModel>,
}

struct SpeciesModel {
    scaled: ScaledModel,
    reach: f32,
    /// The colours of males and of females.
    colours: [Vec3A; 2],
}

impl Figures {
    pub(crate) fn new(
        world: &WorldInfo,
        scenery: &Scenery,
        library: &mut ModelLibrary,
    ) -> Result<Self, CameraError> {
        let mut avatar_types = Vec::new();
        for (_, appearance) in &scenery.avatar_types {
            avatar_types.push(library.of(appearance)?.map(|model| ScaledModel::new(model, appearance.scale)));
        }
        let species = |SpeciesInfo { looks, .. }: &SpeciesInfo| {
            let shape = SHAPES.into_iter().find(|&shape| shape == looks.shape).unwrap_or("animal");
            let scaled = ScaledModel::new(library.built_in(shape)?, looks.size);
            Ok(SpeciesModel {
                reach: scaled.reach(),
                scaled,
                colours: [looks.male_colour, looks.female_colour].map(hex),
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
            .filter(|(_, avatar, scaled)| frame.may_see(point(avatar.position), scaled.reach()))
            .collect();
        seen.sort_by_cached_key(|(_, avatar, _)| {
            point(avatar.position).distance_squared(frame.lens.eye).to_bits()
        });
        for (number, avatar, scaled) in seen {
            let style = InstanceStyle {
                subject: Subject::Avatar(number),
                paint: avatar.colour.map(|[red, green, blue, _]| {
                    Vec3A::new(red, green, blue).map(|part| clamp_or_low(part, 0.0, 1.0))
                }),
                words: Some((&avatar.label, &avatar.text)),
            };
            let pose =
                scaled.pose(point(avatar.position), rotation_matrix(Vector::new(0.0, avatar.heading, 0.0)));
            frame.draw_model(&scaled.model, &pose, &style);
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
                orientation: facing(animal.heading[0], animal.heading[1]),
                scale: species.scaled.scale * growth,
            };
            let paint = Some(species.colours[usize::from(animal.flags.has(Flags::FEMALE))]);
            frame.draw_model(
                &species.scaled.model,
                &pose,
                &InstanceStyle { paint, ..InstanceStyle::plain(Subject::Animal(number)) },
            );
        }
    }

    pub(crate) fn cast_shadows(
        &self,
        snapshot: &Snapshot,
        avatars: &[AvatarFigure],
        carrier: Option<&str>,
        shadow_map: &mut ShadowMap,
    ) {
        for (_, avatar, scaled) in self.avatars(avatars, carrier) {
            shadow_map.add_shadow(scaled, point(avatar.position), Vector::new(0.0, avatar.heading, 0.0));
        }
        for (_, animal, species) in
            self.animals(snapshot).filter(|(_, animal, _)| !animal.flags.has(Flags::AIRBORNE))
        {
            if shadow_map.is_shaded_within(point(animal.position), species.reach) {
                let heading = animal.heading[0].atan2(animal.heading[1]).to_degrees();
                shadow_map.add_shadow(
                    &species.scaled,
                    point(animal.position),
                    Vector::new(0.0, heading, 0.0),
                );
            }
        }
    }

    /// The avatars that can be seen, with their indices in the list.
    fn avatars<'a, 'b>(
        &'a self,
        avatars: &'b [AvatarFigure],
        carrier: Option<&str>,
    ) -> impl Iterator<Item = (u32, &'b AvatarFigure, &'a ScaledModel)> {
        (0..).zip(avatars).filter(move |(_, avatar)| Some(&*avatar.name) != carrier).filter_map(
            |(number, avatar)| {
                Some((number, avatar, self.avatar_types.get(usize::from(avatar.kind))?.as_ref()?))
            },
        )
    }

    fn animals<'a, 'b>(
        &'a self,
        snapshot: &'b Snapshot,
    ) -> impl Iterator<Item = (u32, &'b Figure, &'a SpeciesModel)> {
        let in_the_open = (0..).zip(&snapshot.figures).filter(|(_, animal)| !animal.flags.has(Flags::HIDDEN));
        in_the_open.filter_map(|(number, animal)| {
            Some((number, animal, self.species.get(usize::from(animal.species))?))
        })
    }
}
