//! Survival curves and population bands, with a colour for each level of a setting.

use maud::{Markup, html};

use super::{
    bands::{Trajectory, band, quantile},
    layout::ramp,
    levels::Levels,
    numbers::figure,
    plot::{Axis, Plot, value_axis},
    results::{MeasureRuns, SpeciesRuns},
    survival::{Estimate, SurvivalCurve},
};

/// More lines than this cannot be told apart.
pub(super) const MAX_LINES: usize = 6;
/// For numbers, from low to high.
const RISING: [u32; 4] = [0xe9a820, 0xd6543a, 0x8c2a81, 0x1f2470];
/// For words: Okabe and Ito's colours.
const DISTINCT: [u32; MAX_LINES] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9];
/// A curve with more steps is drawn through this many of them.
const MAX_STEPS: usize = 250;

pub(super) fn survival(species: &SpeciesRuns, levels: &Levels, span_seconds: f64) -> Markup {
    let plot = Plot {
        width: 540.0,
        height: 230.0,
        across: time(span_seconds, 6),
        up: Axis::new(0.0, 100.0, 5, 1.0),
    };
    let layers = (0..levels.labels.len()).filter_map(|level| {
        let curve = species.curve(|set| levels.of_set(set) == level)?;
        let [low, middle, high] = [|at: Estimate| at.low, |at: Estimate| at.share, |at: Estimate| at.high]
            .map(|part| staircase(&curve, part));
        Some(BandLayer { level, low, middle, high, dotted: Vec::new() })
    });
    plot.draw(
        &format!("The share of runs that still have {}", species.name),
        marks(&plot, levels, layers.collect()),
    )
}

pub(super) fn populations(species: &SpeciesRuns, levels: &Levels, span_seconds: f64) -> Markup {
    let layers = band_layers(&species.trajectories, levels, span_seconds);
    let peak = layers.iter().flat_map(|layer| &layer.high).map(|&(_, count)| count).fold(0.0, f64::max);
    let plot =
        Plot { width: 360.0, height: 200.0, across: time(span_seconds, 4), up: Axis::new(0.0, peak, 5, 1.0) };
    plot.draw(&format!("The number of {} over time", species.name), marks(&plot, levels, layers))
}

pub(super) fn measure_over_time(measure: &MeasureRuns, levels: &Levels, span_seconds: f64) -> Markup {
    let layers = band_layers(&measure.trajectories, levels, span_seconds);
    let up = spanning(
        layers.iter().flat_map(|layer| layer.low.iter().chain(&layer.high)).map(|&(_, value)| value),
    );
    let plot = Plot { width: 360.0, height: 200.0, across: time(span_seconds, 4), up };
    plot.draw(&format!("{} over time", measure.name), marks(&plot, levels, layers))
}

/// For each level, the median of a measure's last values, on a line from their 10th percentile to their 90th.
pub(super) fn last_values(measure: &MeasureRuns, levels: &Levels) -> Markup {
    let mut spreads = Vec::new();
    for level in 0..levels.labels.len() {
        let of_level = measure.last_values.iter().filter(|&&(set, _)| levels.of_set(set) == level);
        let mut values: Vec<_> = of_level.map(|&(_, value)| value).collect();
        values.sort_by(f32::total_cmp);
        if !values.is_empty() {
            spreads.push((level as f64, [0.1, 0.5, 0.9].map(|share| quantile(&values, share))));
        }
    }
    let count = levels.labels.len();
    let across = Axis::new(-0.5, count as f64 - 0.5, 1, 1.0).unmarked();
    let plot = Plot {
        width: 360.0,
        height: 200.0,
        across,
        up: spanning(spreads.iter().flat_map(|(_, spread)| *spread)),
    };
    let longest = levels.labels.iter().map(|label| label.chars().count()).max().unwrap_or(1);
    let marks = html! {
        @if levels.is_ordered { path.line.trend d=(plot.path(spreads.iter().map(|&(level, [_, median, _])| (level, median)))) {} }
        @for &(level, [low, median, high]) in &spreads {
            path.line d=(plot.path([(level, low), (level, high)])) {}
            circle.solid cx=(plot.x(level)) cy=(plot.y(median)) r="3" { title { (figure(median)) } }
        }
        @for (level, label) in levels.labels.iter().enumerate().step_by((count * (longest + 2)).div_ceil(50)) {
            text.across x=(plot.x(level as f64)) y=(plot.height - 4.0) { (label) }
        }
    };
    plot.draw(&format!("{} at the end of a run", measure.name), marks)
}

fn spanning(values: impl Iterator<Item = f64> + Clone) -> Axis {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    value_axis(low, values.fold(low, f64::max))
}

fn band_layers(trajectories: &[(usize, Trajectory)], levels: &Levels, span_seconds: f64) -> Vec<BandLayer> {
    let layer = |level| {
        let of_level = trajectories.iter().filter(|&&(set, _)| levels.of_set(set) == level);
        let band = band(&of_level.map(|(_, trajectory)| trajectory).collect::<Vec<_>>(), span_seconds);
        let reliable = &band[..band.partition_point(|at| at.is_reliable)];
        BandLayer {
            level,
            low: band.iter().map(|at| (at.seconds, at.low)).collect(),
            middle: reliable.iter().map(|at| (at.seconds, at.median)).collect(),
            high: band.iter().map(|at| (at.seconds, at.high)).collect(),
            dotted: band[reliable.len().saturating_sub(1)..]
                .iter()
                .map(|at| (at.seconds, at.median))
                .collect(),
        }
    };
    (0..levels.labels.len()).map(layer).collect()
}

pub(super) fn key(name: &str, levels: &Levels) -> Markup {
    html! {
        @if !name.is_empty() {
            ul.key.levels {
                li { b { (name) } }
                @for (level, label) in levels.labels.iter().enumerate() {
                    li style=(colour(levels, level)) { span.swatch {} (label) }
                }
            }
        }
    }
}

/// A line within a band.
struct BandLayer {
    level: usize,
    low: Vec<(f64, f64)>,
    middle: Vec<(f64, f64)>,
    high: Vec<(f64, f64)>,
    /// How the line goes on from its last point, where it is less sure.
    dotted: Vec<(f64, f64)>,
}

/// The bands are drawn first, so that none hides a line.
fn marks(plot: &Plot, levels: &Levels, layers: Vec<BandLayer>) -> Markup {
    html! {
        @for BandLayer { level, low, high, .. } in &layers {
            path.area.faint[layers.len() > 3] style=(colour(levels, *level)) d=(plot.path(high.iter().chain(low.iter().rev()).copied())) {}
        }
        @for BandLayer { level, middle, dotted, .. } in layers {
            path.line style=(colour(levels, level)) d=(plot.path(middle)) { title { (levels.labels[level]) } }
            @if dotted.len() > 1 {
                path.line stroke-dasharray="1 4" style=(colour(levels, level)) d=(plot.path(dotted)) { title { (levels.labels[level]) } }
            }
        }
    }
}

/// The corners of a curve's steps, in percent.
fn staircase(curve: &SurvivalCurve, part: fn(Estimate) -> f64) -> Vec<(f64, f64)> {
    let mut points: Vec<(f64, f64)> = Vec::new();
    let some = curve.steps.iter().step_by(curve.steps.len().div_ceil(MAX_STEPS)).chain(curve.steps.last());
    for &(seconds, estimate) in some {
        if let Some(&(_, before)) = points.last() {
            points.push((seconds, before));
        }
        points.push((seconds, part(estimate) * 100.0));
    }
    points
}

fn time(span_seconds: f64, steps: u32) -> Axis {
    Axis::new(0.0, span_seconds, steps, 0.001)
}

fn colour(levels: &Levels, level: usize) -> String {
    if levels.is_ordered {
        ramp(&RISING, level as f64 / (levels.labels.len() - 1).max(1) as f64)
    } else {
        ramp(&DISTINCT[level..=level], 0.0)
    }
}
