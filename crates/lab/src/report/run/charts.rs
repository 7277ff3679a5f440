//! The report's charts.

use maud::{Markup, html};

use super::{
    layout::bar_style,
    numbers::{count, duration, grouped},
    plot::{Axis, Plot},
    results::{Events, MEASURES, RunResults, SpeciesSeries},
    time_series::Sample,
};

/// A phase plot darkens in this many steps.
const SHADES: usize = 12;
/// One of Okabe and Ito's colours, as those of the causes of death are.
const BIRTHS_COLOUR: &str = "#009e73";

pub(super) fn population(results: &RunResults, species: &SpeciesSeries) -> Markup {
    let peak = species.counts.peak().map_or(0.0, |peak| peak.value);
    let up = Axis::new(0.0, peak, 4, 1.0);
    let plot = Plot { width: 1000.0, height: 112.0, across: time(results, 10), up };
    let line = points(results, species.counts.line());
    let feet = line.last().into_iter().chain(line.first()).map(|&(seconds, _)| (seconds, 0.0));
    let marks = html! {
        path.area d=(plot.path(line.iter().copied().chain(feet))) {}
        path.line d=(plot.path(line)) {}
        @if let Some(seconds) = species.extinction().map(|tick| results.seconds(tick)) {
            circle.hollow cx=(plot.x(seconds)) cy=(plot.y(0.0)) r="4" {
                title { "extinct at " (duration(seconds)) }
            }
        }
    };
    plot.draw(&format!("The number of {} over time", species.name), marks)
}

pub(super) fn phase(prey: &SpeciesSeries, predator: &SpeciesSeries) -> Markup {
    let axis = |species: &SpeciesSeries| {
        let (low, high) = range(species.counts.means());
        Axis::new(low, high, 4, 1.0).rounded()
    };
    let plot = Plot { width: 260.0, height: 220.0, across: axis(prey), up: axis(predator) };
    let trajectory: Vec<_> = prey.counts.means().zip(predator.counts.means()).collect();
    let stride = trajectory.len().div_ceil(SHADES).max(1);
    let marks = html! {
        @for start in (0..trajectory.len()).step_by(stride) {
            @let end = trajectory.len().min(start + stride + 1);
            @let opacity = 0.15 + 0.85 * (end as f64 / trajectory.len() as f64).powi(2);
            path.line opacity=(grouped(opacity, 2)) d=(plot.path(trajectory[start..end].iter().copied())) {}
        }
        @for (class, end) in [("hollow", trajectory.first()), ("solid", trajectory.last())] {
            @if let Some(&(x, y)) = end { circle class=(class) cx=(plot.x(x)) cy=(plot.y(y)) r="4" {} }
        }
    };
    plot.draw(&format!("The number of {} against the number of {}", predator.name, prey.name), marks)
}

/// A figure for each trait, all on one scale.
pub(super) fn traits(results: &RunResults, species: &SpeciesSeries) -> Markup {
    let extremes = species.traits.values().flat_map(|band| [band.below.trough(), band.above.peak()]);
    let (low, high) = range(extremes.flatten().map(|sample| sample.value).chain([1.0]));
    let up = Axis::new(low, high, 4, 0.01).rounded();
    let plot = Plot { width: 180.0, height: 124.0, across: time(results, 3), up };
    html! {
        @for (&index, band) in &species.traits {
            @let name = &results.traits[index];
            @let outline = band.above.ceiling().into_iter().chain(band.below.floor().into_iter().rev());
            @let marks = html! {
                path.area d=(plot.path(points(results, outline))) {}
                path.baseline d=(plot.path([results.first_tick, results.last_tick].map(|tick| (results.seconds(tick), 1.0)))) {}
                path.line d=(plot.path(points(results, band.mean.line()))) {}
            };
            figure {
                figcaption {
                    (name) " "
                    @if let Some(last) = band.mean.last() { b { (format!("{:.2}", last.value)) } }
                }
                (plot.draw(&format!("The {name} of {} over time", species.name), marks))
            }
        }
    }
}

/// A figure for each measure of a flock.
pub(super) fn flock(results: &RunResults, species: &SpeciesSeries) -> Markup {
    html! {
        @for (name, series) in MEASURES.into_iter().zip(&species.flock) {
            @let peak = series.peak().map_or(0.0, |peak| peak.value);
            @let (top, least_step, decimals) = if name == "polarisation" { (1.0, 0.01, 2) } else { (peak, 1.0, 0) };
            @let up = Axis::new(0.0, top, 4, least_step).rounded();
            @let plot = Plot { width: 260.0, height: 140.0, across: time(results, 3), up };
            @let marks = html! { @for piece in series.pieces() { path.line d=(plot.path(points(results, piece))) {} } };
            figure {
                figcaption { (name) " " @if let Some(last) = series.present() { b { (grouped(last.value, decimals)) } } }
                (plot.draw(&format!("The {name} of {} over time", species.name), marks))
            }
        }
    }
}

/// Births upwards, and deaths downwards, stacked by cause. A key with the totals follows.
pub(super) fn births_and_deaths(results: &RunResults, species: &SpeciesSeries) -> Markup {
    let mut deaths: Vec<_> =
        species.deaths.iter().map(|(&index, events)| (results.causes[index].as_str(), events)).collect();
    let schema = &results.manifest.schema;
    // An edited table can have causes that the schema lacks. They come last, and are grey.
    deaths.sort_by_key(|&(cause, _)| schema.cause(cause).map_or(u32::MAX, |cause| cause.stack_order));

    let bars = results.ticks().div_ceil(results.ticks_per_bar).max(1) as usize;
    let mut born = vec![0.0; bars];
    let mut dead = vec![0.0; bars];
    let mut layers = vec![BarLayer::stack("born", BIRTHS_COLOUR, &species.births, &mut born, 1.0)];
    for (cause, events) in deaths {
        let colour = schema.cause(cause).map_or("", |cause| &cause.colour);
        layers.push(BarLayer::stack(cause, colour, events, &mut dead, -1.0));
    }
    let (low, high) = range(born.into_iter().chain(dead).chain([0.0]));
    let up = Axis::new(low, high, 6, 1.0).rounded().mirrored();
    let plot = Plot { width: 540.0, height: 180.0, across: time(results, 6), up };
    let edge = |bar: usize| {
        results.seconds(
            results.first_tick + results.ticks_per_bar.saturating_mul(bar as u64).min(results.ticks()),
        )
    };
    let steps = |levels: &[f64]| -> Vec<_> {
        levels
            .iter()
            .enumerate()
            .flat_map(|(bar, &level)| [(edge(bar), level), (edge(bar + 1), level)])
            .collect()
    };
    let marks = html! {
        @for layer in &layers {
            @let outline = steps(&layer.to).into_iter().chain(steps(&layer.from).into_iter().rev());
            path.bars style=(layer.style) d=(plot.path(outline)) { title { (layer.name) } }
        }
    };
    html! {
        (plot.draw(&format!("Births and deaths of {} over time", species.name), marks))
        ul.key {
            @for layer in &layers {
                li { span.swatch style=(layer.style) {} (layer.name) " " b { (count(layer.total)) } }
            }
        }
    }
}

/// One colour of a stacked bar chart.
struct BarLayer<'name> {
    name: &'name str,
    /// Gives it its colour.
    style: String,
    total: u64,
    /// The levels between which it lies in each bar.
    from: Vec<f64>,
    to: Vec<f64>,
}

impl<'name> BarLayer<'name> {
    /// Lays `events` on `levels`, which move in `direction`.
    fn stack(name: &'name str, colour: &str, events: &Events, levels: &mut [f64], direction: f64) -> Self {
        let from = levels.to_vec();
        for (level, &count) in levels.iter_mut().zip(&events.bars) {
            *level += direction * count as f64;
        }
        Self { name, style: bar_style(colour), total: events.total(), from, to: levels.to_vec() }
    }
}

fn time(results: &RunResults, steps: u32) -> Axis {
    Axis::new(
        results.seconds(results.first_tick),
        results.seconds(results.last_tick),
        steps,
        results.manifest.tick_seconds,
    )
}

fn points(results: &RunResults, samples: impl IntoIterator<Item = Sample>) -> Vec<(f64, f64)> {
    samples.into_iter().map(|sample| (results.seconds(sample.tick), sample.value)).collect()
}

/// The least and the greatest, or zeros if there are no values.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
        .map(|value| (value, value))
        .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
        .unwrap_or_default()
}
