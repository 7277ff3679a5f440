//! What a stanza means to the bridge, and the stanzas that it writes.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use super::{ns, reader::Element};
use crate::{
    Dialect,
    account::Account,
    translator::{Answer, OutgoingMessage, bare_jid},
};

pub const PRESENCE: &str = "<presence/>";
pub const FOOTER: &str = "</stream:stream>";
const PING_ID: &str = "alive";
/// The prefix of a position's id. A bounce repeats only the id, so this is how a bounced position is recognised.
const POSITION_ID: &str = "position-";

#[derive(Debug, PartialEq)]
pub enum Incoming<'a> {
    Command {
        from: &'a str,
        body: &'a str,
    },
    /// A position could not be delivered.
    Bounce {
        to: &'a str,
    },
    Query {
        reply: String,
    },
    Pong,
    /// The server is closing the stream.
    End {
        condition: &'a str,
    },
    Ignored,
}

pub fn interpret<'a>(stanza: &'a Element, own_jid: &str) -> Incoming<'a> {
    let id = stanza.attribute("id").unwrap_or_default();
    match (stanza.name(), stanza.attribute("type"), stanza.attribute("from")) {
        ("error", ..) => Incoming::End { condition: stanza.condition() },
        ("iq", Some("get" | "set"), _) => Incoming::Query { reply: reply(stanza) },
        ("iq", ..) if id == PING_ID => Incoming::Pong,
        ("message", Some("error"), Some(to)) if id.starts_with(POSITION_ID) => Incoming::Bounce { to },
        ("message", Some("error" | "groupchat"), _) => Incoming::Ignored,
        // Neither the server's announcements nor the bridge's own account are agents.
        ("message", _, Some(from)) if bare_jid(from).contains('@') && bare_jid(from) != own_jid => {
            // A message that the server stored while the bridge was away is from an agent that no longer waits for the
            // answer.
            let is_stored = stanza.child("delay", ns::DELAY).is_some();
            match stanza.child("body", ns::CLIENT) {
                Some(body) if !is_stored && !is_error_report(stanza) => {
                    Incoming::Command { from, body: &body.text }
                }
                _ => Incoming::Ignored,
            }
        }
        _ => Incoming::Ignored,
    }
}

/// Whether a message is an error from another bridge, or an echo of one from this bridge. SPADE gives an agent's reply
/// to an error the same metadata, so a message that names a command does not count.
fn is_error_report(message: &Element) -> bool {
    let forms = message.children.iter().filter(|child| child.is("x", ns::DATA_FORMS));
    let fields = forms.flat_map(|form| &form.children).filter(|field| field.attribute("var") == Some("five"));
    let has_command = |body: &Element| body.text.to_ascii_lowercase().contains("\"commandname\"");
    fields.flat_map(|field| &field.children).any(|value| value.text == "error")
        && !message.child("body", ns::CLIENT).is_some_and(has_command)
}

/// The reply to an `iq` request. XMPP requires a result or an error for each.
fn reply(request: &Element) -> String {
    let asks = |name, namespace| {
        let payload = request.child(name, namespace).filter(|payload| payload.attribute("node").is_none());
        request.attribute("type") == Some("get") && payload.is_some()
    };
    let (kind, payload) = if asks("ping", ns::PING) {
        ("result", String::new())
    } else if asks("query", ns::DISCO_INFO) {
        let info = ns::DISCO_INFO;
        let ping = ns::PING;
        let identity = "<identity category='client' type='bot' name='Ecotone'/>";
        (
            "result",
            format!("<query xmlns='{info}'>{identity}<feature var='{info}'/><feature var='{ping}'/></query>"),
        )
    } else {
        (
            "error",
            format!("<error type='cancel'><service-unavailable xmlns='{}'/></error>", ns::STANZA_ERRORS),
        )
    };
    let to = request.attribute("from").map(|from| format!(" to='{}'", escape(from))).unwrap_or_default();
    format!(
        "<iq type='{kind}' id='{}'{to}>{payload}</iq>",
        escape(request.attribute("id").unwrap_or_default())
    )
}

pub fn ping(account: &Account) -> String {
    let server = escape(&account.domain);
    format!("<iq type='get' id='{PING_ID}' to='{server}'><ping xmlns='{}'/></iq>", ns::PING)
}

/// The stanza for an answer. `number` makes its id unique in the session.
pub fn message(outgoing: &OutgoingMessage, dialect: Dialect, number: u64) -> String {
    let (id, kind, body) = match &outgoing.answer {
        Answer::Position(position) => {
            let (x, y, z) = (position.x, position.y, position.z);
            let body = match dialect {
                // `{:?}` keeps the `.0` of a whole number, as FIVE writes it.
                Dialect::Json => format!(r#"{{"x":{x:?},"y":{y:?},"z":{z:?}}}"#),
                Dialect::Old => format!("position {x} {y} {z}"),
            };
            (POSITION_ID, "command", body)
        }
        // Nothing in a picture's body needs escaping, as JSON or as XML.
        Answer::Picture { camera, jpeg, taken, .. } => {
            let time = humantime::format_rfc3339_seconds(*taken);
            let image = STANDARD.encode(jpeg);
            (
                "image-",
                "image",
                format!(r#"{{"imageBase64":"{image}","cameraIndex":{camera},"dateTimeUTC":"{time}"}}"#),
            )
        }
        Answer::Error(failure) => {
            let body = json!({ "command": failure.command, "error": failure.problem });
            ("error-", "error", escape(&body.to_string()))
        }
    };
    format!(
        "<message type='chat' id='{id}{number}' to='{}'><body>{body}</body><x xmlns='{}' type='form'>\
         <field var='five' type='text-single'><value>{kind}</value></field>\
         <title>spade:x:metadata</title></x></message>",
        escape(&outgoing.to),
        ns::DATA_FORMS,
    )
}

/// Escapes text for XML. An error may quote any character, and one that XML forbids would end the session.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '\'' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(character)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
