//! `ecotone report`.

use anyhow::anyhow;
use serde_json::json;

use crate::{arguments::Report, output::Output};

pub fn report(arguments: &Report, output: Output) -> anyhow::Result<()> {
    let page = ecotone_lab::report(&arguments.folder)?;
    let path = arguments.out.clone().unwrap_or_else(|| arguments.folder.join("report.html"));
    std::fs::write(&path, page).map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?;
    output.say(&json!({ "report": path.to_string_lossy() }), &format!("Wrote {}", path.display()))
}
