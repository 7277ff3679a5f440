//! `POST /watch`: relays one `ViewerService.Watch` stream to one page, which sends the request.
//!
//! A message is taken from the server only when the page's socket has room, so nothing queues here, and the server
//! skips a slow page ahead.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, Bytes},
    extract::State,
    http::HeaderMap,
    response::Response,
    routing::post,
};
use ecotone_proto::{
    WorldAddress,
    v1::{WatchRequest, WatchResponse, viewer_service_client::ViewerServiceClient},
};
use futures_util::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use crate::{records, secret::Secret};

/// The most pages that may watch at once. Each holds a connection to the server, and its buffers.
const MAX_PAGES: usize = 64;

struct StreamRelay {
    server: WorldAddress,
    secret: Arc<Secret>,
    permits: Arc<Semaphore>,
    cut_off: CancellationToken,
}

struct Subscription {
    messages: Streaming<WatchResponse>,
    _permit: OwnedSemaphorePermit,
}

pub(crate) fn routes(server: WorldAddress, secret: Arc<Secret>, cut_off: CancellationToken) -> Router {
    let relay = StreamRelay { server, secret, permits: Arc::new(Semaphore::new(MAX_PAGES)), cut_off };
    Router::new().route("/watch", post(watch)).with_state(Arc::new(relay))
}

async fn watch(State(relay): State<Arc<StreamRelay>>, headers: HeaderMap, request: Bytes) -> Response {
    match subscribe(&relay, &headers, &request).await {
        Ok(subscription) => {
            let all = stream::unfold(Some(subscription), async |open| Some(next_record(open?).await));
            let all = all.take_until(relay.cut_off.clone().cancelled_owned());
            records::respond(Body::from_stream(all.map(Ok::<_, std::convert::Infallible>)))
        }
        Err(status) => records::respond(records::failed(status)),
    }
}

async fn subscribe(relay: &StreamRelay, headers: &HeaderMap, request: &[u8]) -> Result<Subscription, Status> {
    relay.secret.authorise_watcher(headers)?;
    let request: WatchRequest = records::decode(request)?;
    let permit = Arc::clone(&relay.permits)
        .try_acquire_owned()
        .map_err(|_| Status::resource_exhausted(format!("this viewer already serves {MAX_PAGES} pages")))?;
    // On a shared connection, a few frozen pages would use up its HTTP/2 window and stall the others.
    let (channel, _) = relay.server.connect().await.map_err(records::unreachable)?;
    let response = ViewerServiceClient::new(channel).watch(request).await?;
    Ok(Subscription { messages: response.into_inner(), _permit: permit })
}

/// Hands the subscription back unless the record is the last.
async fn next_record(mut subscription: Subscription) -> (Vec<u8>, Option<Subscription>) {
    match subscription.messages.message().await {
        Ok(Some(message)) => (records::message(&message), Some(subscription)),
        Ok(None) => (records::ended(), None),
        Err(status) => (records::failed(status), None),
    }
}
