//! `ecotone completions`.

use clap::Command;
use clap_complete::Shell;
use serde_json::json;

use crate::{arguments::program, output::Output};

pub fn completions(shell: Shell, output: Output) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut visible(&program()), "ecotone", &mut script);
    let text = String::from_utf8(script)?;
    output.print(&json!({ "text": text }), &text)
}

/// The generators would offer hidden commands and flags too.
fn visible(command: &Command) -> Command {
    let commands = command.get_subcommands().filter(|command| !command.is_hide_set()).map(visible);
    let flags: Vec<_> = command.get_arguments().filter(|flag| !flag.is_hide_set()).cloned().collect();
    let groups = command
        .get_groups()
        .filter(|group| group.get_args().all(|id| flags.iter().any(|flag| flag.get_id() == id)));
    let groups: Vec<_> = groups.cloned().collect();
    let about = command.get_about().cloned().unwrap_or_default();
    Command::new(command.get_name().to_owned()).about(about).groups(groups).args(flags).subcommands(commands)
}
