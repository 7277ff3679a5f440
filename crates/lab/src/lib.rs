//! Experiments with Ecotone runs: sweeping, replaying, reviving, comparing, explaining and reporting.

mod audit;
mod chronicle;
mod diff;
mod error;
mod explain;
mod outside_minds;
mod replay;
mod report;
mod revival;
mod sweep;
mod table;
mod understudies;

pub use crate::{
    chronicle::Chronicle,
    diff::{Comparison, Divergence, diff},
    error::LabError,
    explain::{Explainer, deaths, decision, life, life_file},
    replay::{Replayed, replay},
    report::{report, report_sweep},
    revival::{Conditions, Revival, Revived},
    sweep::{Sweep, merge},
};
// For the command, which does the runs of a sweep.
#[doc(hidden)]
pub use crate::sweep::{Job, Observer, Outcome, Prepared, Reply, Run, Shard, Status, TableFormat, Tabulated};
