//! Gathers the folders of shards into one.

use std::path::{Path, PathBuf};

use super::{
    Sweep, compatibility,
    folder::{DISAGREES_WITH_PLAN, warn_of_damage},
    job::RunResult,
    prepare::check_folder,
    record::{RecordState, RunRecord},
};
use crate::LabError;

/// Copies the results in `sources` into `out`, which may be one of them, or new. Its plan is the one that has
/// all the others' runs.
pub fn merge(sources: &[PathBuf], out: &Path) -> Result<Sweep, LabError> {
    let folders = sources.iter().map(PathBuf::as_path).chain(Some(out).filter(|out| Sweep::is_in(out)));
    let sweeps = folders.map(Sweep::open).collect::<Result<Vec<_>, _>>()?;
    let width = |sweep: &&Sweep| (sweep.design.runs().len(), sweep.design.rows.len());
    let Some(widest) = sweeps.iter().rev().max_by_key(width) else {
        return Err(LabError::Input("name the folders to merge".into()));
    };
    sweeps.iter().try_for_each(|sweep| compatibility::check(sweep, &widest.design, &widest.copies()))?;
    if let Some(other) = sweeps.iter().find(|sweep| !widest.design.covers(&sweep.design)) {
        return Err(LabError::Input(format!(
            "the plans of {} and {} each have runs that the other lacks. Sweep a plan that has them all into one of \
             the two, with --shard or until Ctrl-C if you wish, and then merge",
            other.folder.display(),
            widest.folder.display()
        )));
    }
    let merged = check_folder(out, &widest.design, &widest.copies())?;
    merged.write_design(&widest.copies())?;
    for sweep in &sweeps {
        for path in sweep.record_paths() {
            let record = match read_checked(sweep, &path)? {
                RecordState::Valid(record) => record,
                RecordState::Damaged(why) => {
                    warn_of_damage(&path, why);
                    continue;
                }
                RecordState::Nothing => continue,
            };
            let destination = merged.path_of(&record.reply.run_id);
            match read_checked(&merged, &destination)?.valid() {
                Some(existing) if !replaces(&record, &existing, [&path, &destination])? => {}
                _ => record.write(&destination)?,
            }
        }
    }
    Ok(merged)
}

/// Reads a record and checks it against the plan. Its copy will get a checksum, which must not vouch for an edit.
fn read_checked(sweep: &Sweep, path: &Path) -> Result<RecordState, LabError> {
    let found = sweep.read(path)?;
    if let RecordState::Valid(record) = &found
        && let RunResult::Outcome(outcome) = &record.reply.result
        && !outcome.follows(&sweep.design.terms)
    {
        return Ok(RecordState::Damaged(DISAGREES_WITH_PLAN));
    }
    Ok(found)
}

/// A result takes the place of a failure. Two results of one run must be the same.
fn replaces(
    record: &RunRecord,
    existing: &RunRecord,
    [path, destination]: [&Path; 2],
) -> Result<bool, LabError> {
    match (&record.reply.result, &existing.reply.result) {
        (RunResult::Outcome(one), RunResult::Outcome(other))
            if one != other || record.setup != existing.setup =>
        {
            Err(LabError::Input(format!(
                "{} and {} are different results of one run. A mind may draw random numbers of its own, or they \
                 ran on different GPUs; take one of them away",
                path.display(),
                destination.display()
            )))
        }
        (RunResult::Outcome(_), RunResult::Error(_)) => Ok(true),
        _ => Ok(false),
    }
}
