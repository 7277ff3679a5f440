//! Tokens and TLS.

use std::path::Path;

use ecotone_flock::Backend;
use ecotone_proto::{
    ClientError, WorldAddress,
    v1::{self, operator_service_client::OperatorServiceClient, viewer_service_client::ViewerServiceClient},
};
use ecotone_world::World;
use ecotone_world_server::{Access, Role, Server, ServerError, Token};
use tonic::Code;

use crate::test_server::{TestServer, agents_in, hello, ids, options, species, strip};

const TOKENS: &str = "token = [
    { name = 'hosts', secret = 'secret-of-the-agent', role = 'agent' },
    { name = 'class', secret = 'secret-of-the-class', role = 'agent', species = ['rabbit'], most_agents = 1 },
    { name = 'screen', secret = 'secret-of-the-viewer', role = 'viewer' },
    { name = 'staff', secret = 'secret-of-the-operator', role = 'operator' },
]";

pub fn with_tokens(text: &str) -> Result<Access, ServerError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Access::default().tokens(file.path(), &World::new(&strip(&[]), Backend::Cpu).unwrap().info())
}

#[tokio::test]
async fn each_role_may_do_its_own_work_and_no_other() {
    let mut server = TestServer::with_access(&strip(&[]), options(9, None), with_tokens(TOKENS).unwrap());
    for wrong in ["", "secret-of-the-agen", "secret-of-the-agents"] {
        let error = server.address.clone().token(wrong).connect().await.unwrap_err();
        assert!(matches!(error, ClientError::BadToken(_)), "{error}");
    }
    let roles = [
        ("agent", [true, false, false, false, false, false, false]),
        ("viewer", [false, true, true, true, false, false, false]),
        ("operator", [true; 7]),
    ];
    for (role, expected) in roles {
        server.address = server.address.token(&format!("secret-of-the-{role}"));
        let mut operator = OperatorServiceClient::new(server.channel().await);
        let watch = v1::WatchRequest { protocol_version: 1, ..Default::default() };
        let refusals = [
            server.open(hello(&[], false)).await.err(),
            ViewerServiceClient::new(server.channel().await).watch(watch).await.err(),
            server.viewer().await.inspect(v1::InspectRequest { protocol_version: 1, agent: 1 }).await.err(),
            operator.status(v1::StatusRequest { protocol_version: 1 }).await.err(),
            operator
                .steer(v1::SteerRequest { protocol_version: 1, paused: Some(true), ..Default::default() })
                .await
                .err(),
            operator
                .renew(v1::RenewRequest { protocol_version: 1, scenario: "none".into(), changes: vec![] })
                .await
                .err(),
            operator
                .set(v1::SetRequest { protocol_version: 1, changes: vec!["sky.wind.gust_speed=1".into()] })
                .await
                .err(),
        ];
        let allowed =
            refusals.map(|refusal| refusal.is_none_or(|status| status.code() != Code::PermissionDenied));
        assert_eq!(allowed, expected, "{role}");
    }
}

#[tokio::test]
async fn a_token_limits_the_species_and_the_count_of_all_its_clients_together() {
    let mut server = TestServer::with_access(&strip(&[]), options(1, None), with_tokens(TOKENS).unwrap());
    server.address = server.address.token("secret-of-the-class");
    assert_eq!(server.address.connect().await.unwrap().1.allowed_species, ["rabbit"]);
    for claim in [species("fox", 0), ids(&[3]), ids(&[1, 2]), v1::Claim { count: 2, ..species("rabbit", 0) }]
    {
        assert_eq!(server.open(hello(&[claim], false)).await.err().unwrap().code(), Code::PermissionDenied);
    }
    let mut first = server.join(&[]).await;
    assert!(matches!(agents_in(&first.batch().await)[..], [1 | 2]));
    let second = server.open(hello(&[], false)).await.err().unwrap();
    assert!(
        second.code() == Code::AlreadyExists && second.message().contains("its clients have 1"),
        "{second}"
    );
}

#[test]
fn a_mistake_in_the_tokens_is_named_without_showing_a_secret() {
    let mistakes = [
        (TOKENS.replace("'viewer'", "'watcher'"), "line 4: unknown variant `watcher`"),
        (TOKENS.replace("most_agents", "count"), "unknown field `count`"),
        (TOKENS.replace("['rabbit']", "['hare']"), "`class` names `hare`"),
        (TOKENS.replace("secret-of-the-viewer", "short"), "`screen` needs a secret of at least 16"),
        (
            TOKENS.replace("of-the-class", "of-the-agent"),
            "`class` has the name or the secret of an earlier one",
        ),
        (TOKENS.replace("agent', role", "agent, role"), "line 2"),
        (format!("format = 2\n{TOKENS}"), "this is format 2"),
        ("[[token]]\nname = ''\nsecret = ''\nrole = 'agent'\n".repeat(4097), "at most 4096 tokens"),
        (String::new(), "nobody could connect"),
    ];
    for (text, expected) in mistakes {
        let error = with_tokens(&text).unwrap_err();
        let message = error.to_string();
        assert!(
            error.is_bad_input() && message.contains(expected) && !message.contains("secret-of"),
            "{message}"
        );
    }
}

#[test]
fn adding_a_token_never_spoils_the_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let add_to = |text: &str| {
        std::fs::write(&file, text).unwrap();
        let added = Token::new("new", Role::Viewer, &[], None).unwrap().append_to(file.path());
        let text = std::fs::read_to_string(&file).unwrap();
        with_tokens(&text).unwrap();
        added.map(|()| text.matches("[[token]]").count()).map_err(|error| error.to_string())
    };
    let from_windows = "\u{feff}[[token]]\r\nname = 'é'\r\nsecret = 'secret-of-the-agent'\r\nrole = 'agent'";
    assert_eq!([add_to(""), add_to(from_windows)], [Ok(1), Ok(2)]);
    assert!(add_to(TOKENS).unwrap_err().contains("write each token as a [[token]] table"));
}

#[test]
fn listening_beyond_loopback_needs_tokens_or_a_word() {
    let error = Server::bind(([0, 0, 0, 0], 0).into(), Access::default()).err().unwrap();
    assert!(error.is_bad_input() && error.to_string().contains("--tokens FILE"), "{error}");
    let mut local = Server::bind(([127, 0, 0, 1], 0).into(), Access::default()).unwrap();
    assert!(matches!(local.monitor(([0, 0, 0, 0], 0).into()), Err(ServerError::Access(_))));
}

fn certify(folder: &Path, name: &str) -> [std::path::PathBuf; 2] {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    [("crt", made.cert.pem()), ("key", made.signing_key.serialize_pem())].map(|(ending, text)| {
        let path = folder.join(name).with_extension(ending);
        std::fs::write(&path, text).unwrap();
        path
    })
}

#[tokio::test]
async fn tls_lets_in_only_a_client_that_trusts_the_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let [certificate, key] = certify(folder.path(), "world");
    let [other, other_key] = certify(folder.path(), "other");
    for (wrong_key, expected) in
        [(&other_key, "is not an unencrypted key for"), (&other, "no line -----BEGIN PRIVATE KEY")]
    {
        let error = Access::default().tls(&certificate, wrong_key).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let mut server = TestServer::with_access(
        &strip(&[]),
        options(1, None),
        Access::default().tls(&certificate, &key).unwrap(),
    );
    let plain = TestServer::start(&strip(&[]), options(1, None));
    let mismatches: [WorldAddress; 3] = [
        server.address.clone(),
        server.address.clone().trusting(other),
        plain.address.clone().trusting(&certificate),
    ];
    for address in mismatches {
        let error = address.connect().await.unwrap_err();
        assert!(
            matches!(error, ClientError::Handshake { .. }) && error.to_string().contains("--ca"),
            "{error}"
        );
    }
    server.address = server.address.trusting(certificate);
    assert_eq!(agents_in(&server.join(&[]).await.batch().await), [1, 2, 3]);
}
