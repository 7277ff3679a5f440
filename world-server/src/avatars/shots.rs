//! What the world's thread does for a picture: it notes where everything is, and no more.

use std::sync::Arc;

use ecotone_camera::Shot;
use ecotone_contract::{Snapshot, internal::AvatarFigure};
use ecotone_proto::v1;
use ecotone_world::{World, WorldError};
use tonic::Status;

use super::wire;

const MAX_SIDE_FOR_VIEWERS: u32 = 512;

/// What moves, as it is now. All pictures of one moment share it.
#[derive(Default)]
pub(super) struct Stills {
    animals: Option<Arc<Snapshot>>,
    avatars: Option<Arc<[AvatarFigure]>>,
}

impl Stills {
    pub fn forget_avatars(&mut self) {
        self.avatars = None;
    }
}

/// A picture that a client wants.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub order_id: u32,
    pub camera: u32,
    pub depth: bool,
    pub ids: bool,
    pub skipped: u32,
}

/// All that it takes to render one.
pub(crate) struct Job {
    /// With no pixels yet.
    pub heading: v1::Picture,
    pub shot: Shot,
    pub animals: Arc<Snapshot>,
    pub avatars: Arc<[AvatarFigure]>,
}

impl Job {
    /// A small picture that no driver has asked for.
    pub fn for_viewer(name: &str, camera: u32, world: &World, moment: &v1::Moment) -> Result<Self, Status> {
        let request = Request { order_id: 0, camera, depth: false, ids: false, skipped: 0 };
        let job = request.job(name, world, &mut Stills::default(), moment);
        let job = job.map_err(|error| Status::internal(error.to_string()))?;
        let mut job =
            job.ok_or_else(|| Status::not_found("there is no such avatar, or it has no such camera"))?;
        let Shot { width, height, .. } = &mut job.shot;
        let longest = MAX_SIDE_FOR_VIEWERS.max(*width).max(*height);
        [width, height].into_iter().for_each(|side| *side = (*side * MAX_SIDE_FOR_VIEWERS / longest).max(1));
        Ok(job)
    }
}

impl Request {
    /// `None` if there is no such camera.
    pub fn job(
        self,
        name: &str,
        world: &World,
        stills: &mut Stills,
        moment: &v1::Moment,
    ) -> Result<Option<Job>, WorldError> {
        let Some(avatar) = world.avatars().get(name) else { return Ok(None) };
        let Ok(camera) = avatar.camera(self.camera) else { return Ok(None) };
        let mut shot = Shot::default();
        ((shot.position, shot.rotation), shot.carrier) = (avatar.pose_of(camera), Some(name.into()));
        (shot.field_of_view, shot.width, shot.height) = (camera.field_of_view, camera.width, camera.height);
        (shot.near, shot.far, shot.depth, shot.ids) = (camera.near, camera.far, self.depth, self.ids);
        let heading = v1::Picture {
            moment: Some(moment.clone()),
            avatar: name.into(),
            camera: self.camera,
            order_id: self.order_id,
            width: shot.width,
            height: shot.height,
            position: wire::point(shot.position),
            rotation: wire::point(shot.rotation),
            field_of_view: shot.field_of_view,
            skipped: self.skipped,
            ..Default::default()
        };
        let animals = match &stills.animals {
            Some(animals) => animals.clone(),
            None => stills.animals.insert(world.snapshot()?.into()).clone(),
        };
        let avatars = stills.avatars.get_or_insert_with(|| world.avatars().figures().into()).clone();
        Ok(Some(Job { heading, shot, animals, avatars }))
    }
}

/// Says when a periodic picture is due. It counts in fractions of ticks, so that it keeps its rate.
pub(super) struct Timer {
    pub request: Request,
    period_ticks: f64,
    due_tick: f64,
}

impl Timer {
    pub fn new(request: Request, tick: u64, period_ticks: f64) -> Self {
        let period_ticks = period_ticks.max(1.0);
        Self { request, period_ticks, due_tick: tick as f64 + period_ticks }
    }

    pub fn rings_at(&mut self, tick: u64) -> bool {
        let is_due = tick as f64 >= self.due_tick.round();
        if is_due {
            self.due_tick += self.period_ticks;
        }
        is_due
    }
}
