//! Conversions of messages between agents.

use ecotone_contract::{AgentId, Mail, Message, Recipient, Undelivered};

use super::species_id;
use crate::v1;

/// The fields `audience` and `to` of a message.
fn audience_and_id(to: Recipient) -> (i32, u64) {
    match to {
        Recipient::Agent(agent) => (v1::Audience::Unspecified.into(), agent.0),
        Recipient::Kin => (v1::Audience::Kin.into(), 0),
        _ => (v1::Audience::Earshot.into(), 0),
    }
}

fn recipient(audience: v1::Audience, to: u64) -> Recipient {
    match audience {
        v1::Audience::Unspecified => Recipient::Agent(AgentId(to)),
        v1::Audience::Kin => Recipient::Kin,
        v1::Audience::Earshot => Recipient::Earshot,
    }
}

/// Text that is too long is cut, but stays too long, so that it is refused without having filled a queue.
fn truncated(text: &str, limit: usize) -> String {
    text[..text.ceil_char_boundary(limit + 1)].into()
}

impl From<&Message> for v1::Speech {
    fn from(message: &Message) -> Self {
        let (audience, to) = audience_and_id(message.to);
        Self {
            audience,
            to,
            performative: truncated(&message.performative, Message::LONGEST_LABEL),
            content: truncated(&message.content, Message::LONGEST_CONTENT),
            conversation: truncated(&message.conversation, Message::LONGEST_LABEL),
        }
    }
}

impl From<&v1::Speech> for Message {
    fn from(speech: &v1::Speech) -> Self {
        let performative = truncated(&speech.performative, Self::LONGEST_LABEL);
        let conversation = truncated(&speech.conversation, Self::LONGEST_LABEL);
        let content = truncated(&speech.content, Self::LONGEST_CONTENT);
        Self::new(recipient(speech.audience(), speech.to), performative, content).within(conversation)
    }
}

impl From<&Mail> for v1::Mail {
    fn from(mail: &Mail) -> Self {
        Self { sender: mail.sender.0, species: mail.species.into(), speech: Some((&*mail.message).into()) }
    }
}

impl From<&v1::Mail> for Mail {
    fn from(mail: &v1::Mail) -> Self {
        let message = Message::from(mail.speech.as_ref().unwrap_or(&v1::Speech::default()));
        Self::new(AgentId(mail.sender), species_id(mail.species), message.into())
    }
}

impl From<&Undelivered> for v1::Undelivered {
    fn from(undelivered: &Undelivered) -> Self {
        let (audience, to) = audience_and_id(undelivered.to);
        Self {
            audience,
            to,
            conversation: undelivered.conversation.clone(),
            refusal: undelivered.refusal.number().into(),
        }
    }
}

impl From<&v1::Undelivered> for Undelivered {
    fn from(undelivered: &v1::Undelivered) -> Self {
        Self::new(
            recipient(undelivered.audience(), undelivered.to),
            undelivered.conversation.clone(),
            undelivered.refusal().into(),
        )
    }
}
