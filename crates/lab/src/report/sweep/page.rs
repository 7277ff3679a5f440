//! Lays out the report of a sweep.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{
    charts::{self, MAX_LINES},
    heat_map::{heat_map, interval, persistence},
    layout::{document, header, name, section, settings, species_style},
    numbers::{count, duration},
    results::{SpeciesRuns, SweepResults, UnfinishedRuns},
};
use crate::sweep::Length;

/// Along one side of a heat map.
const MAX_CELLS: usize = 24;
/// Bands are wide, so fewer of them than of lines can be told apart.
const MAX_BANDS: usize = 3;

pub(super) fn page(results: &SweepResults) -> Markup {
    // Those that never die out would only fill the page with 100%, unless there are no others.
    let any_dies_out = results.animals().iter().any(|one| one.extinctions() > 0);
    let mut at_risk: Vec<_> = results
        .animals()
        .iter()
        .filter(|one| one.extinctions() > 0 || (!any_dies_out && !results.design.is_model))
        .collect();
    at_risk.sort_by_cached_key(|one| Reverse(one.extinctions()));
    let body = html! {
        (facts(results))
        @if results.ok > 0 {
            @if !results.measures.is_empty() { (measures(results)) }
            @if !at_risk.is_empty() {
                (summary(results))
                (heat_maps(results, &at_risk))
                (survival(results, &at_risk))
            }
            @if results.species.iter().any(|species| !species.trajectories.is_empty()) { (populations(results)) }
        }
        (unfinished("Failed runs", &results.failed))
        (unfinished("Missing runs", &results.missing))
        (settings(&results.scenario))
    };
    document(&format!("A sweep of {}", results.design.name), body)
}

fn facts(results: &SweepResults) -> Markup {
    let design = results.design;
    let terms = &results.design.terms;
    let number = |number: usize| count(number as u64);
    let length = match terms.length {
        Length::Ticks(ticks) => format!("{} ticks", count(ticks)),
        Length::Seconds(seconds) => duration(seconds),
    };
    let facts = [
        ("Sets", Some(number(design.sets.len()))),
        ("Seeds", Some(number(design.seeds.len()))),
        ("Runs with a result", Some(format!("{} of {}", number(results.ok), number(design.runs().len())))),
        ("Length of a run", Some(length)),
        (
            "Stopped at the extinction of",
            Some(terms.stop_at_extinction.join(", ")).filter(|names| !names.is_empty()),
        ),
        ("Ecotone", Some(design.version.clone())),
    ];
    let notices = html! {
        @if results.failed.count + results.missing.count > 0 {
            p.notice {
                "Runs that have failed (" (number(results.failed.count)) ") or are missing ("
                (number(results.missing.count)) ") count neither as extinctions nor as survivors. They are listed at "
                "the end."
            }
        }
    };
    header("sweep", &design.name, &facts, notices)
}

fn measures(results: &SweepResults) -> Markup {
    let last_values = html! {
        @for (key, levels) in &results.groupings(MAX_CELLS) {
            div.thirds style=(species_style("#0072b2")) {
                @for measure in &results.measures {
                    figure { figcaption { b { (measure.name) } } (charts::last_values(measure, levels)) @if !key.is_empty() { p.under { (key) " →" } } }
                }
            }
        }
    };
    let over_time = html! {
        @for (key, levels) in &results.groupings(if results.keys.len() > 1 { MAX_BANDS } else { MAX_LINES }) {
            (charts::key(key, levels))
            div.thirds {
                @for measure in &results.measures {
                    figure { figcaption { b { (measure.name) } } (charts::measure_over_time(measure, levels, results.span_seconds)) }
                }
            }
        }
    };
    let mut note = "The median of the runs, within the 10th and 90th percentiles.".to_owned();
    if results.keys.len() > 1 || results.has_other_keys {
        note += " Each value of a setting pools all values of the others.";
    }
    html! {
        (section("Measures at the end", &note, last_values))
        (section("Measures over time", "The same, over simulated seconds. A model that has stopped itself keeps its last values.", over_time))
    }
}

fn summary(results: &SweepResults) -> Markup {
    let table = html! {
        table {
            thead { tr {
                th { "Species" } th { "Runs" } th { "Extinctions" } th { "Persistence" } th { "95% interval" }
                th { "Half are extinct at" }
            } }
            tbody {
                @for species in results.animals() {
                    @if let Some(curve) = species.curve(|_| true) {
                        tr style=(species_style(&species.colour)) {
                            th { (name(&species.name)) }
                            td { (count(curve.runs as u64)) }
                            td.extinct[curve.extinctions > 0] { (count(curve.extinctions as u64)) }
                            td { (persistence(&curve)) }
                            td { (interval(&curve)) }
                            td { (curve.median_seconds().map_or("–".into(), duration)) }
                        }
                    }
                }
            }
        }
    };
    let note = "Over all sets. Persistence is the Kaplan–Meier estimate of the share of runs in which a species lasts \
                to the end. It has ≤ where another's extinction stopped the last runs, or most runs, early.";
    section("Summary", note, table)
}

fn heat_maps(results: &SweepResults, at_risk: &[&SpeciesRuns]) -> Markup {
    let groupings = results.groupings(MAX_CELLS);
    let maps = html! {
        div.maps {
            @for species in at_risk {
                @if let [only] = &groupings[..] { (heat_map(species, only, None)) }
                @for (index, across) in groupings.iter().enumerate() {
                    @for up in &groupings[index + 1..] { (heat_map(species, across, Some(up))) }
                }
            }
        }
    };
    let mut note = "The share of runs in which a species lasts to the end, over its 95% interval.".to_owned();
    if !results.design.terms.stop_at_extinction.is_empty() && results.animals().len() > 1 {
        note += " A cell is grey where another's extinction stopped its last runs early.";
    }
    if groupings.len() > 2 || results.has_other_keys {
        note +=
            " A cell pools all values of the other settings; `ecotone report --by` picks which are drawn.";
    }
    section("Persistence", &note, maps)
}

fn survival(results: &SweepResults, at_risk: &[&SpeciesRuns]) -> Markup {
    let groupings = results.groupings(MAX_LINES);
    let curves = html! {
        @for species in at_risk {
            h3 style=(species_style(&species.colour)) { (name(&species.name)) }
            div.halves {
                @for (key, levels) in &groupings {
                    figure { (charts::survival(species, levels, results.span_seconds)) (charts::key(key, levels)) }
                }
            }
        }
    };
    let note = "The percentage of runs that still have the species, over simulated seconds, with its 95% interval. \
                Survivors are censored where their run ends.";
    section("Survival", note, curves)
}

fn populations(results: &SweepResults) -> Markup {
    let rows = html! {
        @for (key, levels) in &results.groupings(if results.keys.len() > 1 { MAX_BANDS } else { MAX_LINES }) {
            (charts::key(key, levels))
            div.thirds {
                @for species in results.species.iter().filter(|species| !species.trajectories.is_empty()) {
                    figure {
                        figcaption style=(species_style(&species.colour)) { (name(&species.name)) }
                        (charts::populations(species, levels, results.span_seconds))
                    }
                }
            }
        }
    };
    let mut note =
        "The median number alive, within the 10th and 90th percentiles, over simulated seconds.".to_owned();
    if results.has_short_runs {
        note += " A run that has stopped keeps its last count. A line is dotted once more than a tenth of its runs \
                 have stopped with the species alive, and ends once more than half have.";
    }
    if results.sampled < results.ok {
        note += &format!(" They are those of {} runs, drawn at random.", count(results.sampled as u64));
    }
    section("Populations", &note, rows)
}

fn unfinished(title: &str, runs: &UnfinishedRuns) -> Markup {
    html! {
        @if runs.count > 0 {
            details {
                summary { (title) " (" (count(runs.count as u64)) ")" }
                ul.runs { @for line in &runs.lines { li { (line) } } }
                @if runs.count > runs.lines.len() { p.note { "runs.csv has the others." } }
            }
        }
    }
}
