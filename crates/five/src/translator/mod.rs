//! The translation between FIVE's messages and the world's orders. It is handed events, and asked for what to
//! send.
//!
//! FIVE has no request ids: an agent takes the next position as the answer to its `create` or `moveTo`. So
//! the one rule here is that each of those gets one position, in order, whichever side is away. The
//! exceptions are FIVE's: a `create` that fails, and a move that a later move or `create` ends.

mod agent;
mod avatar;
mod outbox;
mod receipts;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    time::SystemTime,
};

use ecotone_proto::v1::{AvatarType, AvatarWelcome, Order, Picture, Receipt};

use self::agent::Agent;
pub use self::outbox::Answer;
use crate::command::{Command, Failure};

/// Twice what a world holds, since a sender need not have an avatar.
const MAX_AGENTS: usize = 8192;
const MAX_ORDERS_AT_ONCE: usize = 1024;

/// What a bridge has carried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Messages from agents, well formed or not.
    pub commands: u64,
    /// Positions sent.
    pub positions: u64,
    /// Pictures sent.
    pub pictures: u64,
    /// Errors sent.
    pub errors: u64,
    /// Periodic pictures that XMPP could not take in time.
    pub dropped_pictures: u64,
    /// How often either side came back.
    pub reconnections: u64,
}

/// An answer and the full JID that it is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Letter {
    pub to: String,
    pub answer: Answer,
}

/// A stream to a world.
struct World {
    types: Vec<AvatarType>,
    orders: VecDeque<Order>,
}

impl World {
    fn type_named(&self, name: &str) -> Option<&AvatarType> {
        self.types.iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Default)]
pub struct Translator {
    /// By bare JID, which is also the avatar's name.
    agents: BTreeMap<String, Agent>,
    /// Agents with something to send. They take turns, so that a flood delays only its cause.
    turns: VecDeque<String>,
    world: Option<World>,
    /// That is said only once.
    has_been_full: bool,
    pub counts: Counts,
}

impl Translator {
    pub fn on_message(&mut self, from: &str, body: &str) {
        self.counts.commands += 1;
        let name = bare(from);
        if !self.agents.contains_key(name) {
            if self.agents.len() >= MAX_AGENTS {
                self.agents.retain(|_, agent| !agent.is_stranger());
            }
            if self.agents.len() >= MAX_AGENTS {
                if !std::mem::replace(&mut self.has_been_full, true) {
                    tracing::warn!(
                        "the bridge has {MAX_AGENTS} agents, so it ignores {name} and other newcomers"
                    );
                }
                return;
            }
            self.agents.insert(name.into(), Agent::new(name));
        }
        self.change(name, |agent, _| agent.receive(from, Command::parse(body)));
    }

    /// The server could not deliver a position to this JID.
    pub fn on_bounce(&mut self, to: &str) {
        self.change(bare(to), |agent, _| agent.outbox.on_bounce());
    }

    /// If it was cut off in the middle of a letter, the server cannot have passed that on.
    pub fn on_xmpp_lost(&mut self, unsent: Option<Letter>) {
        if let Some(Letter { to, answer }) = unsent {
            self.change(bare(&to), |agent, _| agent.outbox.put_back(answer));
        }
        self.change_all(|agent, _| agent.outbox.on_xmpp_lost());
    }

    pub fn on_too_large(&mut self, to: &str, failure: Failure) {
        self.change(bare(to), |agent, _| agent.outbox.complain(failure));
    }

    pub fn on_welcome(&mut self, welcome: AvatarWelcome) {
        self.world = Some(World { types: welcome.types, orders: VecDeque::new() });
        self.change_all(|agent, world| world.into_iter().for_each(|world| agent.take_back(world)));
    }

    pub fn on_world_lost(&mut self) {
        self.world = None;
        self.change_all(|agent, _| agent.on_world_lost());
    }

    pub fn on_receipt(&mut self, receipt: Receipt) {
        self.change(&receipt.avatar.clone(), |agent, world| {
            if let Some(world) = world {
                agent.on_receipt(receipt, world);
            }
        });
    }

    /// It is whole.
    pub fn on_picture(&mut self, picture: Picture, now: SystemTime) {
        let mut is_kept = false;
        self.change(&picture.avatar.clone(), |agent, _| is_kept = agent.on_picture(picture, now));
        self.counts.dropped_pictures += u64::from(!is_kept);
    }

    /// To be called about once a second.
    pub fn on_second(&mut self) {
        // Looks must not pile up behind a world that has stopped reading.
        let may_look = !self.has_orders();
        self.change_all(|agent, world| {
            agent.outbox.on_second();
            if let Some(world) = world.filter(|_| may_look) {
                agent.look_if_moving(world);
            }
        });
    }

    pub fn has_orders(&self) -> bool {
        self.world.as_ref().is_some_and(|world| !world.orders.is_empty())
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        let Some(World { orders, .. }) = &mut self.world else { return Vec::new() };
        orders.drain(..orders.len().min(MAX_ORDERS_AT_ONCE)).collect()
    }

    pub fn has_letters(&self) -> bool {
        !self.turns.is_empty()
    }

    pub fn take_letter(&mut self) -> Option<Letter> {
        let mut letter = None;
        while letter.is_none() {
            let name = self.turns.pop_front()?;
            self.change(&name, |agent, _| {
                agent.awaits_turn = false;
                letter = agent.outbox.take().map(|answer| Letter { to: agent.address.clone(), answer });
            });
        }
        letter
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut Agent, Option<&mut World>)) {
        if let Some(agent) = self.agents.get_mut(name) {
            change(agent, self.world.as_mut());
            settle(agent, self.world.as_mut(), &mut self.turns);
        }
    }

    fn change_all(&mut self, change: impl Fn(&mut Agent, Option<&mut World>)) {
        for agent in self.agents.values_mut() {
            change(agent, self.world.as_mut());
            settle(agent, self.world.as_mut(), &mut self.turns);
        }
    }
}

fn settle(agent: &mut Agent, world: Option<&mut World>, turns: &mut VecDeque<String>) {
    agent.advance(world);
    if !agent.awaits_turn && agent.outbox.is_ready() {
        agent.awaits_turn = true;
        turns.push_back(agent.name.clone());
    }
}

pub fn bare(jid: &str) -> &str {
    jid.split_once('/').map_or(jid, |(bare, _)| bare)
}
