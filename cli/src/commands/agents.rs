//! `ecotone agents`.

use ecotone_agent_runtime::AgentProcess;
use serde_json::json;

use crate::{
    arguments::AgentsArgs,
    commands::asl,
    output::{Output, grouped},
    setup, signals,
};

pub fn agents(arguments: AgentsArgs, output: Output) -> anyhow::Result<()> {
    let mut process = AgentProcess::new(arguments.connection.address())
        .threads(arguments.threads)
        .count(arguments.count.unwrap_or(0))
        .every_ticks(arguments.every_ticks)
        .reconnect_for(arguments.reconnect);
    for species in &arguments.species {
        process = process.species(species.trim());
    }
    let mut minds = setup::minds(&arguments.reasons);
    if let Some(mind) = &arguments.mind {
        if asl::is_source(mind) {
            minds = minds.with_file(mind)?;
        }
        process = process.mind(mind);
    }
    if let Some(name) = &arguments.name {
        process = process.named(name);
    }
    let summary = process.run(&minds, signals::catch_tethered(arguments.tether.tethered)?.wait())?;
    let decisions = summary.decisions;
    let missed = summary.missed_deadlines;
    let json = json!({
        "decisions": decisions,
        "failed_decisions": summary.failed_decisions,
        "missed_deadlines": missed,
        "reconnections": summary.reconnections,
        "state_hash": summary.state_hash,
    });
    let mut text = format!("Made {} decisions, and missed {} deadlines", grouped(decisions), grouped(missed));
    if summary.failed_decisions > 0 {
        text += &format!("; a mind failed {} times", grouped(summary.failed_decisions));
    }
    output.print(&json, &text)
}
