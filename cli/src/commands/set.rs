//! `ecotone set`.

use anyhow::Result;
use ecotone_agent_runtime::RuntimeError;
use ecotone_proto::{
    PROTOCOL_VERSION,
    v1::{SetRequest, operator_service_client::OperatorServiceClient},
};
use serde_json::json;

use crate::{
    arguments::Set,
    output::{Output, grouped},
};

pub fn set(Set { changes, server }: Set, output: Output) -> Result<()> {
    let call = async {
        let mut operator = OperatorServiceClient::new(ecotone_proto::connect(&server).await?);
        Ok::<_, RuntimeError>(operator.set(SetRequest { protocol_version: PROTOCOL_VERSION, changes }).await?)
    };
    let response = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(call)?;
    let tick = response.into_inner().moment.unwrap_or_default().tick;
    output.say(&json!({ "tick": tick }), &format!("Changed after tick {}", grouped(tick)))
}
