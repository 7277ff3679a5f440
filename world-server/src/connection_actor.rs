//! The actor that reads one client's stream.

use std::{error::Error, sync::Arc};

use actix::{Actor, ActorContext, ActorFutureExt, Addr, AsyncContext, Context, StreamHandler, WrapFuture};
use tonic::{Code, Status, Streaming};

use crate::{
    ClientId,
    metrics::{Metrics, TrafficKind},
    world_actor::{ClientMessage, WorldActor, WorldEvent},
};

/// Forwards a client's requests, of type `R`, to the world actor.
pub(crate) struct ConnectionActor<R> {
    client: ClientId,
    /// Wraps a request as a message for the world actor.
    to_message: fn(ClientId, R) -> ClientMessage,
    world_actor: Addr<WorldActor>,
    metrics: Arc<Metrics>,
    fault: Option<Status>,
}

impl<R: prost::Message + 'static> ConnectionActor<R> {
    /// However the stream ends, the world actor is told that the client has gone.
    pub fn start(
        client: ClientId,
        to_message: fn(ClientId, R) -> ClientMessage,
        world_actor: Addr<WorldActor>,
        metrics: Arc<Metrics>,
        requests: Streaming<R>,
    ) {
        Self::create(|context| {
            context.add_stream(requests);
            Self { client, to_message, world_actor, metrics, fault: None }
        });
    }
}

impl<R: 'static> Actor for ConnectionActor<R> {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.world_actor.do_send(WorldEvent::Gone(self.client, self.fault.take()));
    }
}

impl<R: prost::Message + 'static> StreamHandler<Result<R, Status>> for ConnectionActor<R> {
    fn handle(&mut self, request: Result<R, Status>, context: &mut Context<Self>) {
        match request {
            Ok(request) => {
                self.metrics.count(TrafficKind::FromAgents, &request);
                // Read nothing more until the world actor has taken this, which bounds what a client can queue.
                let taken = self.world_actor.send((self.to_message)(self.client, request));
                context.wait(taken.into_actor(self).map(|is_connected, _, context| {
                    if !is_connected.unwrap_or(false) {
                        context.stop();
                    }
                }));
            }
            Err(status) => {
                // A message that is too large or cannot be decoded is the client's fault. Any other error is the
                // connection going away.
                let is_bad_message =
                    matches!(status.code(), Code::OutOfRange | Code::ResourceExhausted | Code::Internal)
                        && status.source().is_none();
                if is_bad_message {
                    self.fault = Some(status);
                }
                context.stop();
            }
        }
    }
}
