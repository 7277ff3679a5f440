//! What agents say to each other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{AgentId, SpeciesId, numbered::numbered};

/// Something that an agent says. It is in its hearers' mail at the next tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who is to hear it.
    pub to: Recipient,
    /// `tell`, `untell`, `achieve`, `ask`, or any other word of up to [`Message::LONGEST_LABEL`] bytes.
    pub performative: String,
    /// Any text of up to [`Message::LONGEST_CONTENT`] bytes. An AgentSpeak mind reads it as a term.
    pub content: String,
    /// Up to [`Message::LONGEST_LABEL`] bytes, which a reply should repeat.
    pub conversation: String,
}

impl Message {
    /// The most bytes in a performative or a conversation id.
    pub const LONGEST_LABEL: usize = 64;
    /// The most bytes of content.
    pub const LONGEST_CONTENT: usize = 1024;
    /// How many messages one agent can send in a simulated second.
    pub const MOST_PER_SECOND: usize = 32;
    /// How many messages can wait for one agent, and how many of its own it is told were not delivered.
    pub const MOST_WAITING: usize = 64;
    /// How many messages of one decision the world reads. It drops the rest.
    pub const MOST_READ: usize = 128;

    /// A message that is part of no conversation.
    pub fn new(to: Recipient, performative: impl Into<String>, content: impl Into<String>) -> Self {
        Self { to, performative: performative.into(), content: content.into(), conversation: String::new() }
    }

    /// The same message as part of a conversation.
    pub fn within(self, conversation: impl Into<String>) -> Self {
        Self { conversation: conversation.into(), ..self }
    }

    /// Whether a world refuses it for its size.
    pub fn is_too_large(&self) -> bool {
        self.content.len() > Self::LONGEST_CONTENT
            || self.performative.len().max(self.conversation.len()) > Self::LONGEST_LABEL
    }
}

/// Who is to hear a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Recipient {
    /// One agent, however far away.
    Agent(AgentId),
    /// The animals of the sender's species within its earshot.
    Kin,
    /// All animals within the sender's earshot.
    Earshot,
}

/// A message that has arrived.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mail {
    /// Who sent it.
    pub sender: AgentId,
    /// The sender's species.
    pub species: SpeciesId,
    /// What it says.
    pub message: Arc<Message>,
}

impl Mail {
    /// Mail from its parts.
    #[inline]
    pub const fn new(sender: AgentId, species: SpeciesId, message: Arc<Message>) -> Self {
        Self { sender, species, message }
    }
}

/// Tells a sender that nobody got its message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Undelivered {
    /// [`Message::to`].
    pub to: Recipient,
    /// [`Message::conversation`], or nothing if that was too long.
    pub conversation: String,
    /// Why.
    pub refusal: Refusal,
}

impl Undelivered {
    /// A report from its parts.
    #[inline]
    pub const fn new(to: Recipient, conversation: String, refusal: Refusal) -> Self {
        Self { to, conversation, refusal }
    }
}

numbered! {
    /// Why nobody got a message.
    pub enum Refusal {
        /// A reason that this version does not know.
        Unknown = (0, "unknown"),
        /// No living agent has that id.
        Gone = (1, "gone"),
        /// Nobody was within earshot.
        Unheard = (2, "unheard"),
        /// Too much mail was waiting already.
        Full = (3, "full"),
        /// See [`Message::is_too_large`].
        TooLarge = (4, "too_large"),
        /// See [`Message::MOST_PER_SECOND`].
        TooMany = (5, "too_many"),
    }
}
