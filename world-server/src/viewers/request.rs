//! The requests that both the world actor and the playback actor answer.

use std::time::Duration;

use actix::Message;
use ecotone_proto::v1;
use tokio::sync::oneshot;
use tonic::Status;

use super::WorldView;

pub(crate) enum WorldRequest {
    /// The viewers have changed. Holds the shortest time between frames that any of them wants, or `None` if there are
    /// no viewers.
    ViewersChanged(Option<Duration>),
    /// Runs a query on the world's thread.
    Query(Box<dyn FnOnce(&WorldView) + Send>),
    Steer(v1::SteerRequest, oneshot::Sender<Result<v1::Transport, Status>>),
    Status(oneshot::Sender<v1::StatusResponse>),
}

impl Message for WorldRequest {
    type Result = ();
}
