//! `ecotone asl`, and `ecotone check` of an AgentSpeak file.

use std::path::Path;

use anyhow::Result;
use ecotone_agentspeak::{Diagnostic, Limits, Output as AgentOutput, Program, Society, Sources};
use serde_json::json;

use crate::{arguments::AslArgs, failure::BadInput, output::Output};

pub fn is_source(path: &str) -> bool {
    Sources::is_file_name(path)
}

fn compile(path: &Path, output: Output) -> Result<Program> {
    let program = ecotone_agent_runtime::internal::compile(Sources::read(path)?)?;
    if !output.json {
        for warning in program.warnings() {
            eprintln!("warning: {warning}");
        }
    }
    Ok(program)
}

pub fn check(path: &str, output: Output) -> Result<()> {
    let program = compile(Path::new(path), output)?;
    let [beliefs, rules, goals, plans] = program.counts();
    let warning = |Diagnostic { file, line, column, message, .. }: &Diagnostic| json!({ "file": file, "line": line, "column": column, "message": message });
    let warnings: Vec<_> = program.warnings().iter().map(warning).collect();
    output.print(
        &json!({ "beliefs": beliefs, "rules": rules, "goals": goals, "plans": plans, "warnings": warnings }),
        &format!("{path} is sound. Beliefs: {beliefs}, rules: {rules}, goals: {goals}, plans: {plans}"),
    )
}

pub fn asl(arguments: &AslArgs, output: Output) -> Result<()> {
    let mut limits = Limits::ALONE;
    limits.steps = arguments.max_steps;
    let mut society = Society::new(arguments.seed, limits);
    let mut names = Vec::new();
    for path in &arguments.files {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if names.contains(&name) {
            return Err(BadInput(format!("two files would both make an agent called {name}")).into());
        }
        society.add(&name, compile(path, output)?);
        names.push(name);
    }
    if arguments.why {
        society.explain();
    }
    let mut result = Ok(());
    while result.is_ok() {
        let mut show = |name: &str, said| match said {
            AgentOutput::Print(text) if result.is_ok() => {
                result = output.print(&json!({ "agent": name, "text": text }), &format!("[{name}] {text}"));
            }
            AgentOutput::Warning(text) => tracing::warn!("[{name}] {text}"),
            AgentOutput::Action(action) => {
                tracing::info!("[{name}] does {action}, with no world to do it in")
            }
            AgentOutput::Reason(deliberation) => eprintln!("[{name}] {deliberation}"),
            _ => {}
        };
        if !society.step(arguments.seconds.unwrap_or(f64::INFINITY), &mut show) {
            break;
        }
    }
    result
}
