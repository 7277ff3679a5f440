//! Registering, logging in and binding a resource.

use std::{io, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use sasl::{
    client::{
        Mechanism,
        mechanisms::{Plain, Scram},
    },
    common::{
        ChannelBinding,
        scram::{Sha1, Sha256},
    },
};
use tokio::time::timeout;

use super::{
    SessionError, ns,
    reader::Element,
    stanzas::{FOOTER, escape},
    stream::{Stream, send},
};
use crate::{account::Account, translator::bare_jid};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(20);
/// The resource is fixed, so that a new session ends an old one. Two sessions would both get every command.
const RESOURCE: &str = "ecotone";
const REQUEST_ID: &str = "login";

pub(super) async fn log_in(account: &Account) -> Result<Stream, SessionError> {
    let attempts = async {
        if let Some(stream) = start_session(account).await? {
            return Ok(stream);
        }
        register(account).await?;
        start_session(account).await?.ok_or_else(|| {
            SessionError::no_access(format!(
                "the XMPP server registered {}, but does not let it log in",
                account.jid
            ))
        })
    };
    timeout(LOGIN_TIMEOUT, attempts)
        .await
        .unwrap_or_else(|_| Err(SessionError::Unreachable("timed out".into())))
}

/// Returns `None` if the server does not know this name with this password.
async fn start_session(account: &Account) -> Result<Option<Stream>, SessionError> {
    let mut stream = Stream::connect(account).await?;
    match authenticate(&mut stream, account).await?.as_deref() {
        None => {}
        Some("not-authorized") => return Ok(None),
        Some(condition @ "temporary-auth-failure") => return Err(SessionError::from_condition(condition)),
        Some(why) => return Err(SessionError::no_access(format!("cannot log in as {}: {why}", account.jid))),
    }
    let mut stream = stream.restart(account).await?;
    let bind = format!("<bind xmlns='{}'><resource>{RESOURCE}</resource></bind>", ns::BIND);
    let answer = request(&mut stream, &bind).await?;
    if let Some(condition) = refusal(&answer) {
        return Err(SessionError::Disconnected(format!("it gives no session: {condition}")));
    }
    check_domain(&answer, account)?;
    Ok(Some(stream))
}

/// pyjabber logs any account in under its own domain, where messages to the account's would never arrive.
fn check_domain(bound: &Element, account: &Account) -> Result<(), SessionError> {
    let jid = bound.child("bind", ns::BIND).and_then(|bind| bind.child("jid", ns::BIND));
    let Some((_, domain)) = jid.and_then(|jid| bare_jid(&jid.text).split_once('@')) else { return Ok(()) };
    // A server may spell a name that is not ASCII in its own way.
    if domain.eq_ignore_ascii_case(&account.domain) || !domain.is_ascii() || !account.domain.is_ascii() {
        return Ok(());
    }
    Err(SessionError::no_access(format!(
        "the XMPP server at {} serves the domain {domain}, and not {wanted}: check --jid or ServerName, or start \
         SPADE's server with `spade run --host {wanted}`",
        account.address(),
        wanted = account.domain
    )))
}

/// Returns the reason if the server refuses.
async fn authenticate(stream: &mut Stream, account: &Account) -> Result<Option<String>, SessionError> {
    let Some(mut mechanism) = choose_mechanism(stream, account) else {
        return Ok(Some("the XMPP server offers none of SCRAM-SHA-256, SCRAM-SHA-1 and PLAIN".into()));
    };
    let sasl = ns::SASL;
    let initial = STANDARD.encode(mechanism.initial());
    let mut xml = format!("<auth xmlns='{sasl}' mechanism='{}'>{initial}</auth>", mechanism.name());
    loop {
        let answer = stream.ask(&xml).await?;
        let data = STANDARD.decode(answer.text.trim()).unwrap_or_default();
        match answer.name() {
            "challenge" => {
                let response = STANDARD.encode(mechanism.response(&data).map_err(io::Error::other)?);
                xml = format!("<response xmlns='{sasl}'>{response}</response>");
            }
            "success" => return Ok(mechanism.success(&data).err().map(|error| error.to_string())),
            _ => return Ok(Some(answer.condition().into())),
        }
    }
}

fn choose_mechanism(stream: &Stream, account: &Account) -> Option<Box<dyn Mechanism>> {
    let offered = &stream.features.child("mechanisms", ns::SASL)?.children;
    let password = stringprep::saslprep(&account.password).unwrap_or(account.password.as_str().into());
    // SCRAM's messages use these two characters themselves.
    let escaped_user = account.user.replace('=', "=3D").replace(',', "=2C");
    let best_first: [Box<dyn Mechanism>; 3] = [
        Box::new(Scram::<Sha256>::new(&escaped_user, &*password, ChannelBinding::None).ok()?),
        Box::new(Scram::<Sha1>::new(&escaped_user, &*password, ChannelBinding::None).ok()?),
        Box::new(Plain::new(&account.user, password)),
    ];
    best_first.into_iter().find(|mechanism| offered.iter().any(|offer| offer.text.trim() == mechanism.name()))
}

async fn register(account: &Account) -> Result<(), SessionError> {
    let mut stream = Stream::connect(account).await?;
    let jid = &account.jid;
    let user = escape(&account.user);
    let password = escape(&account.password);
    let fields = format!("<username>{user}</username><password>{password}</password>");
    let advice = "give it with --password, ECOTONE_XMPP_PASSWORD or server_config.json";
    let answer = request(&mut stream, &format!("<query xmlns='{}'>{fields}</query>", ns::REGISTER)).await?;
    match refusal(&answer) {
        None => {
            tracing::info!("registered {jid}");
            let _ = send(&mut stream.output, FOOTER).await;
            Ok(())
        }
        Some("conflict") => {
            Err(SessionError::no_access(format!("the XMPP account {jid} has another password: {advice}")))
        }
        Some(condition @ ("resource-constraint" | "internal-server-error")) => {
            Err(SessionError::Disconnected(format!("it cannot register {jid} now: {condition}")))
        }
        Some(condition) => Err(SessionError::no_access(format!(
            "the XMPP server neither accepts the password of {jid} nor registers it ({condition}): \
             make the account there, or if it exists with another password, {advice}"
        ))),
    }
}

async fn request(stream: &mut Stream, payload: &str) -> Result<Element, SessionError> {
    let mut answer = stream.ask(&format!("<iq type='set' id='{REQUEST_ID}'>{payload}</iq>")).await?;
    while answer.name() != "iq" || answer.attribute("id") != Some(REQUEST_ID) {
        answer = stream.receive().await?;
    }
    Ok(answer)
}

/// The condition, if the answer is an error.
fn refusal(answer: &Element) -> Option<&str> {
    answer.child("error", ns::CLIENT).map(Element::condition)
}
