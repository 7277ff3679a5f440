//! Keeps the results of different scenarios apart, and says how they differ.

use std::collections::BTreeSet;

use super::{Design, RunStatus, Sweep, scenario_store::ScenarioStore};
use crate::LabError;

/// A message names no more differences than this.
const MAX_NAMED: usize = 6;

/// Fails if the results in `old` would not be those of `new`, whose scenarios are in `copies`. What no result
/// depends on may change, so a mind that made its runs fail can be mended.
pub(super) fn check(old: &Sweep, new: &Design, copies: &ScenarioStore) -> Result<(), LabError> {
    let mut differences = common_differences(old, new, copies);
    if !differences.is_empty() && !has_results(old)? {
        return Ok(());
    }
    if differences.is_empty() {
        differences = set_differences(old, new, copies)?;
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
        if sweep.read(&path)?.valid().is_some_and(|record| record.reply.error().is_none()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The differences in what all runs share.
fn common_differences(old: &Sweep, new: &Design, copies: &ScenarioStore) -> Vec<String> {
    let facts = old.design.terms.facts().into_iter().zip(new.terms.facts());
    let mut differences: Vec<_> = facts
        .filter(|(was, is)| was != is)
        .map(|((name, was), (_, is))| format!("{name} was {was}, and is {is}"))
        .collect();
    if old.design.minds != new.minds {
        differences.push(format!("the Python minds were {:?}, and are {:?}", old.design.minds, new.minds));
    }
    differences.extend(scenario_differences(old, &old.design.scenario, copies, &new.scenario));
    differences
}

/// The differences in the files and the Python minds of the first set that has a result and has any.
fn set_differences(old: &Sweep, new: &Design, copies: &ScenarioStore) -> Result<Vec<String>, LabError> {
    let old_ids: BTreeSet<_> = old.design.sets.iter().map(|set| &set.id).collect();
    let suspects = new.runs().filter(|&run| old_ids.contains(&new.set(run).id));
    for run in suspects {
        let run_id = new.run_id(run);
        if old.read(&old.path_of(&run_id))?.valid().is_none_or(|record| record.setup == new.setup(run)) {
            continue;
        }
        let Some(before) = old.design.find(&run_id) else { continue };
        if matches!(old.status(before)?, RunStatus::Ok(_)) {
            let was = old.job(before);
            let is = new.job(run);
            let is_new = |name: &&String| old.design.fingerprints.get(*name) != new.fingerprints.get(*name);
            let minds =
                is.minds.values().filter(is_new).map(|name| format!("the Python mind `{name}` differs"));
            return Ok(minds.chain(scenario_differences(old, &was.scenario, copies, &is.scenario)).collect());
        }
    }
    Ok(Vec::new())
}

fn scenario_differences(old: &Sweep, was: &str, copies: &ScenarioStore, is: &str) -> Vec<String> {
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
