//! The queue of messages to one client of avatars. A picture is rendered when the client is nearly ready to read it,
//! so one that reads slowly costs little.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use ecotone_contract::{Snapshot, internal::AvatarFigure};
use ecotone_proto::v1::{self, drive_response::Message};
use futures_util::{Stream, StreamExt, stream};
use prost::Message as _;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use super::{Darkroom, shots::Job};

/// A client that leaves so much of its receipts unread is dropped.
const MAX_UNREAD_BYTES: usize = 16 << 20;
/// The protocol's limit.
const MAX_PICTURE_BYTES: usize = 64 << 20;
/// Even a picture of one pixel takes time, and even an empty message takes room.
const MIN_PICTURE_BYTES: usize = 64 << 10;
const MIN_MESSAGE_BYTES: usize = 256;

/// The server's end of a client's stream of responses. Dropping it ends the stream, after what is queued.
pub(crate) struct DriveOutbox {
    words: Lane,
    pictures: Lane,
    ending: oneshot::Sender<Status>,
    /// What the last picture shows. The next is not charged for the same again.
    shown: (Weak<Snapshot>, Weak<[AvatarFigure]>),
}

struct Lane {
    queue: mpsc::UnboundedSender<(Item, Charge)>,
    bytes: Arc<AtomicUsize>,
}

enum Item {
    Ready(Box<v1::DriveResponse>),
    Picture(Box<Job>),
}

/// Counts in its lane's bytes until it is dropped.
struct Charge(Arc<AtomicUsize>, usize);

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}

impl Lane {
    fn send(&self, item: Item, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        // A closed queue is for the connection to report.
        _ = self.queue.send((item, Charge(self.bytes.clone(), bytes)));
    }
}

impl DriveOutbox {
    /// Unless it `keeps_order`, receipts overtake pictures.
    pub fn new(
        darkroom: &Arc<Darkroom>,
        keeps_order: bool,
    ) -> (Self, impl Stream<Item = Result<v1::DriveResponse, Status>> + use<>) {
        let [(words, said), (pictures, shot)] = [(); 2].map(|()| mpsc::unbounded_channel());
        let (ending, failure) = oneshot::channel();
        let pictures =
            Lane { queue: if keeps_order { words.clone() } else { pictures }, bytes: Arc::default() };
        let words = Lane { queue: words, bytes: Arc::default() };
        let shown = (Weak::new(), Arc::downgrade(&Arc::default()));
        let failure = stream::once(failure).filter_map(|status| std::future::ready(status.ok().map(Err)));
        let responses = stream::select(deliver(said, darkroom.clone()), deliver(shot, darkroom.clone()));
        (Self { words, pictures, ending, shown }, responses.chain(failure))
    }

    pub(super) fn say(&mut self, message: Message) {
        let response = v1::DriveResponse { message: Some(message) };
        let bytes = response.encoded_len().max(MIN_MESSAGE_BYTES);
        self.words.send(Item::Ready(response.into()), bytes);
    }

    /// Returns whether there was room.
    pub(super) fn shoot(&mut self, job: Job) -> bool {
        let (shot, shown) = (&job.shot, (Arc::downgrade(&job.animals), Arc::downgrade(&job.avatars)));
        let layers = 1 + usize::from(shot.depth) + usize::from(shot.ids);
        let mut bytes = (4 * layers * shot.width as usize * shot.height as usize).max(MIN_PICTURE_BYTES);
        if !shown.0.ptr_eq(&self.shown.0) {
            bytes += size_of_val(&*job.animals.figures) + size_of_val(&*job.animals.plants);
        }
        if !shown.1.ptr_eq(&self.shown.1) {
            bytes += size_of_val(&*job.avatars);
        }
        let waiting = self.pictures.bytes.load(Relaxed);
        let has_room = waiting == 0 || waiting + bytes <= MAX_PICTURE_BYTES;
        if has_room {
            self.shown = shown;
            self.pictures.send(Item::Picture(job.into()), bytes);
        }
        has_room
    }

    /// Why its client must be dropped, if it must.
    pub(super) fn fault(&self) -> Option<Status> {
        let is_full = self.words.bytes.load(Relaxed) > MAX_UNREAD_BYTES;
        is_full.then(|| Status::resource_exhausted("it stopped reading its receipts"))
    }

    pub(super) fn fail(self, status: Status) {
        _ = self.ending.send(status);
    }
}

fn deliver(
    queue: mpsc::UnboundedReceiver<(Item, Charge)>,
    darkroom: Arc<Darkroom>,
) -> impl Stream<Item = Result<v1::DriveResponse, Status>> {
    let finish = move |(item, charge): (Item, Charge)| {
        let darkroom = darkroom.clone();
        async move {
            let response = |part| Ok(v1::DriveResponse { message: Some(Message::Picture(part)) });
            let responses = match item {
                Item::Ready(response) => vec![Ok(*response)],
                Item::Picture(job) => match darkroom.develop(*job).await {
                    Ok(parts) => parts.into_iter().map(response).collect(),
                    Err(status) => vec![Err(status)],
                },
            };
            (responses, charge)
        }
    };
    // Enough for one client to keep every thread busy, and few enough for the next client not to wait long.
    let finished = UnboundedReceiverStream::new(queue).map(finish).buffered(4 * rayon::current_num_threads());
    finished.flat_map(|(responses, _charge)| stream::iter(responses))
}
