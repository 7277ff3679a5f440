//! The report's charts.

use maud::{Markup, html};

use super::{
    numbers::{count, duration, grouped},
    plot::{Axis, Plot},
    results::{Events, MEASURES, Results, Species},
    trace::Sample,
};

/// A phase plot darkens in this many steps.
const SHADES: usize = 12;
/// The causes that the stylesheet has a colour for. They are stacked in this order, and any others after them.
const CAUSES: [&str; 5] = ["eaten", "hunger", "thirst", "exhaustion", "age"];

pub(super) fn population(results: &Results, species: &Species) -> Markup {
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

pub(super) fn phase(prey: &Species, predator: &Species) -> Markup {
    let axis = |species: &Species| {
        let (low, high) = range(species.counts.means());
        Axis::new(low, high, 4, 1.0).rounded()
    };
    let plot = Plot { width: 260.0, height: 220.0, across: axis(prey), up: axis(predator) };
    let course: Vec<_> = prey.counts.means().zip(predator.counts.means()).collect();
    let stride = course.len().div_ceil(SHADES).max(1);
    let marks = html! {
        @for start in (0..course.len()).step_by(stride) {
            @let end = course.len().min(start + stride + 1);
            @let opacity = 0.15 + 0.85 * (end as f64 / course.len() as f64).powi(2);
            path.line opacity=(grouped(opacity, 2)) d=(plot.path(course[start..end].iter().copied())) {}
        }
        @for (class, end) in [("hollow", course.first()), ("solid", course.last())] {
            @if let Some(&(x, y)) = end { circle class=(class) cx=(plot.x(x)) cy=(plot.y(y)) r="4" {} }
        }
    };
    plot.draw(&format!("The number of {} against the number of {}", predator.name, prey.name), marks)
}

/// A figure for each trait, all on one scale.
pub(super) fn traits(results: &Results, species: &Species) -> Markup {
    let extremes = species.traits.values().flat_map(|spread| [spread.below.trough(), spread.above.peak()]);
    let (low, high) = range(extremes.flatten().map(|sample| sample.value).chain([1.0]));
    let up = Axis::new(low, high, 4, 0.01).rounded();
    let plot = Plot { width: 180.0, height: 124.0, across: time(results, 3), up };
    html! {
        @for (&place, spread) in &species.traits {
            @let name = &results.traits[place];
            @let outline = spread.above.ceiling().into_iter().chain(spread.below.floor().into_iter().rev());
            @let marks = html! {
                path.area d=(plot.path(points(results, outline))) {}
                path.baseline d=(plot.path([results.first_tick, results.last_tick].map(|tick| (results.seconds(tick), 1.0)))) {}
                path.line d=(plot.path(points(results, spread.mean.line()))) {}
            };
            figure {
                figcaption {
                    (name) " "
                    @if let Some(last) = spread.mean.last() { b { (format!("{:.2}", last.value)) } }
                }
                (plot.draw(&format!("The {name} of {} over time", species.name), marks))
            }
        }
    }
}

/// A figure for each measure of a flock.
pub(super) fn flock(results: &Results, species: &Species) -> Markup {
    html! {
        @for (name, trace) in MEASURES.into_iter().zip(&species.flock) {
            @let peak = trace.peak().map_or(0.0, |peak| peak.value);
            @let (top, least_step, decimals) = if name == "polarisation" { (1.0, 0.01, 2) } else { (peak, 1.0, 0) };
            @let up = Axis::new(0.0, top, 4, least_step).rounded();
            @let plot = Plot { width: 260.0, height: 140.0, across: time(results, 3), up };
            @let marks = html! { @for piece in trace.pieces() { path.line d=(plot.path(points(results, piece))) {} } };
            figure {
                figcaption { (name) " " @if let Some(last) = trace.present() { b { (grouped(last.value, decimals)) } } }
                (plot.draw(&format!("The {name} of {} over time", species.name), marks))
            }
        }
    }
}

/// Births upwards, and deaths downwards, stacked by cause. A key with the totals follows.
pub(super) fn turnover(results: &Results, species: &Species) -> Markup {
    let mut deaths: Vec<_> =
        species.deaths.iter().map(|(&place, events)| (results.causes[place].as_str(), events)).collect();
    deaths.sort_by_key(|&(cause, _)| CAUSES.iter().position(|&known| known == cause).unwrap_or(CAUSES.len()));

    let bars = results.ticks().div_ceil(results.ticks_per_bar).max(1) as usize;
    let (mut born, mut dead) = (vec![0.0; bars], vec![0.0; bars]);
    let mut layers = vec![Layer::stack("born", "born", &species.births, &mut born, 1.0)];
    for (cause, events) in deaths {
        let class = CAUSES.into_iter().find(|&known| known == cause).unwrap_or("other");
        layers.push(Layer::stack(cause, class, events, &mut dead, -1.0));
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
            path class={ "bars " (layer.class) } d=(plot.path(outline)) { title { (layer.name) } }
        }
    };
    html! {
        (plot.draw(&format!("Births and deaths of {} over time", species.name), marks))
        ul.key {
            @for layer in &layers {
                li { span class={ "swatch " (layer.class) } {} (layer.name) " " b { (count(layer.total)) } }
            }
        }
    }
}

/// One colour of a stacked bar chart.
struct Layer<'name> {
    name: &'name str,
    class: &'static str,
    total: u64,
    /// The levels between which it lies in each bar.
    from: Vec<f64>,
    to: Vec<f64>,
}

impl<'name> Layer<'name> {
    /// Lays `events` on `levels`, which move in `direction`.
    fn stack(
        name: &'name str,
        class: &'static str,
        events: &Events,
        levels: &mut [f64],
        direction: f64,
    ) -> Self {
        let from = levels.to_vec();
        levels.iter_mut().zip(&events.bars).for_each(|(level, &count)| *level += direction * count as f64);
        Self { name, class, total: events.total(), from, to: levels.to_vec() }
    }
}

fn time(results: &Results, steps: u32) -> Axis {
    Axis::new(
        results.seconds(results.first_tick),
        results.seconds(results.last_tick),
        steps,
        results.manifest.tick_seconds,
    )
}

fn points(results: &Results, samples: impl IntoIterator<Item = Sample>) -> Vec<(f64, f64)> {
    samples.into_iter().map(|sample| (results.seconds(sample.tick), sample.value)).collect()
}

/// The least and the greatest, or zeros if there are no values.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
        .map(|value| (value, value))
        .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
        .unwrap_or_default()
}
