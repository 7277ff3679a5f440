//! Ways to read pictures, and to make them.

use std::io::Cursor;

use ecotone_camera::{Picture, Thing};

pub type Colour = [u8; 3];

/// A picture with its JPEG decoded.
pub struct Photo {
    pub picture: Picture,
    pub width: usize,
    pub colours: Vec<Colour>,
}

impl Photo {
    pub fn new(picture: Picture) -> Self {
        let mut decoder = zune_jpeg::JpegDecoder::new(Cursor::new(&picture.jpeg));
        let colours = decoder.decode().unwrap().as_chunks().0.to_vec();
        let width = decoder.dimensions().unwrap().0;
        Self { picture, width, colours }
    }

    pub fn colour(&self, column: usize, row: usize) -> Colour {
        self.colours[row * self.width + column]
    }

    pub fn depth(&self, column: usize, row: usize) -> f32 {
        self.picture.depth[row * self.width + column]
    }

    pub fn thing(&self, column: usize, row: usize) -> &Thing {
        &self.picture.things[self.picture.ids[row * self.width + column] as usize]
    }

    pub fn find(&self, label: &str) -> Option<&Thing> {
        self.picture.things.iter().find(|thing| thing.label == label && thing.pixels > 0)
    }

    /// The colours of the pixels whose thing has this label.
    pub fn colours_of(&self, label: &str) -> impl Iterator<Item = Colour> {
        let pixels = self.picture.ids.iter().zip(&self.colours);
        pixels
            .filter(move |(id, _)| self.picture.things[**id as usize].label == label)
            .map(|(_, colour)| *colour)
    }

    /// The hue of each quarter of a thing, from the top left.
    pub fn hues_of(&self, label: &str) -> [Option<Colour>; 4] {
        let [left, top, right, bottom] = self.find(label).unwrap().bounds.map(|edge| edge as usize);
        let at = |low: usize, high: usize, half: usize| low + (high - low) * (1 + half) / 3;
        [0, 1, 2, 3].map(|n| hue(self.colour(at(left, right, n % 2), at(top, bottom, n / 2))))
    }

    /// The mean of the parts of those colours.
    pub fn brightness(&self, label: &str) -> f32 {
        let parts: Vec<f32> = self.colours_of(label).flatten().map(f32::from).collect();
        parts.iter().sum::<f32>() / parts.len() as f32
    }
}

pub const RED: Colour = [220, 0, 0];
pub const GREEN: Colour = [0, 220, 0];
pub const BLUE: Colour = [0, 0, 220];
pub const YELLOW: Colour = [220, 220, 0];
/// How [`quarters`] looks when it is upright and not mirrored.
pub const UPRIGHT: [Option<Colour>; 4] = [Some(RED), Some(GREEN), Some(BLUE), Some(YELLOW)];

/// Which of those four a colour is, however it is lit.
pub fn hue(colour: Colour) -> Option<Colour> {
    let most = colour.into_iter().max().unwrap().max(60);
    let pure = colour.map(|part| match u32::from(part) * 100 / u32::from(most) {
        0..45 => 0,
        70.. => 220,
        _ => 1,
    });
    [RED, GREEN, BLUE, YELLOW].into_iter().find(|&known| known == pure)
}

pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let pixels: Vec<u8> = (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

/// Red and green above, and blue and yellow below.
pub fn quarters(width: u32, height: u32) -> Vec<u8> {
    png(width, height, |x, y| {
        let [red, green, blue] = [RED, GREEN, BLUE, YELLOW][(2 * y / height * 2 + 2 * x / width) as usize];
        [red, green, blue, 255]
    })
}
