//! `ecotone five`.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use ecotone_five::{Bridge, CONFIG_FILE, Settings};
use serde_json::json;

use crate::{
    arguments::{FiveArgs, XmppArgs},
    output::{Output, grouped},
    signals,
};

pub fn bridge(arguments: FiveArgs, output: Output) -> anyhow::Result<()> {
    let world = arguments.connection.address();
    let tethered = arguments.tether.tethered;
    let server = world.to_string();
    let bridge = Bridge::new(world, &settings(arguments.xmpp))?.ending_with_its_world(tethered);
    let jid = bridge.jid();
    // Agents are served even if nobody reads this.
    let ready = || {
        _ = output
            .print(&json!({ "jid": jid, "server": server }), &format!("FIVE's agents can write to {jid}."));
    };
    let counts = bridge.run(ready, signals::catch_tethered(tethered)?.wait())?;
    let [commands, positions, pictures, errors] =
        [counts.commands, counts.positions, counts.pictures, counts.errors].map(grouped);
    output.print(
        &json!({
            "commands": counts.commands,
            "positions": counts.positions,
            "pictures": counts.pictures,
            "errors": counts.errors,
            "dropped_pictures": counts.dropped_pictures,
            "reconnections": counts.reconnections,
        }),
        &format!("The bridge got {commands} commands, and sent {positions} positions, {pictures} pictures and {errors} errors"),
    )
}

/// Gives a child `ecotone five` the same settings.
pub fn pass_on(xmpp: &XmppArgs, map_folder: Option<&Path>, command: &mut Command) {
    let config = xmpp.config.clone().or_else(|| config_in(map_folder?));
    let values = [
        ("--config=", config.map(PathBuf::into_os_string)),
        ("--jid=", xmpp.jid.clone().map(Into::into)),
        ("--xmpp=", xmpp.xmpp_server.clone().map(Into::into)),
        ("--xmpp-ca=", xmpp.xmpp_ca.clone().map(PathBuf::into_os_string)),
        ("--dialect=", xmpp.dialect.map(|dialect| dialect.to_string().into())),
    ];
    for (flag, value) in values {
        if let Some(value) = value {
            command.arg(OsString::from_iter([flag.into(), value]));
        }
    }
    if xmpp.xmpp_insecure {
        command.arg("--xmpp-insecure");
    }
    if let Some(password) = &xmpp.password {
        command.env("ECOTONE_XMPP_PASSWORD", password);
    }
}

fn settings(xmpp: XmppArgs) -> Settings {
    let mut settings = Settings::default();
    settings.config = xmpp.config.or_else(|| config_in(Path::new("")));
    settings.jid = xmpp.jid;
    settings.password = xmpp.password;
    settings.address = xmpp.xmpp_server;
    settings.certificate = xmpp.xmpp_ca;
    settings.insecure = xmpp.xmpp_insecure;
    settings.dialect = xmpp.dialect.unwrap_or_default();
    settings
}

fn config_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(CONFIG_FILE)).filter(|file| file.exists())
}
