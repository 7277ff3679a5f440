//! `ecotone five`.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use ecotone_five::{Bridge, CONFIG_FILE, Settings};
use serde_json::json;

use crate::{
    arguments::{Five, Xmpp},
    interrupt::Interrupt,
    output::{Output, grouped},
};

pub fn bridge(arguments: Five, output: Output) -> anyhow::Result<()> {
    let (world, tethered) = (arguments.link.address(), arguments.tether.tethered);
    let server = world.to_string();
    let bridge = Bridge::new(world, &settings(arguments.xmpp))?.ending_with_its_world(tethered);
    let jid = bridge.jid();
    // Agents are served even if nobody reads this.
    let ready = || {
        _ = output
            .say(&json!({ "jid": jid, "server": server }), &format!("FIVE's agents can write to {jid}."));
    };
    let counts = bridge.run(ready, Interrupt::catch()?.tethered(tethered).wait())?;
    let [commands, positions, pictures, errors] =
        [counts.commands, counts.positions, counts.pictures, counts.errors].map(grouped);
    output.say(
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
pub fn pass_on(xmpp: &Xmpp, map_folder: Option<&Path>, command: &mut Command) {
    let config = xmpp.config.clone().or_else(|| config_in(map_folder?));
    let values = [
        ("--config=", config.map(PathBuf::into_os_string)),
        ("--jid=", xmpp.jid.clone().map(Into::into)),
        ("--xmpp=", xmpp.xmpp_server.clone().map(Into::into)),
        ("--xmpp-ca=", xmpp.xmpp_ca.clone().map(PathBuf::into_os_string)),
        ("--dialect=", xmpp.dialect.map(|dialect| dialect.to_string().into())),
    ];
    for (flag, value) in values {
        command.args(value.map(|value| OsString::from_iter([flag.into(), value])));
    }
    command.args(xmpp.xmpp_insecure.then_some("--xmpp-insecure"));
    command.envs(xmpp.password.iter().map(|password| ("ECOTONE_XMPP_PASSWORD", password)));
}

fn settings(xmpp: Xmpp) -> Settings {
    let mut settings = Settings::default();
    settings.config = xmpp.config.or_else(|| config_in(Path::new("")));
    (settings.jid, settings.password, settings.address) = (xmpp.jid, xmpp.password, xmpp.xmpp_server);
    (settings.certificate, settings.insecure) = (xmpp.xmpp_ca, xmpp.xmpp_insecure);
    settings.dialect = xmpp.dialect.unwrap_or_default();
    settings
}

fn config_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(CONFIG_FILE)).filter(|file| file.exists())
}
