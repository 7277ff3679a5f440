//! What a screen shows: a label on a band, and text below it.

use font8x8::{BASIC_FONTS, BLOCK_FONTS, BOX_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::{Vec2, Vec3A};

use crate::{
    colour::hex,
    math::{clamp_or_low, floor_and_fraction, lerp},
};

const MAX_CHARACTERS: usize = 256;
/// The height of a line in dots. A glyph is 8 by 8.
const LINE_HEIGHT: usize = 10;
/// The share of the screen's height that a label has when there is text too.
const LABEL_SHARE: f32 = 0.32;
const MISSING_GLYPH: Glyph = [0x7e, 0x42, 0x42, 0x42, 0x42, 0x42, 0x7e, 0];

/// Rows from the top, with the left dot in the lowest bit.
type Glyph = [u8; 8];

pub(crate) struct ScreenText {
    label: TextBlock,
    text: TextBlock,
    /// Where the label's band ends, from 0 at the top to 1.
    divide: f32,
}

/// Centred lines, as large as fit.
struct TextBlock {
    lines: Vec<Vec<Glyph>>,
    /// Its middle on the screen, and how many dots would span the screen.
    centre: Vec2,
    dots: Vec2,
}

impl ScreenText {
    /// `aspect` is the screen's width over its height.
    pub(crate) fn new(label: &str, text: &str, aspect: f32) -> Self {
        let divide = match (label.is_empty(), text.is_empty()) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            (false, false) => LABEL_SHARE,
        };
        Self {
            label: TextBlock::new(label, aspect, 0.0, divide),
            text: TextBlock::new(text, aspect, divide, 1.0),
            divide,
        }
    }

    /// The colour of a pixel that covers `footprint` of the screen's side.
    pub(crate) fn colour(&self, at: Vec2, footprint: f32) -> Vec3A {
        if at.y < self.divide {
            hex(0x17406b).lerp(Vec3A::ONE, self.label.ink(at, footprint))
        } else {
            hex(0xf4f6ee).lerp(hex(0x14181c), self.text.ink(at, footprint))
        }
    }
}

impl TextBlock {
    fn new(text: &str, aspect: f32, top: f32, bottom: f32) -> Self {
        let text: Vec<char> = text.chars().take(MAX_CHARACTERS).collect();
        // The size of a dot, where the screen's height is 1.
        let dot = |lines: &[&[char]]| {
            let longest = lines.iter().map(|line| line.len()).max().unwrap_or(0).max(1);
            let tall = (bottom - top) * 0.86 / (lines.len().max(1) * LINE_HEIGHT) as f32;
            tall.min(aspect * 0.92 / (longest * 8) as f32)
        };
        // A short word is never broken to gain size.
        let word =
            text.split(|letter| letter.is_whitespace()).map(<[char]>::len).max().unwrap_or(0).clamp(1, 20);
        let layouts = (word..=text.len().clamp(word, 48)).map(|columns| wrap(&text, columns));
        let best = layouts.max_by(|a, b| dot(a).total_cmp(&dot(b))).unwrap_or_default();
        Self {
            dots: Vec2::new(aspect, 1.0) / dot(&best),
            lines: best.iter().map(|line| line.iter().copied().map(glyph).collect()).collect(),
            centre: Vec2::new(0.5, (top + bottom) / 2.0),
        }
    }

    /// How much of the pixel is covered by ink, from 0 to 1.
    fn ink(&self, at: Vec2, footprint: f32) -> f32 {
        let at = (at - self.centre) * self.dots
            + Vec2::new(0.0, (self.lines.len() * LINE_HEIGHT) as f32 / 2.0 - 1.5);
        let size = footprint * self.dots.min_element();
        if size > 1.5 {
            let corners = [(-0.3, -0.1), (0.1, -0.3), (0.3, 0.1), (-0.1, 0.3)];
            return corners.iter().map(|&(x, y)| self.blurred(at + Vec2::new(x, y) * size)).sum::<f32>()
                / 4.0;
        }
        // Seen closely, the blur is sharpened again, which rounds the dots into strokes.
        clamp_or_low((self.blurred(at) - 0.45) / clamp_or_low(size, 0.02, 0.9) + 0.5, 0.0, 1.0)
    }

    fn blurred(&self, at: Vec2) -> f32 {
        let (x, across) = floor_and_fraction(clamp_or_low(at.x, -1e4, 1e4));
        let (y, down) = floor_and_fraction(clamp_or_low(at.y - 0.5, -1e4, 1e4));
        let row = |y| lerp(self.dot(x - 1, y), self.dot(x, y), across);
        lerp(row(y), row(y + 1), down)
    }

    /// Columns count from the middle, and rows from the top.
    fn dot(&self, x: i32, y: i32) -> f32 {
        let bit = || {
            let y = usize::try_from(y).ok()?;
            let line = self.lines.get(y / LINE_HEIGHT)?;
            let x = usize::try_from(x + line.len() as i32 * 4).ok()?;
            Some(line.get(x / 8)?.get(y % LINE_HEIGHT)? >> (x % 8) & 1)
        };
        bit().unwrap_or(0).into()
    }
}

/// Breaks at line ends, and at spaces where it can.
fn wrap(text: &[char], columns: usize) -> Vec<&[char]> {
    let mut lines = Vec::new();
    for mut rest in text.split(|&letter| letter == '\n') {
        while rest.len() > columns {
            let space = rest[..=columns].iter().rposition(|letter| letter.is_whitespace());
            lines.push(&rest[..space.unwrap_or(columns)]);
            rest = &rest[space.map_or(columns, |space| space + 1)..];
        }
        lines.push(rest);
    }
    lines
}

fn glyph(character: char) -> Glyph {
    let fonts: [&dyn UnicodeFonts; 6] =
        [&BASIC_FONTS, &LATIN_FONTS, &GREEK_FONTS, &HIRAGANA_FONTS, &BOX_FONTS, &BLOCK_FONTS];
    fonts.iter().find_map(|font| font.get(character)).unwrap_or(MISSING_GLYPH)
}

#[cfg(test)]
mod tests {
    use super::{MISSING_GLYPH, ScreenText, glyph};

    #[test]
    fn readings_break_between_words() {
        let lines = ScreenText::new("probe", "19.40°C 55.0%", 1.6).text.lines;
        assert_eq!(lines, ["19.40°C", "55.0%"].map(|line| line.chars().map(glyph).collect::<Vec<_>>()));
    }

    #[test]
    fn only_letters_that_the_font_lacks_are_boxes() {
        assert!("°µñÇΩ".chars().all(|character| glyph(character) != MISSING_GLYPH));
        assert_eq!(glyph('橙'), MISSING_GLYPH);
    }
}
