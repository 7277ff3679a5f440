//! What all reports have. `html!` escapes every text, and colours are rewritten, so results cannot bring markup.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// Out of 255. A species' colour that is paler is darkened to this, or its lines would vanish on the page.
const PALEST_LUMA: f64 = 160.0;
/// For a species whose colour is not `#RRGGBB`.
const SPECIES_GREY: u32 = 0x666666;
/// For a cause of death whose colour is not, or that the schema lacks.
const CAUSE_GREY: u32 = 0xb6c0bf;

pub(super) fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · Ecotone" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    }
}

/// Facts that have no value are left out.
pub(super) fn header(sort: &str, title: &str, facts: &[(&str, Option<String>)], notices: Markup) -> Markup {
    html! {
        header {
            p.eyebrow { "Ecotone " (sort) }
            h1 { (title) }
            dl {
                @for (name, value) in facts {
                    @if let Some(value) = value { div { dt { (name) } dd { (value) } } }
                }
            }
            (notices)
        }
    }
}

pub(super) fn section(title: &str, note: &str, content: Markup) -> Markup {
    html! { section { h2 { (title) } p.note { (note) } (content) } }
}

pub(super) fn settings(scenario: &str) -> Markup {
    html! { details { summary { "The scenario, with every setting" } pre { (scenario) } } }
}

/// With a dot in the colour of its surroundings.
pub(super) fn name(text: &str) -> Markup {
    html! { span.swatch {} b { (text) } }
}

/// The style that gives an element, and all within it, a species' colour.
pub(super) fn species_style(colour: &str) -> String {
    let [red, green, blue] = channels(colour, SPECIES_GREY);
    let shade = (PALEST_LUMA / (0.299 * red + 0.587 * green + 0.114 * blue)).min(1.0);
    colour_style([red, green, blue].map(|channel| channel * shade))
}

/// Likewise, for the colour of a bar, which is wide enough to need no darkening.
pub(super) fn bar_style(colour: &str) -> String {
    colour_style(channels(colour, CAUSE_GREY))
}

/// Red, green and blue, from 0 to 255.
fn channels(colour: &str, fallback: u32) -> [f64; 3] {
    let digits = colour.strip_prefix('#').filter(|digits| digits.len() == 6);
    let colour = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).unwrap_or(fallback);
    let [_, red, green, blue] = colour.to_be_bytes().map(f64::from);
    [red, green, blue]
}

/// Likewise, for the colour that lies `share` of the way along a ramp of `stops`.
pub(super) fn ramp(stops: &[u32], share: f64) -> String {
    let index = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let [from, to] =
        [index.floor(), index.ceil()].map(|stop| stops[stop as usize].to_be_bytes().map(f64::from));
    colour_style([1, 2, 3].map(|channel| from[channel] + (to[channel] - from[channel]) * index.fract()))
}

fn colour_style(channels: [f64; 3]) -> String {
    let [red, green, blue] = channels.map(|channel| channel as u8);
    format!("--colour:#{red:02x}{green:02x}{blue:02x}")
}
