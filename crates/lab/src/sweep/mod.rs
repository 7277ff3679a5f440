//! Sweeps: many runs of one scenario, with other values and seeds. `docs/experiments.md` describes them.
//!
//! A plan is worked out into a [`Design`], which a [`Sweep`] keeps in its folder. Each run that has no result is a
//! [`Job`]. Whoever does it hands back a [`Reply`], and the tables are made from those alone, in the order of the
//! design. So they cannot depend on who did which run, or when.

mod changed;
mod copies;
mod design;
mod files;
mod folder;
mod job;
mod merge;
mod outcome;
mod plan;
mod prepare;
mod record;
mod tables;
mod vacancy;
mod value;

pub(crate) use self::{
    design::{Design, Length},
    outcome::Population,
    value::Value,
};
pub use self::{
    design::{Run, Shard},
    folder::{Status, Sweep},
    job::{Job, Reply},
    merge::merge,
    outcome::{Observer, Outcome},
    prepare::Prepared,
    tables::{TableFormat, Tabulated},
};

/// The version of `sweep.json`, and of the jobs and replies that pass between its processes.
const FORMAT: u32 = 1;
