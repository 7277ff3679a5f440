//! `ecotone token`.

use ecotone_world_server::Token;
use serde_json::json;

use crate::{arguments::TokenArgs, output::Output};

pub fn token(arguments: &TokenArgs, output: Output) -> anyhow::Result<()> {
    let TokenArgs { name, role, species, most_agents, file } = arguments;
    let token = Token::new(name, *role, species, *most_agents)?;
    token.append_to(file)?;
    tracing::info!("added `{name}` to {}; a server reads that file when it starts", file.display());
    output.print(&json!({ "secret": token.secret() }), token.secret())
}
