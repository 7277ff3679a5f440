//! The side of the world: one Drive stream at a time, for all avatars.

use std::time::SystemTime;

use ecotone_proto::{
    Channel, ClientError, PROTOCOL_VERSION, WorldAddress, WorldIdentity,
    v1::{
        AvatarHello, DriveRequest, Orders, Picture, avatar_service_client::AvatarServiceClient,
        drive_request::Message as Request, drive_response::Message as Response,
    },
};
use tokio::{sync::mpsc, task::yield_now};
use tokio_stream::wrappers::ReceiverStream;

use crate::{BridgeError, bridge::Hub, retry::Retry, xmpp::MAX_STANZA};

struct Link<'a> {
    address: &'a WorldAddress,
    hub: &'a Hub,
    hello: AvatarHello,
    retry: Retry,
    has_joined: bool,
}

pub async fn keep_connected(address: &WorldAddress, only_once: bool, hub: &Hub) -> Result<(), BridgeError> {
    let hello = AvatarHello {
        protocol_version: PROTOCOL_VERSION,
        name: "five".into(),
        key: ecotone_proto::new_key(),
        lockstep: false,
    };
    let mut link = Link { address, hub, hello, retry: Retry::default(), has_joined: false };
    let mut home = WorldIdentity::default();
    loop {
        let ending = match address.connect().await {
            Ok((channel, world)) => {
                home.follow(address, &world)?;
                link.converse(channel).await
            }
            Err(error) => Err(error),
        };
        hub.change(|state| {
            state.has_world = false;
            state.translator.on_world_lost();
        });
        let cause = match ending {
            Err(error) if error.is_bad_input() => return Err(error.into()),
            Ok(()) if only_once && link.has_joined => return Ok(()),
            Err(error) => error.to_string(),
            Ok(()) => format!("the run at {address} has ended"),
        };
        link.retry.wait(cause).await;
    }
}

impl Link<'_> {
    async fn converse(&mut self, channel: Channel) -> Result<(), ClientError> {
        let (outbox, requests) = mpsc::channel(2);
        _ = outbox.try_send(DriveRequest { message: Some(Request::Hello(self.hello.clone())) });
        let responses = AvatarServiceClient::new(channel).drive(ReceiverStream::new(requests)).await?;
        let (mut responses, hub, mut jpeg) = (responses.into_inner(), self.hub, Vec::new());
        let reading = async {
            while let Some(response) = responses.message().await? {
                response.message.into_iter().for_each(|message| self.heed(message, &mut jpeg));
                yield_now().await;
            }
            Ok(())
        };
        tokio::select! {
            ending = reading => ending,
            never = give_orders(outbox, hub) => never,
        }
    }

    /// `jpeg` holds the earlier parts of a picture.
    fn heed(&mut self, message: Response, jpeg: &mut Vec<u8>) {
        self.hub.change(|state| match message {
            Response::Welcome(welcome) => {
                let name = welcome.world.as_ref().map_or("", |world| &world.name);
                tracing::info!("joined `{name}` at {}", self.address);
                state.translator.counts.reconnections += u64::from(self.has_joined);
                self.has_joined = true;
                state.has_world = true;
                self.retry.connected();
                state.translator.on_welcome(welcome);
            }
            Response::Receipts(batch) => {
                batch.receipts.into_iter().for_each(|receipt| state.translator.on_receipt(receipt));
            }
            Response::Picture(part) => {
                // One that is cut here is too large to be sent anyway.
                jpeg.extend(part.jpeg.iter().take(MAX_STANZA - jpeg.len()));
                if !part.more {
                    let whole = Picture { jpeg: std::mem::take(jpeg), ..part };
                    state.translator.on_picture(whole, SystemTime::now());
                }
            }
        });
    }
}

/// It never ends, since only the responses say why a stream did.
async fn give_orders<T>(outbox: mpsc::Sender<DriveRequest>, hub: &Hub) -> T {
    while let Ok(room) = outbox.reserve().await {
        hub.until(|state| state.translator.has_orders()).await;
        let orders =
            Orders { orders: hub.change(|state| state.translator.take_orders()), ..Orders::default() };
        room.send(DriveRequest { message: Some(Request::Orders(orders)) });
    }
    std::future::pending().await
}
