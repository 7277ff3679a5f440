//! The flags of the bridge to FIVE's agents.

use std::path::PathBuf;

use clap::Args;
use ecotone_five::Dialect;

use super::{ConnectionArgs, TetherArgs};

#[derive(Args)]
pub struct FiveArgs {
    #[command(flatten)]
    pub connection: ConnectionArgs,
    #[command(flatten)]
    pub tether: TetherArgs,
    #[command(flatten)]
    pub xmpp: XmppArgs,
}

#[derive(Args)]
pub struct XmppArgs {
    /// FIVE's file with ServerName, UserName and Password; flags come before it [default: server_config.json, if
    /// there is one]
    #[arg(long, value_name = "FILE", help_heading = "FIVE")]
    pub config: Option<PathBuf>,
    /// The XMPP account that agents write to, which is registered if need be [default: fiveserver@localhost]
    #[arg(long, value_name = "NAME@DOMAIN", help_heading = "FIVE")]
    pub jid: Option<String>,
    /// Its password. Other users of this machine can read a command line, but not the variable [default: its name]
    #[arg(long, value_name = "SECRET", help_heading = "FIVE")]
    #[arg(env = "ECOTONE_XMPP_PASSWORD", hide_env_values = true, allow_hyphen_values = true)]
    pub password: Option<String>,
    /// The XMPP server [default: the account's domain, at port 5222]
    #[arg(long = "xmpp", value_name = "HOST:PORT", help_heading = "FIVE")]
    pub xmpp_server: Option<String>,
    /// Trust only this PEM file, with the XMPP server's certificate or its authority's [default: anything on
    /// loopback, and elsewhere the system's authorities]
    #[arg(long, value_name = "FILE", help_heading = "FIVE")]
    pub xmpp_ca: Option<PathBuf>,
    /// Accept any certificate, or no TLS, from an XMPP server beyond loopback too
    #[arg(long, conflicts_with = "xmpp_ca", help_heading = "FIVE")]
    pub xmpp_insecure: bool,
    /// How to write positions: json, or old for the `position x y z` of FIVE 1.1.2 [default: json]
    #[arg(long, value_name = "json|old", help_heading = "FIVE")]
    pub dialect: Option<Dialect>,
}
