//! `ecotone report`.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use anyhow::anyhow;
use ecotone_lab::Sweep;
use ecotone_recording::internal::write_whole;
use serde_json::json;

use crate::{arguments::ReportArgs, failure::BadInput, output::Output};

pub fn report(arguments: &ReportArgs, output: Output) -> anyhow::Result<()> {
    let page = if Sweep::is_in(&arguments.folder) {
        ecotone_lab::report_sweep(&Sweep::open(&arguments.folder)?, &arguments.by)?
    } else if arguments.by.is_empty() {
        ecotone_lab::report(&arguments.folder)?
    } else {
        return Err(
            BadInput(format!("--by is for a sweep, and {} is not one", arguments.folder.display())).into()
        );
    };
    let path = arguments.out.clone().unwrap_or_else(|| arguments.folder.join("report.html"));
    if arguments.out.is_none() && path.exists() && !is_report(&path)? {
        let problem = format!("{} is not a report of Ecotone's; move it, or give --out", path.display());
        return Err(BadInput(problem).into());
    }
    if path.exists() && !path.is_file() {
        // Such as /dev/stdout, which cannot be replaced.
        std::fs::write(&path, page).map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?;
    } else {
        let target = path.canonicalize().unwrap_or_else(|_| path.clone());
        write_whole(&target, |file| file.write_all(page.as_bytes()))?;
    }
    output.print(&json!({ "report": path.to_string_lossy() }), &format!("Wrote {}", path.display()))
}

/// An empty file counts, since nothing is lost with it.
fn is_report(path: &Path) -> anyhow::Result<bool> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    Ok(start.is_empty() || String::from_utf8_lossy(&start).contains(" · Ecotone</title>"))
}
