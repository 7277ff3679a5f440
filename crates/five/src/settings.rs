//! The bridge's settings, as the user gives them.

use std::{fmt, path::PathBuf, str::FromStr};

/// What FIVE calls the file that holds its account.
pub const CONFIG_FILE: &str = "server_config.json";

/// What the user asked for. Whatever is left out comes from `config`, or else is FIVE's default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// A file with any of `ServerName`, `UserName` and `Password`.
    pub config: Option<PathBuf>,
    /// The account, as `name@domain`.
    pub jid: Option<String>,
    /// The account's password.
    pub password: Option<String>,
    /// The XMPP server, as `host` or `host:port`.
    pub address: Option<String>,
    /// A PEM file with the server's certificate, or its authority's. Nothing else is then trusted.
    pub certificate: Option<PathBuf>,
    /// Whether to accept any certificate, or no TLS, beyond loopback too.
    pub insecure: bool,
    /// How to write positions.
    pub dialect: Dialect,
}

/// How a position is written. Commands are read in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// `{"x":4.5,"y":0.0,"z":20.0}`, as from FIVE 1.2.0 on.
    #[default]
    Json,
    /// `position 4.5 0 20`, as up to FIVE 1.1.2.
    Old,
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "old" => Ok(Self::Old),
            _ => Err("it is `json`, or `old` for the agents of FIVE 1.1.2"),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Json { "json" } else { "old" })
    }
}
