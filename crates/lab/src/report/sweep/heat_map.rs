//! Where a species lasts, as a coloured table, which can be read without its colours too.

use maud::{Markup, html};

use super::{
    layout::{name, ramp, species_style},
    levels::Levels,
    numbers::count,
    results::SpeciesRuns,
    survival::{Estimate, SurvivalCurve},
};

/// From none to all. It darkens evenly, so it needs no telling of hues apart.
const SHADES: [u32; 4] = [0xfbf3e4, 0xb5d6b2, 0x3f948a, 0x14455b];
/// From this share on, a cell is dark enough for white text.
const DARK: f64 = 0.6;

/// With no key `up`, it has one row.
pub(super) fn heat_map(
    species: &SpeciesRuns,
    across: &(&str, Levels),
    up: Option<&(&str, Levels)>,
) -> Markup {
    let columns = across.1.labels.len();
    let rows = up.map_or(1, |(_, levels)| levels.labels.len());
    let mut cells = vec![Vec::new(); columns * rows];
    for &(set, observation) in &species.observations {
        cells[up.map_or(0, |(_, levels)| levels.of_set(set)) * columns + across.1.of_set(set)]
            .push(observation);
    }
    html! {
        table.heat {
            caption style=(species_style(&species.colour)) {
                h3 { (name(&species.name)) }
                @if let Some((key, _)) = up { "↑ " (key) }
            }
            tbody {
                @for (row, cells) in cells.chunks(columns).enumerate().rev() {
                    tr {
                        th scope="row" { @if let Some((_, levels)) = up { (levels.labels[row]) } }
                        @for observations in cells { (cell(SurvivalCurve::of(observations.iter().copied()))) }
                    }
                }
            }
            tfoot {
                tr { td {} @for label in &across.1.labels { th scope="col" { (label) } } }
                @if !across.0.is_empty() { tr { td {} td.axis colspan=(columns) { (across.0) " →" } } }
            }
        }
    }
}

fn cell(curve: Option<SurvivalCurve>) -> Markup {
    let Some(curve) = curve else { return html! { td.void title="no run" { "–" } } };
    let title =
        format!("died out in {} of {} runs", count(curve.extinctions as u64), count(curve.runs as u64));
    let shade = curve.is_complete.then_some(curve.last.share);
    html! {
        td.void[shade.is_none()].dark[shade >= Some(DARK)] style=[shade.map(|share| ramp(&SHADES, share))] title=(title) {
            b { (persistence(&curve)) }
            small { (interval(&curve)) }
        }
    }
}

pub(super) fn persistence(curve: &SurvivalCurve) -> String {
    format!("{}{}%", if curve.is_complete { "" } else { "≤ " }, percent(curve.last.share))
}

pub(super) fn interval(curve: &SurvivalCurve) -> String {
    let Estimate { low, high, .. } = curve.last;
    format!("{}–{}", percent(if curve.is_complete { low } else { 0.0 }), percent(high))
}

/// Only none and all are rounded to 0 and 100.
fn percent(share: f64) -> f64 {
    let rounded = (share * 100.0).round();
    if (1e-9..1.0 - 1e-9).contains(&share) { rounded.clamp(1.0, 99.0) } else { rounded }
}
