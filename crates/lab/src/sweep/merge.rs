//! Gathers the folders of shards into one.

use std::path::{Path, PathBuf};

use super::{
    Sweep, changed,
    folder::{AGAINST_THE_PLAN, warn_of_damage},
    job::Ending,
    prepare::admit,
    record::{Found, Record},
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
    sweeps.iter().try_for_each(|sweep| changed::check(sweep, &widest.design, &widest.copies()))?;
    if let Some(other) = sweeps.iter().find(|sweep| !widest.design.covers(&sweep.design)) {
        return Err(LabError::Input(format!(
            "the plans of {} and {} each have runs that the other lacks. Sweep a plan that has them all into one of \
             the two, with --shard or until Ctrl-C if you wish, and then merge",
            other.folder.display(),
            widest.folder.display()
        )));
    }
    let merged = admit(out, &widest.design, &widest.copies())?;
    merged.establish(&widest.copies())?;
    for sweep in &sweeps {
        for path in sweep.record_paths() {
            let record = match trusted(sweep, &path)? {
                Found::Sound(record) => record,
                Found::Damaged(why) => {
                    warn_of_damage(&path, why);
                    continue;
                }
                Found::Nothing => continue,
            };
            let place = merged.path_of(&record.reply.run_id);
            match trusted(&merged, &place)?.sound() {
                Some(held) if !replaces(&record, &held, [&path, &place])? => {}
                _ => record.write(&place)?,
            }
        }
    }
    Ok(merged)
}

/// A copy gets a checksum, so one that had none must first be held to the plan.
fn trusted(sweep: &Sweep, path: &Path) -> Result<Found, LabError> {
    let found = sweep.read(path)?;
    if let Found::Sound(record) = &found
        && let Ending::Outcome(outcome) = &record.reply.ending
        && !outcome.follows(&sweep.design.terms)
    {
        return Ok(Found::Damaged(AGAINST_THE_PLAN));
    }
    Ok(found)
}

/// A result takes the place of a failure. Two results of one run must be the same.
fn replaces(record: &Record, held: &Record, [path, place]: [&Path; 2]) -> Result<bool, LabError> {
    match (&record.reply.ending, &held.reply.ending) {
        (Ending::Outcome(one), Ending::Outcome(other)) if one != other || record.setup != held.setup => {
            Err(LabError::Input(format!(
                "{} and {} are different results of one run. A mind may draw random numbers of its own, or they \
                 ran on different GPUs; take one of them away",
                path.display(),
                place.display()
            )))
        }
        (Ending::Outcome(_), Ending::Error(_)) => Ok(true),
        _ => Ok(false),
    }
}
