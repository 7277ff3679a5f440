//! What the bridge remembers of an avatar, to create it again in a world that has lost it.

use std::collections::BTreeMap;

use ecotone_proto::v1::{
    AvatarState, AvatarType, CameraChange, Create, Shoot, ShootMode, create::Place, order::Kind,
};

pub struct Avatar {
    /// As of the agent's last command that the world confirmed.
    pub state: AvatarState,
    pub is_artifact: bool,
    /// The seconds between periodic pictures, by camera.
    pub periods: BTreeMap<u32, f32>,
    /// The generation of the agent that last sent `create`.
    pub generation: Option<u64>,
}

impl Avatar {
    pub fn update_position(&mut self, state: &AvatarState) {
        self.state.position = state.position;
        self.state.heading = state.heading;
    }

    /// The order that reclaims the avatar if the world has it, and otherwise creates it where it was.
    pub fn create(&self) -> Kind {
        Kind::Create(Create {
            r#type: self.state.r#type.clone(),
            label: self.state.label.clone(),
            place: Some(Place::Position(self.state.position.unwrap_or_default())),
            avoids_avatars: self.state.avoids_avatars,
            heading: self.state.heading,
        })
    }

    /// The orders that restore the avatar's colour, text and cameras. They also undo any order whose receipt was lost,
    /// so that repeating that order does not shift a camera twice.
    pub fn restoring_orders(&self) -> impl Iterator<Item = Kind> {
        let text = Some(self.state.text.clone()).filter(|text| !text.is_empty());
        let looks = self.state.colour.map(Kind::Colour).into_iter().chain(text.map(Kind::Show));
        looks.chain(self.camera_settings())
    }

    /// Resets the cameras for a restarted agent. The agent repeats its `cameraMove`, which adds to the offset, and in
    /// FIVE it would have new cameras.
    pub fn reset_cameras(&mut self, kind: &AvatarType) -> Vec<Kind> {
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
            [Kind::Adjust(change), periodic_pictures_order(camera, self.periods.get(&camera).copied())]
        })
    }
}

pub fn single_picture_order(camera: u32) -> Kind {
    Kind::Shoot(Shoot { camera, ..Shoot::default() })
}

pub fn periodic_pictures_order(camera: u32, period_seconds: Option<f32>) -> Kind {
    let mode = if period_seconds.is_some() { ShootMode::Periodic } else { ShootMode::Stop };
    let period_seconds = period_seconds.unwrap_or_default();
    Kind::Shoot(Shoot { camera, mode: mode.into(), period_seconds, ..Shoot::default() })
}
