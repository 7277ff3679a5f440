//! `ecotone agents`.

use ecotone_agent_runtime::{AgentProcess, Minds};
use serde_json::json;

use crate::{
    arguments::Agents,
    interrupt::Interrupt,
    output::{Output, grouped},
};

pub fn agents(arguments: Agents, output: Output) -> anyhow::Result<()> {
    let mut process = AgentProcess::new(&arguments.link.server).threads(arguments.threads);
    process = arguments.species.iter().fold(process, |process, species| process.species(species.trim()));
    if let Some(mind) = &arguments.mind {
        process = process.mind(mind);
    }
    if let Some(name) = &arguments.name {
        process = process.named(name);
    }
    let summary =
        process.run(&Minds::built_in(), Interrupt::catch()?.tethered(arguments.link.tethered).wait())?;
    let (decisions, missed) = (summary.decisions, summary.missed_deadlines);
    output.say(
        &json!({ "decisions": decisions, "missed_deadlines": missed, "state_hash": summary.state_hash }),
        &format!("Made {} decisions, and missed {} deadlines", grouped(decisions), grouped(missed)),
    )
}
