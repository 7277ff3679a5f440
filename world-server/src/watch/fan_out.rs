//! The actor that serves viewers, each at its own rate.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, Recipient, WrapFuture};
use ecotone_proto::v1::watch_response;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{Ask, Backdrop, Focus, avatars::Numbering, delta::Sight, picture::Picture};
use crate::{keeper::run_is_over, services::Run};

const MAX_VIEWERS: usize = 256;
/// A viewer that takes longer than this to accept a frame has fallen behind.
const PATIENCE: Duration = Duration::from_secs(1);
/// Encoding a frame and sending it, on other threads, take about as long as making it.
const WORK_PER_FRAME_MADE: u32 = 2;
/// Frames that only answer a new focus take at most one part in this many of the time, for each viewer.
const REFOCUS_PARTS: u32 = 50;

type Latest = Option<Arc<Picture>>;

/// The time that has gone into serving viewers, off the world's thread.
#[derive(Debug, Default)]
pub(crate) struct Effort(AtomicU64);

impl Effort {
    fn add(&self, time: Duration) {
        self.0.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    /// Since the last call.
    pub(super) fn take(&self) -> Duration {
        Duration::from_nanos(self.0.swap(0, Ordering::Relaxed))
    }
}

pub(crate) struct FanOut {
    run: Arc<Run>,
    backdrop: Arc<Backdrop>,
    world: Recipient<Ask>,
    pub(super) effort: Arc<Effort>,
    numbering: Numbering,
    /// Holds a picture only while it is kept fresh. Dropping it, at the end of the run, ends every stream.
    latest: Option<watch::Sender<Latest>>,
    /// By subscription, the time between frames that each viewer wants, and what it looks at.
    viewers: BTreeMap<String, (Duration, watch::Sender<Focus>)>,
}

impl FanOut {
    pub fn new(run: Run, backdrop: Backdrop, world: Recipient<Ask>) -> Self {
        let (effort, numbering, viewers) = Default::default();
        let latest = Some(watch::Sender::new(None));
        Self { run: Arc::new(run), backdrop: Arc::new(backdrop), world, effort, numbering, latest, viewers }
    }

    fn viewers_changed(&mut self) {
        self.world.do_send(Ask::Watched(self.viewers.values().map(|&(interval, _)| interval).min()));
        if let Some(latest) = self.latest.as_ref().filter(|_| self.viewers.is_empty()) {
            latest.send_replace(None);
        }
    }
}

impl Actor for FanOut {
    type Context = Context<Self>;
}

pub(super) struct Publish {
    pub picture: Picture,
    pub _receipt: Arc<()>,
}

impl Message for Publish {
    type Result = ();
}

impl Handler<Publish> for FanOut {
    type Result = ();

    fn handle(&mut self, mut news: Publish, _: &mut Context<Self>) {
        if let Some(latest) = self.latest.as_ref().filter(|_| !self.viewers.is_empty()) {
            let started = Instant::now();
            news.picture.sort(&mut self.numbering);
            latest.send_replace(Some(Arc::new(news.picture)));
            self.effort.add(started.elapsed());
        }
    }
}

/// The run is over.
pub(super) struct Finish;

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
pub(crate) struct Subscribe(pub Duration, pub Focus);

impl Message for Subscribe {
    type Result = Result<ReceiverStream<watch_response::Message>, Status>;
}

impl Handler<Subscribe> for FanOut {
    type Result = <Subscribe as Message>::Result;

    fn handle(&mut self, Subscribe(interval, focus): Subscribe, context: &mut Context<Self>) -> Self::Result {
        if self.viewers.len() >= MAX_VIEWERS {
            return Err(Status::resource_exhausted(format!("the world has {MAX_VIEWERS} viewers already")));
        }
        let latest = self.latest.as_ref().ok_or_else(run_is_over)?.subscribe();
        let half =
            || getrandom::u64().map_err(|error| Status::internal(format!("no random numbers: {error}")));
        let name = format!("{:016x}{:016x}", half()?, half()?);
        let ((outbox, messages), (refocus, focus)) = (mpsc::channel(1), watch::channel(focus));
        self.viewers.insert(name.clone(), (interval, refocus));
        self.viewers_changed();
        let viewer =
            Viewer { run: self.run.clone(), effort: self.effort.clone(), outbox, latest, focus, interval };
        let serving = viewer.serve(self.backdrop.clone(), name.clone());
        context.spawn(serving.into_actor(self).map(move |_, fan_out, _| {
            fan_out.viewers.remove(&name);
            fan_out.viewers_changed();
        }));
        Ok(ReceiverStream::new(messages))
    }
}

/// The answer is whether there is a stream of this name.
pub(crate) struct Refocus(pub String, pub Focus);

impl Message for Refocus {
    type Result = bool;
}

impl Handler<Refocus> for FanOut {
    type Result = bool;

    fn handle(&mut self, Refocus(name, focus): Refocus, _: &mut Context<Self>) -> bool {
        self.viewers.get(&name).is_some_and(|(_, refocus)| refocus.send(focus).is_ok())
    }
}

struct Viewer {
    run: Arc<Run>,
    effort: Arc<Effort>,
    outbox: mpsc::Sender<watch_response::Message>,
    latest: watch::Receiver<Latest>,
    focus: watch::Receiver<Focus>,
    interval: Duration,
}

impl Viewer {
    /// Returns when the viewer has gone or the run is over.
    async fn serve(mut self, backdrop: Arc<Backdrop>, name: String) -> Option<()> {
        for message in backdrop.messages(name) {
            self.outbox.send(message).await.ok()?;
        }
        self.latest.mark_changed();
        let (mut shown, mut may_refocus_at) = (None, Instant::now());
        loop {
            let refocused = async {
                tokio::time::sleep_until(may_refocus_at.into()).await;
                self.focus.changed().await
            };
            let is_new_picture = tokio::select! {
                biased;
                () = self.outbox.closed() => return None,
                changed = self.latest.changed() => changed.ok().map(|()| true)?,
                changed = refocused => changed.ok().map(|()| false)?,
            };
            let Some(picture) = self.latest.borrow_and_update().clone() else { continue };
            let (started, moment) = (Instant::now(), self.run.moment(picture.tick()));
            let (sight, frames) =
                Sight::advance(shown.take().as_ref(), picture, &self.focus.borrow_and_update(), &moment);
            // One who keeps moving the camera must not put off the next picture for everybody.
            let cost = started.elapsed() * WORK_PER_FRAME_MADE;
            if is_new_picture {
                self.effort.add(cost);
            } else {
                may_refocus_at = started + cost * REFOCUS_PARTS;
            }
            // A keyframe that was slow to go does not earn another, or a slow link would carry nothing else.
            let (mut kept_up, is_keyframe) = (true, frames[0].keyframe);
            for frame in frames {
                let offered = Instant::now();
                self.outbox.send(watch_response::Message::Frame(frame)).await.ok()?;
                kept_up &= offered.elapsed() < PATIENCE;
            }
            shown = (kept_up || is_keyframe).then_some(sight);
            tokio::time::sleep_until((started + self.interval).into()).await;
        }
    }
}
