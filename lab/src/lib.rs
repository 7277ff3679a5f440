//! Experiments with Ecotone runs, and reports on them.

mod error;
mod report;
mod table;

pub use crate::{error::LabError, report::report};
