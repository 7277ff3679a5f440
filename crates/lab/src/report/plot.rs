//! Axes and paths in SVG. It knows nothing of runs.

use maud::{Markup, html};

use super::numbers::{label, round_step};

/// Room for the labels, in pixels.
const LEFT: f64 = 40.0;
const BOTTOM: f64 = 20.0;
const TOP: f64 = 8.0;
const RIGHT: f64 = 14.0;

/// A range of values with round marks on it.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
    /// Both sides of zero count something, so the labels have no sign.
    mirrored: bool,
    has_marks: bool,
}

impl Axis {
    /// From `low` to `high`, with at most `steps` steps of at least `finest`. It is at least one step long.
    pub fn new(low: f64, high: f64, steps: u32, finest: f64) -> Self {
        // A step that is lost in rounding would leave the axis without length.
        let step = round_step(((high - low) / f64::from(steps)).max(finest).max(high.abs() * 1e-9));
        Self { low, high: high.max(low + step), step, mirrored: false, has_marks: true }
    }

    /// Widened to end on marks.
    pub fn rounded(self) -> Self {
        let Self { low, high, step, .. } = self;
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, ..self }
    }

    pub fn mirrored(self) -> Self {
        Self { mirrored: true, ..self }
    }

    /// For an axis whose labels are not numbers.
    pub fn unmarked(self) -> Self {
        Self { has_marks: false, ..self }
    }

    fn share(self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    fn marks(self) -> impl Iterator<Item = (f64, String)> {
        let [first, last] = [(self.low / self.step - 1e-6).ceil(), (self.high / self.step + 1e-6).floor()];
        (first as i64..=last as i64).filter(move |_| self.has_marks).map(move |steps| {
            let value = steps as f64 * self.step;
            (value, label(if self.mirrored { value.abs() } else { value }))
        })
    }
}

/// For any measure. It starts from 0, unless the values keep well away from it.
pub(super) fn value_axis(low: f64, high: f64) -> Axis {
    let low = if low > 0.0 && low < 0.5 * high { 0.0 } else { low };
    Axis::new(low, high, 4, if low == high { low.abs().max(1.0) / 10.0 } else { f64::MIN_POSITIVE }).rounded()
}

/// One chart's frame, which turns values into pixels.
pub(super) struct Plot {
    pub width: f64,
    pub height: f64,
    pub across: Axis,
    pub up: Axis,
}

impl Plot {
    /// The chart with `marks` on its grid. `description` stands in for it where it cannot be seen.
    pub fn draw(&self, description: &str, marks: Markup) -> Markup {
        let Self { width, height, across, up } = *self;
        html! {
            svg viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(description) {
                @for (value, text) in up.marks() {
                    path.grid d=(self.path([(across.low, value), (across.high, value)])) {}
                    text.up x=(LEFT - 6.0) y=(self.y(value)) { (text) }
                }
                @for (value, text) in across.marks() {
                    path.mark d={ "M" (self.x(value)) " " (height - BOTTOM) "v4" } {}
                    text.across x=(self.x(value)) y=(height - 4.0) { (text) }
                }
                (marks)
            }
        }
    }

    /// Path data for a line through `points`. A single point shows as a dot if the line has round caps.
    pub fn path(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let pixels: Vec<_> =
            points.into_iter().map(|(x, y)| format!("{} {}", self.x(x), self.y(y))).collect();
        match pixels.as_slice() {
            [] => String::new(),
            [only] => format!("M{only}h0"),
            _ => format!("M{}", pixels.join(" ")),
        }
    }

    pub fn x(&self, value: f64) -> f64 {
        to_tenths(LEFT + self.across.share(value) * (self.width - LEFT - RIGHT))
    }

    pub fn y(&self, value: f64) -> f64 {
        to_tenths(self.height - BOTTOM - self.up.share(value) * (self.height - TOP - BOTTOM))
    }
}

fn to_tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
