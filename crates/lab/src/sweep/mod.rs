//! Sweeps: many runs of one scenario, with other values and seeds. `docs/experiments.md` describes them.
//!
//! A plan is worked out into a [`Design`], which a [`Sweep`] keeps in its folder. Each run that has no result is a
//! [`Job`]. The [`executor`], or a program such as `ecotone.ray`, does the job and hands back a [`JobReply`]. The tables
//! are made from the replies alone, in the order of the design, so they cannot depend on who did which run, or when.

mod compatibility;
mod design;
mod executor;
mod files;
mod folder;
mod job;
mod merge;
mod outcome;
mod ownership;
mod plan;
mod prepare;
mod record;
mod scenario_store;
mod tables;
mod value;

pub(crate) use self::{
    design::{Design, Length},
    outcome::{MeasureSeries, Population},
    value::Value,
};
pub use self::{
    design::{RunIndex, Shard},
    executor::{CostEstimate, JobRun, Parallelism, Rerun, SetChecks, run_in_processes},
    folder::{RunStatus, Sweep},
    job::{Job, JobReply},
    merge::merge,
    outcome::RunOutcome,
    prepare::PreparedSweep,
    tables::{TableFormat, TableSummary},
};

/// The version of `sweep.json`, and of the jobs and replies that pass between its processes.
const FORMAT: u32 = 1;
