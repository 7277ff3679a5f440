//! The report of a sweep.

mod bands;
mod charts;
mod heat_map;
mod levels;
mod page;
mod results;
mod survival;

use super::{layout, numbers, plot};
use crate::{LabError, Sweep};

/// Draws a sweep as an HTML page that has no script and loads nothing. It may be unfinished.
///
/// `by` has the settings to draw against. If it is empty, they are the first four that vary.
pub fn report_sweep(sweep: &Sweep, by: &[String]) -> Result<String, LabError> {
    Ok(page::page(&results::SweepResults::read(sweep, by)?).into_string())
}
