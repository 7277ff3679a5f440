//! Lays out the report of a sweep.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{
    charts::{self, MAX_LINES},
    heat_map::{heat_map, interval, persistence},
    layout::{coat, document, header, name, section, settings},
    numbers::{count, duration},
    study::{Species, Study, Unfinished},
};
use crate::sweep::Length;

/// Along one side of a heat map.
const MAX_CELLS: usize = 24;
/// Bands are wide, so fewer of them than of lines can be told apart.
const MAX_BANDS: usize = 3;

pub(super) fn page(study: &Study) -> Markup {
    // Those that never die out would only fill the page with 100%, unless there are no others.
    let any_dies_out = study.animals().iter().any(|one| one.extinctions() > 0);
    let mut at_risk: Vec<_> =
        study.animals().iter().filter(|one| one.extinctions() > 0 || !any_dies_out).collect();
    at_risk.sort_by_cached_key(|one| Reverse(one.extinctions()));
    let body = html! {
        (facts(study))
        @if study.ok > 0 {
            @if !at_risk.is_empty() {
                (summary(study))
                (heat_maps(study, &at_risk))
                (survival(study, &at_risk))
            }
            (populations(study))
        }
        (unfinished("Failed runs", &study.failed))
        (unfinished("Missing runs", &study.missing))
        (settings(&study.scenario))
    };
    document(&format!("A sweep of {}", study.design.name), body)
}

fn facts(study: &Study) -> Markup {
    let (design, terms) = (study.design, &study.design.terms);
    let number = |number: usize| count(number as u64);
    let length = match terms.length {
        Length::Ticks(ticks) => format!("{} ticks", count(ticks)),
        Length::Seconds(seconds) => duration(seconds),
    };
    let facts = [
        ("Sets", Some(number(design.sets.len()))),
        ("Seeds", Some(number(design.seeds.len()))),
        ("Runs with a result", Some(format!("{} of {}", number(study.ok), number(design.runs().len())))),
        ("Length of a run", Some(length)),
        (
            "Stopped at the extinction of",
            Some(terms.stop_at_extinction.join(", ")).filter(|names| !names.is_empty()),
        ),
        ("Ecotone", Some(design.version.clone())),
    ];
    let notices = html! {
        @if study.failed.count + study.missing.count > 0 {
            p.notice {
                "Runs that have failed (" (number(study.failed.count)) ") or are missing ("
                (number(study.missing.count)) ") count neither as extinctions nor as survivors. They are listed at "
                "the end."
            }
        }
    };
    header("sweep", &design.name, &facts, notices)
}

fn summary(study: &Study) -> Markup {
    let table = html! {
        table {
            thead { tr {
                th { "Species" } th { "Runs" } th { "Extinctions" } th { "Persistence" } th { "95% interval" }
                th { "Half are extinct at" }
            } }
            tbody {
                @for species in study.animals() {
                    @if let Some(curve) = species.curve(|_| true) {
                        tr style=(coat(&species.colour)) {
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

fn heat_maps(study: &Study, at_risk: &[&Species]) -> Markup {
    let groupings = study.groupings(MAX_CELLS);
    let maps = html! {
        div.maps {
            @for species in at_risk {
                @if let [only] = &groupings[..] { (heat_map(species, only, None)) }
                @for (place, across) in groupings.iter().enumerate() {
                    @for up in &groupings[place + 1..] { (heat_map(species, across, Some(up))) }
                }
            }
        }
    };
    let mut note = "The share of runs in which a species lasts to the end, over its 95% interval.".to_owned();
    if !study.design.terms.stop_at_extinction.is_empty() && study.animals().len() > 1 {
        note += " A cell is grey where another's extinction stopped its last runs early.";
    }
    if groupings.len() > 2 || study.has_other_keys {
        note +=
            " A cell pools all values of the other settings; `ecotone report --by` picks which are drawn.";
    }
    section("Persistence", &note, maps)
}

fn survival(study: &Study, at_risk: &[&Species]) -> Markup {
    let groupings = study.groupings(MAX_LINES);
    let curves = html! {
        @for species in at_risk {
            h3 style=(coat(&species.colour)) { (name(&species.name)) }
            div.halves {
                @for (key, levels) in &groupings {
                    figure { (charts::survival(species, levels, study.span_seconds)) (charts::key(key, levels)) }
                }
            }
        }
    };
    let note = "The percentage of runs that still have the species, over simulated seconds, with its 95% interval. \
                Survivors are censored where their run ends.";
    section("Survival", note, curves)
}

fn populations(study: &Study) -> Markup {
    let rows = html! {
        @for (key, levels) in &study.groupings(if study.keys.len() > 1 { MAX_BANDS } else { MAX_LINES }) {
            (charts::key(key, levels))
            div.thirds {
                @for species in study.species.iter().filter(|species| !species.courses.is_empty()) {
                    figure {
                        figcaption style=(coat(&species.colour)) { (name(&species.name)) }
                        (charts::populations(species, levels, study.span_seconds))
                    }
                }
            }
        }
    };
    let mut note =
        "The median number alive, within the 10th and 90th percentiles, over simulated seconds.".to_owned();
    if study.has_short_runs {
        note += " A run that has stopped keeps its last count. A line is dotted once more than a tenth of its runs \
                 have stopped with the species alive, and ends once more than half have.";
    }
    if study.sampled < study.ok {
        note += &format!(" They are those of {} runs, drawn at random.", count(study.sampled as u64));
    }
    section("Populations", &note, rows)
}

fn unfinished(title: &str, runs: &Unfinished) -> Markup {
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
