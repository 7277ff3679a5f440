//! Finds the routes of a Moving AI benchmark.

use std::{path::Path, time::Instant};

use ecotone_world::internal::PathBenchmark;

use crate::error::BenchError;

/// The files give lengths to between four and eight decimals.
const LENGTH_TOLERANCE: f64 = 1e-3;

/// What [`paths`] measured.
#[derive(Clone, Debug)]
pub struct PathsResult {
    /// For each query, the length of its route, if one was found.
    pub lengths: Vec<Option<f64>>,
    /// Over real time.
    pub queries_per_second: f64,
    /// How many routes have the published length.
    pub as_published: usize,
}

/// Times the queries of a `.scen` file on a `.map` file.
pub fn paths(map: &Path, queries: &Path) -> Result<PathsResult, BenchError> {
    let benchmark = PathBenchmark::read(map, queries)?;
    let started = Instant::now();
    let lengths = benchmark.lengths();
    let queries_per_second = lengths.len() as f64 / started.elapsed().as_secs_f64();
    let agrees = |(found, published): &(&Option<f64>, &f64)| {
        found.is_some_and(|found| (found - *published).abs() < LENGTH_TOLERANCE)
    };
    let as_published = lengths.iter().zip(benchmark.published()).filter(agrees).count();
    Ok(PathsResult { lengths, queries_per_second, as_published })
}
