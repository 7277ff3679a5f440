//! Survival curves and population bands, with a colour for each level of a setting.

use maud::{Markup, html};

use super::{
    bands::band,
    layout::ramp,
    levels::Levels,
    plot::{Axis, Plot},
    results::SpeciesRuns,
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
    let layer = |level| {
        let of_level = species.trajectories.iter().filter(|&&(set, _)| levels.of_set(set) == level);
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
    let layers: Vec<_> = (0..levels.labels.len()).map(layer).collect();
    let peak = layers.iter().flat_map(|layer| &layer.high).map(|&(_, count)| count).fold(0.0, f64::max);
    let plot =
        Plot { width: 360.0, height: 200.0, across: time(span_seconds, 4), up: Axis::new(0.0, peak, 5, 1.0) };
    plot.draw(&format!("The number of {} over time", species.name), marks(&plot, levels, layers))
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
