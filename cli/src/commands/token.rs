//! `ecotone token`.

use ecotone_world_server::Token;
use serde_json::json;

use crate::{arguments::NewToken, output::Output};

pub fn token(arguments: &NewToken, output: Output) -> anyhow::Result<()> {
    let NewToken { name, role, species, most_agents, file } = arguments;
    let token = Token::new(name, *role, species, *most_agents)?;
    token.append_to(file)?;
    tracing::info!("added `{name}` to {}; a server reads that file when it starts", file.display());
    output.say(&json!({ "secret": token.secret() }), token.secret())
}
