//! Translates between FIVE's messages and the world's orders. The translator is a state machine: callers hand it
//! events, and ask it what to send.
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

/// Twice as many as a world has avatars, since a sender need not have one.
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
pub struct OutgoingMessage {
    pub to: String,
    pub answer: Answer,
}

/// The current stream to a world: its avatar types, and the orders that wait to be sent.
struct WorldStream {
    types: Vec<AvatarType>,
    orders: VecDeque<Order>,
}

impl WorldStream {
    fn type_named(&self, name: &str) -> Option<&AvatarType> {
        self.types.iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Default)]
pub struct Translator {
    /// By bare JID, which is also the avatar's name.
    agents: BTreeMap<String, Agent>,
    /// Agents with something to send. They take turns, so that a flood delays only its cause.
    send_queue: VecDeque<String>,
    world: Option<WorldStream>,
    /// Whether the warning about too many agents has been logged.
    has_warned_of_limit: bool,
    pub counts: Counts,
}

impl Translator {
    pub fn on_message(&mut self, from: &str, body: &str) {
        self.counts.commands += 1;
        let name = bare_jid(from);
        if !self.agents.contains_key(name) {
            if self.agents.len() >= MAX_AGENTS {
                self.agents.retain(|_, agent| !agent.is_idle());
            }
            if self.agents.len() >= MAX_AGENTS {
                if !self.has_warned_of_limit {
                    self.has_warned_of_limit = true;
                    tracing::warn!(
                        "the bridge has {MAX_AGENTS} agents, so it ignores {name} and other newcomers"
                    );
                }
                return;
            }
            self.agents.insert(name.into(), Agent::new(name));
        }
        self.update(name, |agent, _| agent.receive(from, Command::parse(body)));
    }

    /// The server could not deliver a position to this JID.
    pub fn on_bounce(&mut self, to: &str) {
        self.update(bare_jid(to), |agent, _| agent.outbox.on_bounce());
    }

    /// `unsent` is the message that was being written when the connection broke. The server cannot have passed it on.
    pub fn on_xmpp_lost(&mut self, unsent: Option<OutgoingMessage>) {
        if let Some(OutgoingMessage { to, answer }) = unsent {
            self.update(bare_jid(&to), |agent, _| agent.outbox.put_back(answer));
        }
        self.update_all(|agent, _| agent.outbox.on_xmpp_lost());
    }

    pub fn on_too_large(&mut self, to: &str, failure: Failure) {
        self.update(bare_jid(to), |agent, _| agent.outbox.report_error(failure));
    }

    pub fn on_welcome(&mut self, welcome: AvatarWelcome) {
        self.world = Some(WorldStream { types: welcome.types, orders: VecDeque::new() });
        self.update_all(|agent, world| {
            if let Some(world) = world {
                agent.reclaim_avatar(world);
            }
        });
    }

    pub fn on_world_lost(&mut self) {
        self.world = None;
        self.update_all(|agent, _| agent.on_world_lost());
    }

    pub fn on_receipt(&mut self, receipt: Receipt) {
        self.update(&receipt.avatar.clone(), |agent, world| {
            if let Some(world) = world {
                agent.on_receipt(receipt, world);
            }
        });
    }

    /// The caller has joined the picture's parts.
    pub fn on_picture(&mut self, picture: Picture, now: SystemTime) {
        let mut is_kept = false;
        self.update(&picture.avatar.clone(), |agent, _| is_kept = agent.on_picture(picture, now));
        self.counts.dropped_pictures += u64::from(!is_kept);
    }

    /// To be called about once a second.
    pub fn on_second(&mut self) {
        // Looks must not pile up behind a world that has stopped reading.
        let may_look = !self.has_orders();
        self.update_all(|agent, world| {
            agent.outbox.on_second();
            if may_look && let Some(world) = world {
                agent.look_if_moving(world);
            }
        });
    }

    pub fn has_orders(&self) -> bool {
        self.world.as_ref().is_some_and(|world| !world.orders.is_empty())
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        let Some(WorldStream { orders, .. }) = &mut self.world else { return Vec::new() };
        orders.drain(..orders.len().min(MAX_ORDERS_AT_ONCE)).collect()
    }

    pub fn has_outgoing(&self) -> bool {
        !self.send_queue.is_empty()
    }

    pub fn take_outgoing(&mut self) -> Option<OutgoingMessage> {
        let mut outgoing = None;
        while outgoing.is_none() {
            let name = self.send_queue.pop_front()?;
            self.update(&name, |agent, _| {
                agent.is_queued = false;
                outgoing =
                    agent.outbox.take().map(|answer| OutgoingMessage { to: agent.address.clone(), answer });
            });
        }
        outgoing
    }

    /// Applies `change` to one agent, and then lets the agent send whatever has become possible.
    fn update(&mut self, name: &str, change: impl FnOnce(&mut Agent, Option<&mut WorldStream>)) {
        if let Some(agent) = self.agents.get_mut(name) {
            change(agent, self.world.as_mut());
            advance_and_queue(agent, self.world.as_mut(), &mut self.send_queue);
        }
    }

    fn update_all(&mut self, change: impl Fn(&mut Agent, Option<&mut WorldStream>)) {
        for agent in self.agents.values_mut() {
            change(agent, self.world.as_mut());
            advance_and_queue(agent, self.world.as_mut(), &mut self.send_queue);
        }
    }
}

fn advance_and_queue(agent: &mut Agent, world: Option<&mut WorldStream>, send_queue: &mut VecDeque<String>) {
    agent.advance(world);
    if !agent.is_queued && agent.outbox.is_ready() {
        agent.is_queued = true;
        send_queue.push_back(agent.name.clone());
    }
}

/// A JID without its resource.
pub fn bare_jid(jid: &str) -> &str {
    jid.split_once('/').map_or(jid, |(bare, _)| bare)
}
