//! `ecotone agents`.

use ecotone_agent_runtime::AgentProcess;
use serde_json::json;

use crate::{
    arguments::Agents,
    commands::asl,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup,
};

pub fn agents(arguments: Agents, output: Output) -> anyhow::Result<()> {
    let mut process = AgentProcess::new(arguments.link.address())
        .threads(arguments.threads)
        .count(arguments.count.unwrap_or(0))
        .every_ticks(arguments.every_ticks)
        .reconnect_for(arguments.reconnect);
    process = arguments.species.iter().fold(process, |process, species| process.species(species.trim()));
    let mut minds = setup::minds(&arguments.reasons);
    if let Some(mind) = &arguments.mind {
        minds = if asl::is_source(mind) { minds.with_file(mind)? } else { minds };
        process = process.mind(mind);
    }
    if let Some(name) = &arguments.name {
        process = process.named(name);
    }
    let summary = process.run(&minds, Interrupt::catch()?.tethered(arguments.tether.tethered).wait())?;
    let (decisions, missed) = (summary.decisions, summary.missed_deadlines);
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
    output.say(&json, &text)
}
