//! `GET /watch`: relays one `ViewerService.Watch` stream to one page.
//!
//! The body is a series of records: a [`Kind`] byte, a big-endian `u32` length, and that many bytes.
//! `page/src/stream/records.ts` reads them. A message is taken from the server only when the page's socket
//! has room, so nothing queues here, and the server skips a slow page ahead.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use ecotone_proto::{
    ClientError, PROTOCOL_VERSION, WorldAddress,
    v1::{WatchRequest, WatchResponse, viewer_service_client::ViewerServiceClient},
};
use futures_util::{StreamExt, stream};
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

/// Each page holds a connection to the server and its buffers.
const MOST_PAGES: usize = 64;

/// The page interpolates between frames, so more would only cost the server time.
const FRAMES_PER_SECOND: u32 = 20;

#[derive(Clone, Copy)]
enum Kind {
    /// An encoded `WatchResponse`.
    Message = 0,
    /// The run is over. Empty, and last.
    Ended = 1,
    /// Why there is no more, in UTF-8. Last. An HTTP error would fill the browser's console at every retry.
    Failed = 2,
}

struct Relay {
    server: WorldAddress,
    places: Arc<Semaphore>,
    stopping: CancellationToken,
}

struct Subscription {
    messages: Streaming<WatchResponse>,
    _place: OwnedSemaphorePermit,
}

pub(crate) fn routes(server: WorldAddress, stopping: CancellationToken) -> Router {
    let relay = Relay { server, places: Arc::new(Semaphore::new(MOST_PAGES)), stopping };
    Router::new().route("/watch", get(watch)).with_state(Arc::new(relay))
}

async fn watch(State(relay): State<Arc<Relay>>) -> Response {
    let body = match subscribe(&relay).await {
        Ok(subscription) => {
            let records = stream::unfold(Some(subscription), async |open| Some(next_record(open?).await));
            let records = records.take_until(relay.stopping.clone().cancelled_owned());
            Body::from_stream(records.map(Ok::<_, std::convert::Infallible>))
        }
        Err(reason) => Body::from(record(Kind::Failed, reason.as_bytes())),
    };
    ([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response()
}

async fn subscribe(relay: &Relay) -> Result<Subscription, String> {
    let place = Arc::clone(&relay.places)
        .try_acquire_owned()
        .map_err(|_| format!("this viewer already serves {MOST_PAGES} pages"))?;
    // On a shared connection, a few frozen pages would use up its HTTP/2 window and stall the others.
    let (channel, _) = relay.server.connect().await.map_err(|error| error.to_string())?;
    let request =
        WatchRequest { protocol_version: PROTOCOL_VERSION, max_frames_per_second: FRAMES_PER_SECOND };
    let response = ViewerServiceClient::new(channel).watch(request).await.map_err(explain)?;
    Ok(Subscription { messages: response.into_inner(), _place: place })
}

/// Hands the subscription back unless the record is the last.
async fn next_record(mut subscription: Subscription) -> (Vec<u8>, Option<Subscription>) {
    match subscription.messages.message().await {
        Ok(Some(message)) => (record(Kind::Message, &message.encode_to_vec()), Some(subscription)),
        Ok(None) => (record(Kind::Ended, &[]), None),
        Err(status) => (record(Kind::Failed, explain(status).as_bytes()), None),
    }
}

fn record(kind: Kind, payload: &[u8]) -> Vec<u8> {
    // The length fits, since tonic refuses messages over 4 MiB.
    [&[kind as u8][..], &(payload.len() as u32).to_be_bytes(), payload].concat()
}

fn explain(status: Status) -> String {
    ClientError::from(status).to_string()
}
