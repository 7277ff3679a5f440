//! What the bridge remembers of an avatar, so that it can make it again in a world that has lost it.

use std::collections::BTreeMap;

use ecotone_proto::v1::{
    AvatarState, AvatarType, CameraChange, Create, Shoot, ShootMode, create::Place, order::Kind,
};

pub struct Avatar {
    /// As of the agent's last command that the world confirmed.
    pub state: AvatarState,
    pub is_artifact: bool,
    /// In seconds, by camera.
    pub periods: BTreeMap<u32, f32>,
    /// That life of the agent which last sent `create`.
    pub life: Option<u64>,
}

impl Avatar {
    pub fn note_place(&mut self, state: &AvatarState) {
        (self.state.position, self.state.heading) = (state.position, state.heading);
    }

    /// Takes it back if the world has it, and otherwise makes it where it was.
    pub fn create(&self) -> Kind {
        Kind::Create(Create {
            r#type: self.state.r#type.clone(),
            label: self.state.label.clone(),
            place: Some(Place::Position(self.state.position.unwrap_or_default())),
            avoids_avatars: self.state.avoids_avatars,
            heading: self.state.heading,
        })
    }

    /// These also undo any order whose receipt was lost, so that giving it again does not shift a camera
    /// twice.
    pub fn outfit(&self) -> impl Iterator<Item = Kind> {
        let text = Some(self.state.text.clone()).filter(|text| !text.is_empty());
        let looks = self.state.colour.map(Kind::Colour).into_iter().chain(text.map(Kind::Show));
        looks.chain(self.camera_settings())
    }

    /// A restarted agent repeats its `cameraMove`, which adds to the offset. In FIVE it would have a new
    /// camera.
    pub fn renew_cameras(&mut self, kind: &AvatarType) -> Vec<Kind> {
        self.state.cameras = kind.cameras.clone();
        self.periods.clear();
        self.camera_settings().collect()
    }

    fn camera_settings(&self) -> impl Iterator<Item = Kind> {
        self.state.cameras.iter().zip(0..).flat_map(|(was, camera)| {
            let change = CameraChange {
                camera,
                field_of_view: Some(was.field_of_view),
                offset: was.offset,
                rotation: was.rotation,
                ..CameraChange::default()
            };
            [Kind::Adjust(change), film(camera, self.periods.get(&camera).copied())]
        })
    }
}

pub fn snap(camera: u32) -> Kind {
    Kind::Shoot(Shoot { camera, ..Shoot::default() })
}

pub fn film(camera: u32, period_seconds: Option<f32>) -> Kind {
    let mode = if period_seconds.is_some() { ShootMode::Periodic } else { ShootMode::Stop };
    let period_seconds = period_seconds.unwrap_or_default();
    Kind::Shoot(Shoot { camera, mode: mode.into(), period_seconds, ..Shoot::default() })
}
