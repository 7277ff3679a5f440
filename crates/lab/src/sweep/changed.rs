//! Keeps the results of different scenarios apart, and says how they differ.

use std::collections::BTreeSet;

use super::{Design, Status, Sweep, copies::Copies};
use crate::LabError;

/// A message names no more differences than this.
const MAX_NAMED: usize = 6;

/// Fails if the results in `old` would not be those of `new`, whose scenarios are in `copies`. What no result
/// depends on may change, so a mind that made its runs fail can be mended.
pub(super) fn check(old: &Sweep, new: &Design, copies: &Copies) -> Result<(), LabError> {
    let mut differences = in_common(old, new, copies);
    if !differences.is_empty() && !has_results(old)? {
        return Ok(());
    }
    if differences.is_empty() {
        differences = in_sets(old, new, copies)?;
    }
    if differences.is_empty() {
        return Ok(());
    }
    if differences.len() > MAX_NAMED {
        let others = differences.split_off(MAX_NAMED).len();
        differences.push(format!("and {others} more"));
    }
    Err(LabError::Input(format!(
        "{} holds the results of another scenario, and results are never mixed. Undo what has changed, or use a new \
         folder:\n  {}",
        old.folder.display(),
        differences.join("\n  ")
    )))
}

fn has_results(sweep: &Sweep) -> Result<bool, LabError> {
    for path in sweep.record_paths() {
        if sweep.read(&path)?.sound().is_some_and(|record| record.reply.error().is_none()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// In what all runs share.
fn in_common(old: &Sweep, new: &Design, copies: &Copies) -> Vec<String> {
    let facts = old.design.terms.facts().into_iter().zip(new.terms.facts());
    let mut differences: Vec<_> = facts
        .filter(|(was, is)| was != is)
        .map(|((name, was), (_, is))| format!("{name} was {was}, and is {is}"))
        .collect();
    if old.design.minds != new.minds {
        differences.push(format!("the Python minds were {:?}, and are {:?}", old.design.minds, new.minds));
    }
    differences.extend(in_scenarios(old, &old.design.scenario, copies, &new.scenario));
    differences
}

/// In the files and the Python minds of the first set that has a result and differs in them.
fn in_sets(old: &Sweep, new: &Design, copies: &Copies) -> Result<Vec<String>, LabError> {
    let old_ids: BTreeSet<_> = old.design.sets.iter().map(|set| &set.id).collect();
    let suspects = new.runs().filter(|&run| old_ids.contains(&new.set(run).id));
    for run in suspects {
        let run_id = new.run_id(run);
        if old.read(&old.path_of(&run_id))?.sound().is_none_or(|record| record.setup == new.setup(run)) {
            continue;
        }
        let Some(before) = old.design.find(&run_id) else { continue };
        if matches!(old.status(before)?, Status::Ok(_)) {
            let (was, is) = (old.job(before), new.job(run));
            let is_new = |name: &&String| old.design.fingerprints.get(*name) != new.fingerprints.get(*name);
            let minds =
                is.minds.values().filter(is_new).map(|name| format!("the Python mind `{name}` differs"));
            return Ok(minds.chain(in_scenarios(old, &was.scenario, copies, &is.scenario)).collect());
        }
    }
    Ok(Vec::new())
}

fn in_scenarios(old: &Sweep, was: &str, copies: &Copies, is: &str) -> Vec<String> {
    if was == is {
        return Vec::new();
    }
    let both = old.copies().load(was).ok().zip(copies.load(is).ok());
    let settings = both.into_iter().flat_map(|(was, is)| was.differences(&is));
    let files = old.copies().differing_files(was, copies, is).into_iter();
    let mut differences: Vec<_> = settings
        .map(|[key, was, is]| format!("`{key}` was {was}, and is {is}"))
        .chain(files.map(|file| format!("the file {file} differs")))
        .collect();
    if differences.is_empty() {
        differences.push("the scenario differs".into());
    }
    differences
}
