//! The second pass: gives each pixel its colour, and makes a JPEG file of them.

use std::sync::Arc;

use ecotone_contract::internal::Scenery;
use glam::{Mat3A, Vec3A};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use crate::{
    colour::{pack, unpack},
    draw::Ball,
    frame::{Detail, Frame, Look, Pattern, WATER},
    gallery::Gallery,
    land::{Land, Soil},
    shadow::Sheet,
    texture::Texture,
};

const QUALITY: u8 = 85;
/// A fruit that is narrower, in pixels, shows its folder's first picture, so that a wide view reads few files.
const TINY_FRUIT: f32 = 3.0;

/// What pixels take their colours from, besides the frame.
pub(crate) struct Palette<'a> {
    pub(crate) land: &'a Land,
    pub(crate) shadows: Option<&'a Sheet>,
    pub(crate) gallery: &'a Gallery,
    pub(crate) scenery: &'a Scenery,
}

impl Palette<'_> {
    /// A fruit's picture, and the level of it to use.
    fn peel(&self, ball: &Ball) -> (Arc<Texture>, usize) {
        let picture = self.scenery.picture_of(ball.object, ball.fruit);
        let picture = picture.map(|(set, file)| (set, if ball.pixels < TINY_FRUIT { 0 } else { file }));
        let texture = self.gallery.get(self.scenery, picture, ball.pixels);
        let level = texture.level(1.0 / ball.pixels);
        (texture, level)
    }
}

/// The packed colours, row by row. Pixels of a flat world that turn out to be water are given that face.
pub(crate) fn colours(frame: &mut Frame, palette: &Palette) -> Vec<u32> {
    let Frame { lens, lighting, canvas, faces, details, balls, writings, .. } = frame;
    let mut soil = Soil::new(palette.land, lighting, lens);
    let mut peels = vec![None; balls.len()];
    let mut colours = vec![0; lens.width * lens.height];
    for (row, line) in colours.chunks_exact_mut(lens.width).enumerate() {
        for (column, packed) in line.iter_mut().enumerate() {
            let pixel = row * lens.width + column;
            let look = faces[canvas.face(pixel)].look;
            if let Look::Flat(flat) = look {
                *packed = flat;
                continue;
            }
            let (ray, nearness) = (lens.ray(column, row), canvas.nearness(pixel));
            let depth = 1.0 / nearness;
            let offset = ray * depth;
            let colour = match look {
                Look::Sky | Look::Flat(_) => {
                    *packed = pack(lighting.sky(ray));
                    continue;
                }
                Look::Ground => {
                    let shadow = palette.shadows.map_or(0.0, |sheet| sheet.shade(offset));
                    soil.ground(offset, depth, shadow).unwrap_or_else(|| {
                        canvas.set(pixel, nearness, WATER);
                        soil.water(offset, depth)
                    })
                }
                Look::Water => soil.water(offset, depth),
                Look::Ball(ball) => {
                    let (ball, peel) = (&balls[ball as usize], &mut peels[ball as usize]);
                    let (texture, level) = peel.get_or_insert_with(|| palette.peel(ball));
                    ball.colour(offset, texture, *level, lighting)
                }
                Look::Detail(detail) => {
                    let Detail { weights, colours: [a, b, c], places, footprint, pattern } =
                        &details[detail as usize];
                    let weights = weights.at(column, row);
                    let place = places[0] * weights.x + places[1] * weights.y + places[2] * weights.z;
                    let pattern = match pattern {
                        Pattern::None => Vec3A::ONE,
                        Pattern::Texture(skin) => unpack(skin.sample(place, footprint * depth)),
                        Pattern::Writing(writing) => writings[*writing].colour(place, footprint * depth),
                    };
                    Mat3A::from_cols(*a, *b, *c) * weights * pattern
                }
            };
            *packed = pack(lighting.hazed(colour, depth));
        }
    }
    colours
}

/// Four bytes a pixel. One on the edge between two faces takes some of its neighbours' colours, which hides steps.
pub(crate) fn softened(frame: &Frame, colours: &[u32]) -> Vec<[u8; 4]> {
    let width = frame.lens.width;
    let mut bytes: Vec<_> = colours.iter().map(|colour| colour.to_le_bytes()).collect();
    let Some(count) = colours.len().checked_sub(2 * width).filter(|_| width > 2) else { return bytes };
    let mean = |a: u32, b: u32| (a & b).wrapping_add((a ^ b) >> 1 & 0x7f7f_7f7f);
    let starts = [width, width - 1, width + 1, 0, 2 * width];
    let [own, left, right, above, below] = starts.map(|start| &colours[start..][..count]);
    let faces = starts.map(|start| &frame.canvas.faces()[start..][..count]);
    for (pixel, out) in bytes[width..][..count].iter_mut().enumerate() {
        let differs = |side: usize| faces[side][pixel].to_bits() != faces[0][pixel].to_bits();
        let blurred =
            mean(own[pixel], mean(mean(left[pixel], right[pixel]), mean(above[pixel], below[pixel])));
        // The corner of a step has another face both beside it and above or below it.
        let (beside, upright) = (differs(1) | differs(2), differs(3) | differs(4));
        let edge = if beside & upright { blurred } else { mean(own[pixel], blurred) };
        *out = if beside | upright { edge } else { own[pixel] }.to_le_bytes();
    }
    // The ends of a row are not beside those of the next.
    for pixel in (0..colours.len()).step_by(width).flat_map(|first| [first, first + width - 1]) {
        bytes[pixel] = colours[pixel].to_le_bytes();
    }
    bytes
}

pub(crate) fn jpeg(pixels: &[[u8; 4]], width: usize, height: usize) -> Vec<u8> {
    let mut file = Vec::with_capacity(pixels.len() / 4);
    let mut encoder = Encoder::new(&mut file, QUALITY);
    encoder.set_sampling_factor(SamplingFactor::F_2_2);
    encoder
        .encode(pixels.as_flattened(), width as u16, height as u16, ColorType::Rgba)
        .expect("a lens has sides that JPEG allows, and memory can be written");
    file
}
