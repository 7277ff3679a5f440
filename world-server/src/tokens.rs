//! The file of tokens, which says who may do what.

use std::{
    fmt,
    fs::OpenOptions,
    io::{self, Write},
    path::Path,
    str::FromStr,
    sync::Arc,
};

use ecotone_contract::WorldInfo;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::{ServerError, error::broken};

const FORMAT: u32 = 1;
/// Limited, since each call's secret is compared with every token.
const MAX_TOKENS: usize = 4096;
const MIN_SECRET_CHARS: usize = 16;
const FRESH_SECRET_BYTES: usize = 20;

/// What the holder of a token may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Drive agents, and know the world only through them.
    Agent,
    /// Watch the world, and see its status.
    Viewer,
    /// Anything.
    Operator,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Agent => "agent",
            Self::Viewer => "viewer",
            Self::Operator => "operator",
        })
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [Self::Agent, Self::Viewer, Self::Operator];
        all.into_iter().find(|role| role.to_string() == text).ok_or("expected agent, viewer or operator")
    }
}

/// One secret, and what it allows.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub(crate) name: String,
    secret: String,
    pub(crate) role: Role,
    pub(crate) species: Option<Vec<String>>,
    pub(crate) most_agents: Option<u32>,
}

/// Leaves out the secret.
impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(formatter)
    }
}

impl Token {
    /// A token with a fresh secret. No `species` means any, and `most_agents` is for all its clients together.
    pub fn new(
        name: &str,
        role: Role,
        species: &[String],
        most_agents: Option<u32>,
    ) -> Result<Self, ServerError> {
        let mut bytes = [0; FRESH_SECRET_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| broken(format!("no random numbers: {error}")))?;
        let secret = bytes.map(|byte| format!("{byte:02x}")).concat();
        Ok(Self {
            name: name.into(),
            secret,
            role,
            species: if species.is_empty() { None } else { Some(species.into()) },
            most_agents,
        })
    }

    /// What a client shows.
    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// Adds it to a file of tokens, and leaves what is there as it is. A new file is for its owner's eyes only.
    pub fn append_to(&self, path: &Path) -> Result<(), ServerError> {
        let mut file = if path.exists() { TokenFile::read(path)? } else { TokenFile::default() };
        let is_new = file.format.is_none() && file.token.is_empty();
        file.token.push(self.clone());
        file.check().map_err(|why| refuse(path, &why))?;
        let entry = TokenFile { format: is_new.then_some(FORMAT), token: vec![self.clone()] };
        let text = toml::to_string(&entry).map_err(|error| refuse(path, &error))?;
        append(path, &text).map_err(|error| refuse(path, &error))
    }

    /// What is wrong with the token, as the rest of a sentence that begins with its name.
    fn fault(&self) -> Option<String> {
        let is_printable = self.secret.bytes().all(|byte| byte.is_ascii_graphic());
        let is_limited = self.species.is_some() || self.most_agents.is_some();
        Some(if self.secret.len() < MIN_SECRET_CHARS || !is_printable {
            format!(
                "needs a secret of at least {MIN_SECRET_CHARS} printable ASCII characters, with no spaces"
            )
        } else if is_limited && self.role == Role::Viewer {
            "is a viewer's, which drives no agents, so it takes neither `species` nor `most_agents`".into()
        } else if self.most_agents == Some(0) || self.species.as_ref().is_some_and(Vec::is_empty) {
            "allows no agent at all; leave the key out to allow any".into()
        } else {
            return None;
        })
    }
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    let old = if path.exists() { std::fs::read(path)? } else { Vec::new() };
    if str::from_utf8(&old).is_err() && !text.is_ascii() || old.contains(&0) {
        return Err(io::Error::other("save it as UTF-8 before adding to it"));
    }
    let addition = format!("{}{text}", if old.is_empty() { "" } else { "\n" });
    let whole = String::from_utf8_lossy(&old) + addition.as_str();
    if whole.trim_start_matches('\u{feff}').parse::<toml::Table>().is_err() {
        return Err(io::Error::other("write each token as a [[token]] table before adding to it"));
    }
    if !path.exists() {
        create_private(path)?;
    }
    let written = OpenOptions::new().append(true).open(path)?.write_all(addition.as_bytes());
    if written.is_err() {
        // Half a token, as a full disk leaves it, would spoil the others.
        _ = OpenOptions::new().write(true).open(path).and_then(|file| file.set_len(old.len() as u64));
    }
    written
}

/// An empty file that only its owner can read.
#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::OpenOptionsExt;
    OpenOptions::new().create(true).append(true).mode(0o600).open(path).map(drop)
}

/// Windows has no modes: a new file inherits who may read its folder. S-1-3-4 stands for the file's owner.
#[cfg(windows)]
fn create_private(path: &Path) -> io::Result<()> {
    OpenOptions::new().create(true).append(true).open(path)?;
    let mut icacls = std::process::Command::new("icacls");
    let done = icacls.arg(path).args(["/inheritance:r", "/grant:r", "*S-1-3-4:F"]).output();
    if done.is_ok_and(|done| done.status.success()) {
        return Ok(());
    }
    std::fs::remove_file(path)?;
    Err(io::Error::other("icacls could not keep other users from reading it"))
}

fn refuse(path: &Path, why: &dyn fmt::Display) -> ServerError {
    ServerError::Access(format!("{}: {why}", path.display()))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TokenFile {
    format: Option<u32>,
    #[serde(default)]
    token: Vec<Token>,
}

impl TokenFile {
    fn read(path: &Path) -> Result<Self, ServerError> {
        let text = ecotone_world::internal::read_text(path)?;
        // The parser's own report would quote the line, secret and all.
        let explain = |error: &toml::de::Error, problem: &str| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            refuse(path, &format!("line {}: {problem}", before.matches('\n').count() + 1))
        };
        let table = text.parse::<toml::Table>();
        let table =
            table.map_err(|error| explain(&error, &ecotone_world::internal::toml_problem(&text, &error)))?;
        // Before anything else, since another format's keys would be reported as mistakes.
        match table.get("format").and_then(toml::Value::as_integer) {
            Some(format) if format != i64::from(FORMAT) => {
                Err(refuse(path, &format!("this is format {format}; Ecotone reads format {FORMAT}")))
            }
            _ => toml::from_str(&text).map_err(|error| explain(&error, error.message())),
        }
    }

    fn check(&self) -> Result<(), String> {
        if self.token.len() > MAX_TOKENS {
            return Err(format!("a file holds at most {MAX_TOKENS} tokens; clients can share one"));
        }
        for (place, token) in self.token.iter().enumerate() {
            let twin = self.token[..place]
                .iter()
                .find(|other| other.name == token.name || other.secret == token.secret);
            let fault =
                twin.map(|twin| format!("has the name or the secret of an earlier one, `{}`", twin.name));
            if let Some(fault) = token.fault().or(fault) {
                return Err(format!("the token `{}` {fault}", token.name));
            }
        }
        Ok(())
    }
}

/// The tokens of one server.
#[derive(Debug)]
pub(crate) struct TokenSet(Vec<Arc<Token>>);

impl TokenSet {
    pub fn read(path: &Path, world: &WorldInfo) -> Result<Self, ServerError> {
        let file = TokenFile::read(path)?;
        file.check().map_err(|why| refuse(path, &why))?;
        if file.token.is_empty() {
            return Err(refuse(
                path,
                &"it has no [[token]], so nobody could connect; `ecotone token` adds one",
            ));
        }
        let known: Vec<_> = world.species.iter().map(|species| species.name.as_str()).collect();
        for token in &file.token {
            if let Some(name) = token.species.iter().flatten().find(|name| !known.contains(&name.as_str())) {
                let why =
                    format!("the token `{}` names `{name}`, which is not one of the species", token.name);
                return Err(refuse(path, &format!("{why} ({})", known.join(", "))));
            }
        }
        Ok(Self(file.token.into_iter().map(Arc::new).collect()))
    }

    /// Compares in constant time, so that the timing does not tell how much of a secret was right.
    pub fn find(&self, secret: &[u8]) -> Option<&Arc<Token>> {
        self.0.iter().find(|token| token.secret.as_bytes().ct_eq(secret).into())
    }
}
