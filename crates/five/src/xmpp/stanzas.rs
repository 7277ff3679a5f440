//! What a stanza means to the bridge, and the stanzas that it writes.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use super::{ns, reader::Element};
use crate::{
    Dialect,
    settings::Account,
    translator::{Answer, Letter, bare},
};

pub const PRESENCE: &str = "<presence/>";
pub const FOOTER: &str = "</stream:stream>";
const PING_ID: &str = "alive";
/// A bounce repeats only the id, which is how it is known to be of a position.
const POSITION_ID: &str = "position-";

#[derive(Debug, PartialEq)]
pub enum Meaning<'a> {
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
    Nothing,
}

pub fn interpret<'a>(stanza: &'a Element, own_jid: &str) -> Meaning<'a> {
    let id = stanza.attribute("id").unwrap_or_default();
    match (stanza.name(), stanza.attribute("type"), stanza.attribute("from")) {
        ("error", ..) => Meaning::End { condition: stanza.condition() },
        ("iq", Some("get" | "set"), _) => Meaning::Query { reply: reply(stanza) },
        ("iq", ..) if id == PING_ID => Meaning::Pong,
        ("message", Some("error"), Some(to)) if id.starts_with(POSITION_ID) => Meaning::Bounce { to },
        ("message", Some("error" | "groupchat"), _) => Meaning::Nothing,
        // Neither the server's announcements nor the bridge's own account are agents.
        ("message", _, Some(from)) if bare(from).contains('@') && bare(from) != own_jid => {
            // One that was stored for the bridge is from an agent that no longer waits for the answer.
            let is_stored = stanza.child("delay", ns::DELAY).is_some();
            match stanza.child("body", ns::CLIENT) {
                Some(body) if !is_stored && !is_report(stanza) => Meaning::Command { from, body: &body.text },
                _ => Meaning::Nothing,
            }
        }
        _ => Meaning::Nothing,
    }
}

/// Whether it is an error of another bridge, or an echo of this one's. An agent's own reply to an error,
/// which SPADE gives the same metadata, is let through if it names a command.
fn is_report(message: &Element) -> bool {
    let forms = message.children.iter().filter(|child| child.is("x", ns::DATA_FORMS));
    let fields = forms.flat_map(|form| &form.children).filter(|field| field.attribute("var") == Some("five"));
    let has_command = |body: &Element| body.text.to_ascii_lowercase().contains("\"commandname\"");
    fields.flat_map(|field| &field.children).any(|value| value.text == "error")
        && !message.child("body", ns::CLIENT).is_some_and(has_command)
}

/// Every request must get a result or an error.
fn reply(request: &Element) -> String {
    let asks = |name, namespace| {
        let payload = request.child(name, namespace).filter(|payload| payload.attribute("node").is_none());
        request.attribute("type") == Some("get") && payload.is_some()
    };
    let (kind, payload) = if asks("ping", ns::PING) {
        ("result", String::new())
    } else if asks("query", ns::DISCO_INFO) {
        let (info, ping) = (ns::DISCO_INFO, ns::PING);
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

/// `number` makes its id unique in the session.
pub fn message(letter: &Letter, dialect: Dialect, number: u64) -> String {
    let (id, kind, body) = match &letter.answer {
        Answer::Position(position) => {
            let (x, y, z) = (position.x, position.y, position.z);
            let body = match dialect {
                Dialect::Json => format!(r#"{{"x":{x:?},"y":{y:?},"z":{z:?}}}"#),
                Dialect::Old => format!("position {x} {y} {z}"),
            };
            (POSITION_ID, "command", body)
        }
        // Nothing in it needs escaping, as JSON or as XML.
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
        escape(&letter.to),
        ns::DATA_FORMS,
    )
}

/// An error may quote any character, and one that XML forbids would end the session.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '\'' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(letter),
        }
    }
    escaped
}
