//! Experiments with Ecotone runs: replaying, reviving, comparing, explaining and reporting on them.

mod chronicle;
mod diff;
mod error;
mod explain;
mod replay;
mod report;
mod revival;
mod table;
mod understudies;

pub use crate::{
    chronicle::Chronicle,
    diff::{Comparison, Divergence, diff},
    error::LabError,
    explain::{Explainer, deaths, decision, life, life_file},
    replay::{Replayed, replay},
    report::report,
    revival::{Revival, Revived},
};
