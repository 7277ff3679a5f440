//! Smooths the edges of a shaded picture, and encodes it as JPEG.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use crate::frame::Frame;

const QUALITY: u8 = 85;

/// Returns four bytes a pixel. A pixel on the edge between two faces is blended with its neighbours, which hides jagged
/// steps.
pub(crate) fn antialiased(frame: &Frame, colours: &[u32]) -> Vec<[u8; 4]> {
    let width = frame.lens.width;
    let mut bytes: Vec<_> = colours.iter().map(|colour| colour.to_le_bytes()).collect();
    if width <= 2 || colours.len() < 2 * width {
        return bytes;
    }
    let count = colours.len() - 2 * width;
    let mean = |a: u32, b: u32| (a & b).wrapping_add((a ^ b) >> 1 & 0x7f7f_7f7f);
    let starts = [width, width - 1, width + 1, 0, 2 * width];
    let [own, left, right, above, below] = starts.map(|start| &colours[start..][..count]);
    let faces = starts.map(|start| &frame.canvas.faces()[start..][..count]);
    for (pixel, out) in bytes[width..][..count].iter_mut().enumerate() {
        let differs = |side: usize| faces[side][pixel].to_bits() != faces[0][pixel].to_bits();
        let blurred =
            mean(own[pixel], mean(mean(left[pixel], right[pixel]), mean(above[pixel], below[pixel])));
        // The corner of a step has another face both beside it and above or below it.
        let beside = differs(1) | differs(2);
        let upright = differs(3) | differs(4);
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
