//! Messages, and the inboxes that they wait in.

use std::sync::Arc;

use ecotone_contract as contract;
use serde::{Deserialize, Serialize};

use super::basics::{AgentId, Refusal};
use crate::{
    kernel,
    snapshot::{Record, records},
};

records! {
    pub(crate) struct Inbox for kernel::Inbox { mail: Vec<Mail>, undelivered: Vec<Undelivered> }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    to: Recipient,
    performative: String,
    content: String,
    conversation: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Recipient {
    Agent(AgentId),
    Kin,
    Earshot,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mail {
    sender: AgentId,
    pub species: u8,
    message: Message,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Undelivered {
    to: Recipient,
    conversation: String,
    refusal: Refusal,
}

impl Record for Message {
    type Live = contract::Message;

    fn store(live: &Self::Live) -> Self {
        let contract::Message { to, performative, content, conversation, .. } = live.clone();
        Self { to: Record::store(&to), performative, content, conversation }
    }

    fn load(self) -> Self::Live {
        contract::Message::new(self.to.load(), self.performative, self.content).within(self.conversation)
    }
}

impl Record for Recipient {
    type Live = contract::Recipient;

    fn store(live: &Self::Live) -> Self {
        match live {
            contract::Recipient::Agent(id) => Self::Agent(Record::store(id)),
            contract::Recipient::Kin => Self::Kin,
            // As in delivery, whatever is not for one agent or for kin is for all within earshot.
            _ => Self::Earshot,
        }
    }

    fn load(self) -> Self::Live {
        match self {
            Self::Agent(id) => contract::Recipient::Agent(id.load()),
            Self::Kin => contract::Recipient::Kin,
            Self::Earshot => contract::Recipient::Earshot,
        }
    }
}

impl Record for Mail {
    type Live = contract::Mail;

    fn store(live: &Self::Live) -> Self {
        Self {
            sender: Record::store(&live.sender),
            species: live.species,
            message: Record::store(&*live.message),
        }
    }

    fn load(self) -> Self::Live {
        contract::Mail::new(self.sender.load(), self.species, Arc::new(self.message.load()))
    }
}

impl Record for Undelivered {
    type Live = contract::Undelivered;

    fn store(live: &Self::Live) -> Self {
        Self {
            to: Record::store(&live.to),
            conversation: live.conversation.clone(),
            refusal: Record::store(&live.refusal),
        }
    }

    fn load(self) -> Self::Live {
        contract::Undelivered::new(self.to.load(), self.conversation, self.refusal.load())
    }
}
