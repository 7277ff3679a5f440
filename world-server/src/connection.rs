//! The actor that reads one client's stream.

use actix::{Actor, ActorContext, Addr, AsyncContext, Context, StreamHandler, WrapFuture};
use ecotone_proto::v1::{self, play_request};
use tonic::{Code, Status, Streaming};

use crate::{
    ClientId,
    keeper::{Event, Keeper},
};

pub(crate) struct Connection {
    client: ClientId,
    keeper: Addr<Keeper>,
    fault: Option<Status>,
}

impl Connection {
    /// However the stream ends, the keeper hears that the client has left.
    pub fn start(client: ClientId, keeper: Addr<Keeper>, requests: Streaming<v1::PlayRequest>) {
        Self::create(|context| {
            context.add_stream(requests);
            Self { client, keeper, fault: None }
        });
    }
}

impl Actor for Connection {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.keeper.do_send(Event::Leave(self.client, self.fault.take()));
    }
}

impl StreamHandler<Result<v1::PlayRequest, Status>> for Connection {
    fn handle(&mut self, request: Result<v1::PlayRequest, Status>, context: &mut Context<Self>) {
        self.fault = match request.map(|request| request.message) {
            Ok(Some(play_request::Message::Decisions(answer))) => {
                // Reading nothing more until the keeper has taken this bounds what a client can queue.
                let taken = self.keeper.send(Event::Answer(self.client, answer));
                return context.wait(async { _ = taken.await }.into_actor(self));
            }
            // A kind of message from a later version.
            Ok(None) => return,
            Ok(Some(play_request::Message::Hello(_))) => {
                Some(Status::invalid_argument("it sent a second Hello"))
            }
            // Too large or not decodable. Anything else is the connection going away.
            Err(status) => matches!(status.code(), Code::OutOfRange | Code::Internal).then_some(status),
        };
        context.stop();
    }
}
