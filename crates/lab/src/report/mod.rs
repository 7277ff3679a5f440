//! A run or a sweep, drawn on one HTML page.

mod layout;
mod numbers;
mod plot;
mod run;
mod sweep;

pub use self::{run::report, sweep::report_sweep};
