//! The XMPP account, from flags, `server_config.json` and FIVE's defaults, in that order.

use std::{fmt, fs::File, io::Read, net::Ipv6Addr, path::Path};

use serde_json::Value;

use crate::{BridgeError, Settings, translator::bare_jid, xmpp::Trust};

const DEFAULT_USER: &str = "fiveserver";
const DEFAULT_DOMAIN: &str = "localhost";
const DEFAULT_PORT: u16 = 5222;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Everything that is needed to log in.
pub(crate) struct Account {
    /// `user@domain`.
    pub jid: String,
    pub user: String,
    pub domain: String,
    pub password: String,
    pub host: String,
    pub port: u16,
    pub trust: Trust,
}

impl Account {
    pub fn new(settings: &Settings) -> Result<Self, BridgeError> {
        let [server, user, password] = match &settings.config {
            Some(path) => read_config(path)?,
            None => [None, None, None],
        };
        let (domain, port) = host_and_port(server.as_deref().unwrap_or(DEFAULT_DOMAIN).trim())?;
        let user = user.as_deref().unwrap_or(DEFAULT_USER).trim();
        let in_file = if user.contains('@') { user.into() } else { format!("{user}@{domain}") };
        let written = settings.jid.as_ref().unwrap_or(&in_file);
        let Some((user, jid_domain)) = user_and_domain(written) else {
            return Err(BridgeError::BadSetting(format!(
                "{written:?} is not an XMPP account: write it as name@domain, such as {DEFAULT_USER}@{DEFAULT_DOMAIN}"
            )));
        };
        let (host, port) = match &settings.address {
            Some(address) => host_and_port(address)?,
            None if settings.jid.is_none() && server.is_some() => (domain, port),
            None => (jid_domain.as_str(), port),
        };
        let given = settings.password.clone().filter(|password| !password.is_empty());
        Ok(Self {
            password: given.or(password).unwrap_or_else(|| user.clone()),
            host: host.trim_matches(['[', ']']).into(),
            port,
            trust: Trust::new(settings.certificate.as_deref(), settings.insecure)?,
            jid: format!("{user}@{jid_domain}"),
            user,
            domain: jid_domain,
        })
    }

    pub fn address(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

/// Splits a JID, and normalises both parts as the server will.
fn user_and_domain(jid: &str) -> Option<(String, String)> {
    let (user, domain) = bare_jid(jid).split_once('@')?;
    let user = stringprep::nodeprep(user).ok()?;
    let domain = stringprep::nameprep(domain).ok()?;
    let is_host = host_and_port(&domain).is_ok_and(|(host, _)| host == domain);
    if !is_host || user.is_empty() {
        return None;
    }
    Some((user.into(), domain.into()))
}

fn host_and_port(address: &str) -> Result<(&str, u16), BridgeError> {
    let is_ipv6 = |host: &str| host.trim_matches(['[', ']']).parse::<Ipv6Addr>().is_ok();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !is_ipv6(address) => (host, port.parse().unwrap_or(0)),
        _ => (address, DEFAULT_PORT),
    };
    let is_name = !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c));
    if port == 0 || !(is_name || is_ipv6(host)) {
        return Err(BridgeError::BadSetting(format!(
            "{address:?} is not an XMPP server's address: write --xmpp or ServerName as host or host:port, \
             such as {DEFAULT_DOMAIN}:{DEFAULT_PORT}"
        )));
    }
    Ok((host, port))
}

/// Returns the server, the user and the password. An empty value counts as left out.
fn read_config(path: &Path) -> Result<[Option<String>; 3], BridgeError> {
    const KEYS: [&str; 3] = ["ServerName", "UserName", "Password"];
    let refuse =
        |why: &dyn fmt::Display| BridgeError::BadSetting(format!("cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    let file = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    file.map_err(|error| refuse(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(refuse(&format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let parsed = serde_json::from_str(&ecotone_text::decode(&bytes));
    let Value::Object(object) = parsed.map_err(|error| refuse(&format!("it is not JSON ({error})")))? else {
        return Err(refuse(&format!("it must be a JSON object with any of {}", KEYS.join(", "))));
    };
    let mut values = [None, None, None];
    for (key, value) in object {
        let Some(index) = KEYS.iter().position(|known| known.eq_ignore_ascii_case(key.trim())) else {
            tracing::warn!("{}: {key:?} is ignored; the keys are {}", path.display(), KEYS.join(", "));
            continue;
        };
        values[index] = match value {
            Value::Null => None,
            Value::String(text) => Some(text).filter(|text| !text.is_empty()),
            Value::Number(number) if number.is_u64() => Some(number.to_string()),
            _ => return Err(refuse(&format!("{key} must be a string"))),
        };
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::{Account, Settings};

    fn resolve(file: &[u8], settings: Settings) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("server_config.json");
        std::fs::write(&path, file).unwrap();
        let account = Account::new(&Settings { config: Some(path), ..settings });
        let account = account.map_err(|error| error.to_string())?;
        Ok(format!("{} {} {}", account.jid, account.password, account.address()))
    }

    #[test]
    fn flags_come_before_the_file_and_the_file_before_the_defaults() {
        let file = br#"{"ServerName": "farm.test:5333", "UserName": "sim", "Password": "secret"}"#;
        let none = Settings::default;
        let flags = Settings { jid: Some("Me@other.test".into()), password: Some("mine".into()), ..none() };
        let elsewhere = Settings { address: Some("[::1]:7".into()), ..none() };
        assert_eq!(resolve(b"{}", none()).unwrap(), "fiveserver@localhost fiveserver localhost:5222");
        assert_eq!(resolve(br#"{"UserName": "sim"}"#, none()).unwrap(), "sim@localhost sim localhost:5222");
        assert_eq!(resolve(file, none()).unwrap(), "sim@farm.test secret farm.test:5333");
        assert_eq!(resolve(file, flags).unwrap(), "me@other.test mine other.test:5333");
        assert_eq!(resolve(file, elsewhere).unwrap(), "sim@farm.test secret [::1]:7");
    }

    #[test]
    fn the_file_is_read_as_windows_saves_it() {
        let text =
            "{\r\n\"servername\": \"localhost\",\r\n\"USERNAME\": \"sim\",\r\n\"password\": \"niño\"\r\n}";
        let marked = format!("\u{feff}{text}");
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin = text.chars().map(|letter| letter as u8).collect();
        for file in [marked.into_bytes(), utf16, latin] {
            assert_eq!(resolve(&file, Settings::default()).unwrap(), "sim@localhost niño localhost:5222");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let vast = format!("{{}}{}", " ".repeat(1 << 20));
        for (file, cause) in [
            (vast.as_str(), "it is larger than 1 MiB"),
            ("{", "it is not JSON"),
            ("[]", "must be a JSON object"),
            (r#"{"Password": true}"#, "Password must be a string"),
            (r#"{"UserName": "two words"}"#, "is not an XMPP account"),
            (r#"{"ServerName": "localhost:99999"}"#, "is not an XMPP server's address"),
            (r#"{"ServerName": "xmpp://localhost"}"#, "is not an XMPP server's address"),
        ] {
            let error = resolve(file.as_bytes(), Settings::default()).unwrap_err();
            assert!(error.contains(cause), "{file:.80}: {error}");
        }
    }
}
