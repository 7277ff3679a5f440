//! Stanzas that FIVE's own agents sent are not in the repository, and are looked for in `FIVE_STANZAS`, or
//! else in `../shared/data/five/stanzas`.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use ecotone_proto::v1::{Create, Vector, create::Place};
use proptest::prelude::*;
use serde_json::Value;

use super::{
    Trust, ns,
    reader::{Element, Reader},
    stanzas::{Incoming, interpret, message},
};
use crate::{
    Dialect,
    command::{Action, Command, Failure},
    translator::{Answer, OutgoingMessage},
};

const OWN_JID: &str = "fiveserver@localhost";

fn read(xml: &str) -> Vec<Element> {
    let stream = format!("<stream:stream xmlns='{}' xmlns:stream='{}'>{xml}", ns::CLIENT, ns::STREAMS);
    let mut reader = Reader::new(stream.as_bytes());
    let mut stanzas = Vec::new();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        while let Ok(stanza) = reader.next().await {
            stanzas.push(stanza);
        }
    });
    stanzas
}

/// The metadata and the body of the message for an answer.
fn written(answer: Answer, dialect: Dialect) -> (String, String) {
    let to = "scout@localhost/it's <me> & co";
    let stanza = read(&message(&OutgoingMessage { to: to.into(), answer }, dialect, 0)).remove(0);
    assert_eq!((stanza.attribute("type"), stanza.attribute("to")), (Some("chat"), Some(to)));
    let [body, form] = &stanza.children[..] else { panic!("it must have a body and a form") };
    let [field, title] = &form.children[..] else { panic!("the form must have a field and a title") };
    assert_eq!((field.attribute("var"), title.text.as_str()), (Some("five"), "spade:x:metadata"));
    (field.children[0].text.clone(), body.text.clone())
}

#[test]
#[cfg_attr(
    not(has_five_stanzas),
    ignore = "needs stanzas from FIVE's agents: set FIVE_STANZAS to their folder"
)]
fn every_captured_stanza_is_understood() {
    let folder = PathBuf::from(env!("FIVE_STANZAS"));
    let within = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = within(folder).flat_map(within).collect();
    assert!(!files.is_empty());
    for file in files {
        let stanza = read(&fs::read_to_string(&file).unwrap()).remove(0);
        let Incoming::Command { body, .. } = interpret(&stanza, OWN_JID) else {
            panic!("{file:?} is ignored")
        };
        let command = Command::parse(body).unwrap_or_else(|failure| panic!("{file:?}: {failure:?}"));
        let stem = file.file_stem().unwrap().to_str().unwrap();
        assert_eq!(stem.split('_').next(), Some(command.name), "{file:?}");
        let words = body.split(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter));
        let written: Vec<f32> = words.filter_map(|word| word.parse().ok()).collect();
        assert_eq!(numbers(command.action), written, "{file:?}");
    }
}

/// In the order in which an agent writes them.
fn numbers(action: Action) -> Vec<f32> {
    match action {
        Action::Create(Create { place: Some(Place::Spawner(name)), .. }) => {
            name.split(' ').filter_map(|word| word.parse().ok()).collect()
        }
        Action::Create(Create { place: Some(Place::Position(at)), .. }) | Action::Move(at) => {
            vec![at.x, at.y, at.z]
        }
        Action::SetColour(colour) => vec![colour.r, colour.g, colour.b, colour.a],
        Action::TakePicture { camera } => vec![camera as f32, 0.0],
        Action::AdjustCamera(change) => {
            let along = change.shift.or(change.rotation).unwrap_or_default();
            let axes =
                [[0.0, along.x], [1.0, along.y], [2.0, along.z]].into_iter().filter(|axis| axis[1] != 0.0);
            [change.camera as f32].into_iter().chain(change.field_of_view).chain(axes.flatten()).collect()
        }
        other => panic!("FIVE's agents do not send {other:?}"),
    }
}

#[test]
fn only_a_fresh_message_from_an_agent_is_a_command() {
    let agent = "from='a@localhost/1'";
    let body = "<body>hello</body>";
    let report = "<x xmlns='jabber:x:data'><field var='five'><value>error</value></field></x>";
    let command = || Incoming::Command { from: "a@localhost/1", body: "hello" };
    for (attributes, content, expected) in [
        (agent.to_owned(), body.to_owned(), command()),
        (format!("{agent} type='chat'"), body.into(), command()),
        (format!("{agent} type='error'"), body.into(), Incoming::Ignored),
        (
            format!("{agent} type='error' id='position-3'"),
            String::new(),
            Incoming::Bounce { to: "a@localhost/1" },
        ),
        (agent.into(), format!("{body}<delay xmlns='{}'/>", ns::DELAY), Incoming::Ignored),
        (agent.into(), format!("{body}{report}"), Incoming::Ignored),
        (agent.into(), String::new(), Incoming::Ignored),
        ("from='localhost'".into(), body.into(), Incoming::Ignored),
        (format!("from='{OWN_JID}/other'"), body.into(), Incoming::Ignored),
    ] {
        let xml = format!("<message {attributes}>{content}</message>");
        assert_eq!(interpret(&read(&xml)[0], OWN_JID), expected, "{xml}");
    }
}

#[test]
fn a_deep_or_wide_stanza_does_not_spoil_the_next() {
    let deep = "<a>".repeat(20_000) + &"</a>".repeat(20_000);
    let wide = format!("<a b='{}'/>{}", "c".repeat(200_000), "<a/>".repeat(5000));
    let xml =
        [deep, wide, String::new()].map(|odd| format!("<message from='a@b'><body>hi</body>{odd}</message>"));
    let stanzas = read(&xml.concat());
    assert_eq!(stanzas.len(), 3);
    for stanza in &stanzas {
        assert_eq!(interpret(stanza, OWN_JID), Incoming::Command { from: "a@b", body: "hi" });
    }
}

#[test]
fn every_request_is_answered() {
    for (payload, kind) in [(format!("<ping xmlns='{}'/>", ns::PING), "result"), ("<odd/>".into(), "error")] {
        let request = read(&format!("<iq type='get' id='it&apos;s' from='a@b/c'>{payload}</iq>")).remove(0);
        let Incoming::Query { reply } = interpret(&request, OWN_JID) else { panic!("{payload} is ignored") };
        let reply = read(&reply).remove(0);
        assert_eq!(["type", "id", "to"].map(|name| reply.attribute(name)), [kind, "it's", "a@b/c"].map(Some));
    }
}

#[test]
fn answers_are_written_as_five_writes_them() {
    let position = Answer::Position(Vector { x: -2.6, y: 0.0, z: 20.0 });
    let taken = UNIX_EPOCH + Duration::from_millis(1_741_083_330_900);
    let picture =
        Answer::Picture { camera: 1, jpeg: vec![0xff, 0xd8, 0xff, 0xe0], taken, is_periodic: false };
    let image = r#"{"imageBase64":"/9j/4A==","cameraIndex":1,"dateTimeUTC":"2025-03-04T10:15:30Z"}"#;
    for (answer, dialect, kind, body) in [
        (position.clone(), Dialect::Json, "command", r#"{"x":-2.6,"y":0.0,"z":20.0}"#),
        (position, Dialect::Old, "command", "position -2.6 0 20"),
        (picture, Dialect::Json, "image", image),
    ] {
        assert_eq!(written(answer, dialect), (kind.into(), body.into()));
    }
}

#[test]
fn any_certificate_will_do_unasked_only_on_loopback() {
    assert!(matches!(Trust::Standard.at(true), Trust::AnyCertificate));
    assert!(matches!(Trust::Standard.at(false), Trust::Standard));
    assert!(matches!(Trust::Only(Vec::new()).at(true), Trust::Only(_)));
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn an_error_is_well_formed_whatever_it_quotes(letters in prop::collection::vec(any::<char>(), 0..40)) {
        let problem = String::from_iter(letters) + "]]>\u{ffff}";
        let (kind, body) = written(Answer::Error(Failure::of("color", &problem)), Dialect::Json);
        let body: Value = serde_json::from_str(&body).unwrap();
        prop_assert_eq!(kind, "error");
        prop_assert_eq!(&body["error"], &problem.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"));
    }
}
