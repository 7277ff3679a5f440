//! The actor that serves viewers, each at its own rate.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, Recipient, WrapFuture};
use ecotone_contract::Snapshot;
use ecotone_proto::v1::watch_response;
use ecotone_world::Terrain;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{
    delta::{self, Picture, Statistics},
    scene,
};
use crate::{
    keeper::{Event, run_is_over},
    services::Run,
};

const MOST_VIEWERS: usize = 256;
/// A viewer that takes longer than this to accept a frame has fallen behind.
const PATIENCE: Duration = Duration::from_secs(1);

type Latest = Option<Arc<Picture>>;

pub(crate) struct FanOut {
    run: Arc<Run>,
    terrain: Arc<Terrain>,
    keeper: Recipient<Event>,
    /// Holds a picture only while it is kept fresh. Dropping it, at the end of the run, ends every stream.
    latest: Option<watch::Sender<Latest>>,
    /// The time between frames that each viewer wants.
    viewers: BTreeMap<u64, Duration>,
    last_viewer: u64,
}

impl FanOut {
    pub fn new(run: Run, terrain: Arc<Terrain>, keeper: Recipient<Event>) -> Self {
        let latest = Some(watch::Sender::new(None));
        Self { run: Arc::new(run), terrain, keeper, latest, viewers: BTreeMap::new(), last_viewer: 0 }
    }

    fn viewers_changed(&mut self) {
        self.keeper.do_send(Event::Watched(self.viewers.values().min().copied()));
        if let Some(latest) = self.latest.as_ref().filter(|_| self.viewers.is_empty()) {
            latest.send_replace(None);
        }
    }
}

impl Actor for FanOut {
    type Context = Context<Self>;
}

pub(crate) struct Publish {
    pub snapshot: Snapshot,
    pub statistics: Statistics,
    pub _receipt: Arc<()>,
}

impl Message for Publish {
    type Result = ();
}

impl Handler<Publish> for FanOut {
    type Result = ();

    fn handle(&mut self, news: Publish, _: &mut Context<Self>) {
        if let Some(latest) = self.latest.as_ref().filter(|_| !self.viewers.is_empty()) {
            latest.send_replace(Some(Arc::new(Picture::new(news.snapshot, news.statistics))));
        }
    }
}

/// The run is over.
pub(crate) struct Finish;

impl Message for Finish {
    type Result = ();
}

impl Handler<Finish> for FanOut {
    type Result = ();

    fn handle(&mut self, _: Finish, _: &mut Context<Self>) {
        self.latest = None;
    }
}

/// Asks for a stream with at least this long between frames.
pub(crate) struct Subscribe(pub Duration);

impl Message for Subscribe {
    type Result = Result<ReceiverStream<watch_response::Message>, Status>;
}

impl Handler<Subscribe> for FanOut {
    type Result = <Subscribe as Message>::Result;

    fn handle(&mut self, Subscribe(interval): Subscribe, context: &mut Context<Self>) -> Self::Result {
        if self.viewers.len() >= MOST_VIEWERS {
            return Err(Status::resource_exhausted(format!("the world has {MOST_VIEWERS} viewers already")));
        }
        let latest = self.latest.as_ref().ok_or_else(run_is_over)?.subscribe();
        let (outbox, messages) = mpsc::channel(2);
        self.last_viewer += 1;
        let id = self.last_viewer;
        self.viewers.insert(id, interval);
        self.viewers_changed();
        let viewer = Viewer { run: self.run.clone(), outbox, latest, interval };
        context.spawn(viewer.serve(self.terrain.clone()).into_actor(self).map(move |_, fan_out, _| {
            fan_out.viewers.remove(&id);
            fan_out.viewers_changed();
        }));
        Ok(ReceiverStream::new(messages))
    }
}

struct Viewer {
    run: Arc<Run>,
    outbox: mpsc::Sender<watch_response::Message>,
    latest: watch::Receiver<Latest>,
    interval: Duration,
}

impl Viewer {
    /// Returns when the viewer has gone or the run is over.
    async fn serve(mut self, terrain: Arc<Terrain>) -> Option<()> {
        for message in scene::messages(&self.run.world, &terrain) {
            self.outbox.send(message).await.ok()?;
        }
        self.latest.mark_changed();
        let mut shown: Latest = None;
        loop {
            tokio::select! {
                changed = self.latest.changed() => changed.ok()?,
                () = self.outbox.closed() => return None,
            }
            let Some(picture) = self.latest.borrow_and_update().clone() else { continue };
            let (started, mut kept_up) = (Instant::now(), true);
            for frame in delta::frames(shown.as_deref(), &picture, &self.run.moment(picture.tick())) {
                let offered = Instant::now();
                self.outbox.send(watch_response::Message::Frame(frame)).await.ok()?;
                kept_up &= offered.elapsed() < PATIENCE;
            }
            // A keyframe that was slow to go does not earn another, or a slow link would carry nothing else.
            shown = (kept_up || shown.is_none()).then_some(picture);
            tokio::time::sleep_until((started + self.interval).into()).await;
        }
    }
}
