//! The actor that reads one client's stream.

use std::{error::Error, sync::Arc};

use actix::{Actor, ActorContext, ActorFutureExt, Addr, AsyncContext, Context, StreamHandler, WrapFuture};
use tonic::{Code, Status, Streaming};

use crate::{
    ClientId,
    keeper::{Event, Heard, Keeper},
    metrics::{Metrics, Traffic},
};

/// `R` is what the client sends.
pub(crate) struct Connection<R> {
    client: ClientId,
    heard: fn(ClientId, R) -> Heard,
    keeper: Addr<Keeper>,
    metrics: Arc<Metrics>,
    fault: Option<Status>,
}

impl<R: prost::Message + 'static> Connection<R> {
    /// However the stream ends, the keeper hears that the client has left.
    pub fn start(
        client: ClientId,
        heard: fn(ClientId, R) -> Heard,
        keeper: Addr<Keeper>,
        metrics: Arc<Metrics>,
        requests: Streaming<R>,
    ) {
        Self::create(|context| {
            context.add_stream(requests);
            Self { client, heard, keeper, metrics, fault: None }
        });
    }
}

impl<R: 'static> Actor for Connection<R> {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.keeper.do_send(Event::Gone(self.client, self.fault.take()));
    }
}

impl<R: prost::Message + 'static> StreamHandler<Result<R, Status>> for Connection<R> {
    fn handle(&mut self, request: Result<R, Status>, context: &mut Context<Self>) {
        match request {
            Ok(request) => {
                self.metrics.count(Traffic::FromAgents, &request);
                // Reading nothing more until the keeper has taken this bounds what a client can queue.
                let taken = self.keeper.send((self.heard)(self.client, request));
                context.wait(taken.into_actor(self).map(|is_seated, _, context| {
                    if !is_seated.unwrap_or(false) {
                        context.stop();
                    }
                }));
            }
            Err(status) => {
                // Too large or not decodable. Anything else is the connection going away.
                self.fault =
                    (matches!(status.code(), Code::OutOfRange | Code::ResourceExhausted | Code::Internal)
                        && status.source().is_none())
                    .then_some(status);
                context.stop();
            }
        }
    }
}
