//! The actor that reads one client's stream.

use std::{error::Error, sync::Arc};

use actix::{Actor, ActorContext, ActorFutureExt, Addr, AsyncContext, Context, StreamHandler, WrapFuture};
use ecotone_proto::v1;
use tonic::{Code, Status, Streaming};

use crate::{
    ClientId,
    keeper::{Event, Heard, Keeper},
    metrics::{Metrics, Traffic},
};

pub(crate) struct Connection {
    client: ClientId,
    keeper: Addr<Keeper>,
    metrics: Arc<Metrics>,
    fault: Option<Status>,
}

impl Connection {
    /// However the stream ends, the keeper hears that the client has left.
    pub fn start(
        client: ClientId,
        keeper: Addr<Keeper>,
        metrics: Arc<Metrics>,
        requests: Streaming<v1::PlayRequest>,
    ) {
        Self::create(|context| {
            context.add_stream(requests);
            Self { client, keeper, metrics, fault: None }
        });
    }
}

impl Actor for Connection {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.keeper.do_send(Event::Gone(self.client, self.fault.take()));
    }
}

impl StreamHandler<Result<v1::PlayRequest, Status>> for Connection {
    fn handle(&mut self, request: Result<v1::PlayRequest, Status>, context: &mut Context<Self>) {
        match request {
            Ok(request) => {
                self.metrics.count(Traffic::FromAgents, &request);
                // Reading nothing more until the keeper has taken this bounds what a client can queue.
                let taken = self.keeper.send(Heard(self.client, request.message));
                context.wait(taken.into_actor(self).map(|is_seated, _, context| {
                    if !is_seated.unwrap_or(false) {
                        context.stop();
                    }
                }));
            }
            Err(status) => {
                // Too large or not decodable. Anything else is the connection going away.
                self.fault = (matches!(status.code(), Code::OutOfRange | Code::Internal)
                    && status.source().is_none())
                .then_some(status);
                context.stop();
            }
        }
    }
}
