//! What viewers and operators ask of the actor that holds a world, be it a live one or a recording.

use std::time::Duration;

use actix::Message;
use ecotone_proto::v1;
use tokio::sync::oneshot;
use tonic::Status;

use super::Lookout;

pub(crate) enum Ask {
    /// The shortest time between frames that any viewer wants, if there are viewers.
    Watched(Option<Duration>),
    Look(Box<dyn FnOnce(&Lookout) + Send>),
    Steer(v1::SteerRequest, oneshot::Sender<Result<v1::Transport, Status>>),
    Status(oneshot::Sender<v1::StatusResponse>),
}

impl Message for Ask {
    type Result = ();
}
