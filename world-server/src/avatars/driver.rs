//! What the server keeps for one client of avatars.

use std::{collections::BTreeMap, sync::Arc};

use ecotone_proto::v1::{self, ReceiptStatus, drive_response::Message};
use ecotone_world::WorldError;

use super::{
    DriveOutbox, Newcomer,
    shots::{Request, Stills, Timer},
    turn::Turn,
    wire,
};
use crate::{ClientId, LiveWorld, Token};

/// The protocol's limits.
const RECEIPTS_PER_MESSAGE: usize = 256;
const MAX_NAME: usize = 256;

pub(super) struct Driver {
    pub status: v1::ClientStatus,
    pub token: Option<Arc<Token>>,
    key: String,
    pub outbox: DriveOutbox,
    pub turn: Turn,
    /// Its avatars.
    pub holds: BTreeMap<String, Hold>,
    /// Not yet sent.
    pub receipts: Vec<v1::Receipt>,
}

/// What a stream has asked of one avatar, and is still to get.
#[derive(Default)]
pub(super) struct Hold {
    /// The id of the order.
    pub open_move: Option<u32>,
    /// By camera.
    pub timers: BTreeMap<u32, Timer>,
}

impl Driver {
    pub fn new(id: ClientId, name: String, Newcomer { hello, token, address, outbox }: Newcomer) -> Self {
        let token_name = token.as_ref().map(|token| token.name.clone()).unwrap_or_default();
        Self {
            status: v1::ClientStatus { id, name, address, token: token_name, ..Default::default() },
            token,
            key: hello.key,
            outbox,
            turn: Turn::new(hello.lockstep),
            holds: BTreeMap::new(),
            receipts: Vec::new(),
        }
    }

    pub fn is_twin_of(&self, other: &Self) -> bool {
        !self.key.is_empty() && self.key == other.key && self.status.token == other.status.token
    }

    pub fn write_receipt(
        &mut self,
        order_id: u32,
        name: &str,
        how: Result<ReceiptStatus, String>,
        world: &LiveWorld,
    ) {
        let avatar = world.avatars().get(name).filter(|_| self.holds.contains_key(name));
        self.receipts.push(v1::Receipt {
            order_id,
            avatar: name[..name.floor_char_boundary(MAX_NAME)].into(),
            status: (*how.as_ref().unwrap_or(&ReceiptStatus::Refused)).into(),
            problem: how.err().unwrap_or_default(),
            state: avatar.map(|avatar| wire::state(avatar, world.inspect().scenery())),
        });
    }

    /// Writes the receipt of an avatar's move, if one is open.
    pub fn end_move(&mut self, name: &str, status: ReceiptStatus, world: &LiveWorld) {
        if let Some(order_id) = self.holds.get_mut(name).and_then(|hold| hold.open_move.take()) {
            self.write_receipt(order_id, name, Ok(status), world);
        }
    }

    pub fn send_receipts(&mut self, moment: &v1::Moment, mut gives_turn: bool) {
        let mut rest = std::mem::take(&mut self.receipts).into_iter();
        while rest.len() > 0 || gives_turn {
            let receipts = rest.by_ref().take(RECEIPTS_PER_MESSAGE).collect();
            let your_turn = rest.len() == 0 && std::mem::take(&mut gives_turn);
            self.outbox.say(Message::Receipts(v1::Receipts {
                moment: Some(moment.clone()),
                receipts,
                your_turn,
            }));
        }
    }

    /// Returns whether any picture was due.
    pub fn shoot_periodic(
        &mut self,
        world: &LiveWorld,
        stills: &mut Stills,
        moment: &v1::Moment,
    ) -> Result<bool, WorldError> {
        let mut was_due = false;
        for (name, hold) in &mut self.holds {
            for timer in hold.timers.values_mut() {
                if timer.rings_at(moment.tick) {
                    let job = timer.request.job(name, world, stills, moment)?;
                    let is_taken = job.is_some_and(|job| self.outbox.shoot(job));
                    let skipped = if is_taken { 0 } else { timer.request.skipped.saturating_add(1) };
                    (timer.request, was_due) = (Request { skipped, ..timer.request }, true);
                }
            }
        }
        Ok(was_due)
    }
}
