//! Reads JPEG and PNG files.

use std::{fs, io::Cursor, panic, path::Path};

use zune_jpeg::{
    JpegDecoder,
    zune_core::{colorspace::ColorSpace, options::DecoderOptions},
};

const MAX_PIXELS: usize = 50_000_000;
const MAX_SIDE: usize = 16_384;

/// A decoded image, with at least one pixel.
pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// 1 for grey, 2 for grey and opacity, 3 for colour, and 4 for colour and opacity.
    channels: usize,
    bytes: Vec<u8>,
}

/// Reads a plain file of at most `limit` bytes. A device or a pipe might never end.
pub(crate) fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    let facts = fs::metadata(path).map_err(|error| error.to_string())?;
    if !facts.is_file() {
        return Err("it is not a plain file".into());
    }
    if facts.len() > limit as u64 {
        return Err(format!("it has {} bytes, and there is room for {limit}", facts.len()));
    }
    fs::read(path).map_err(|error| error.to_string())
}

impl Image {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let decode = match bytes {
            [0xff, 0xd8, ..] => Self::from_jpeg,
            [0x89, b'P', b'N', b'G', ..] => Self::from_png,
            _ => return Err("it is neither JPEG nor PNG".into()),
        };
        // The decoders are not ours, and one bad file must not take a camera down.
        let image = panic::catch_unwind(|| decode(bytes)).map_err(|_| "it is damaged")??;
        if image.bytes.len() < image.width * image.height * image.channels {
            return Err("it has too few pixels".into());
        }
        Ok(image)
    }

    fn from_jpeg(bytes: &[u8]) -> Result<Self, String> {
        let options = DecoderOptions::default()
            .jpeg_set_out_colorspace(ColorSpace::RGB)
            .set_max_width(MAX_SIDE)
            .set_max_height(MAX_SIDE);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
        let cause = |error: zune_jpeg::errors::DecodeErrors| error.to_string().trim().to_owned();
        decoder.decode_headers().map_err(cause)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        check_size(width, height)?;
        Ok(Self { width, height, channels: 3, bytes: decoder.decode().map_err(cause)? })
    }

    fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
        check_size(reader.info().width as usize, reader.info().height as usize)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes).map_err(|error| error.to_string())?;
        let (width, height) = (frame.width as usize, frame.height as usize);
        check_size(width, height)?;
        Ok(Self { width, height, channels: frame.color_type.samples(), bytes })
    }

    /// Resizes the part with this left, top, width and height, and returns its packed colours. Each is the mean of the
    /// pixels that it covers.
    pub(crate) fn resized(&self, part: [usize; 4], width: usize, height: usize) -> Vec<u32> {
        let (columns, rows) = (shares(part[0], part[2], width), shares(part[1], part[3], height));
        let mut texels = Vec::with_capacity(width * height);
        let mut line = vec![0.0_f32; self.width * self.channels];
        for (top, weights) in &rows {
            line.fill(0.0);
            for (row, weight) in self.bytes.chunks_exact(line.len()).skip(*top).zip(weights) {
                for (sum, &byte) in line.iter_mut().zip(row) {
                    *sum += f32::from(byte) * weight;
                }
            }
            texels.extend(columns.iter().map(|(left, weights)| {
                let mut sums = [0.5; 4];
                for (pixel, weight) in line[left * self.channels..].chunks_exact(self.channels).zip(weights) {
                    for (sum, part) in sums.iter_mut().zip(pixel) {
                        *sum += part * weight;
                    }
                }
                let [a, b, c, d] = sums.map(|sum| sum as u8);
                u32::from_le_bytes(
                    [[a, a, a, 255], [a, a, a, b], [a, b, c, 255], [a, b, c, d]][self.channels - 1],
                )
            }));
        }
        texels
    }
}

/// For each of `count` equal pieces of `length` pixels from `start`: its first pixel, and the weight of each.
fn shares(start: usize, length: usize, count: usize) -> Vec<(usize, Vec<f32>)> {
    let piece = |piece: usize| {
        // In units of 1 ÷ `count` of a pixel.
        let (from, to) = (piece * length, (piece + 1) * length);
        let overlap =
            |pixel: usize| (to.min((pixel + 1) * count) - from.max(pixel * count)) as f32 / length as f32;
        (start + from / count, (from / count..to.div_ceil(count)).map(overlap).collect())
    };
    (0..count).map(piece).collect()
}

fn check_size(width: usize, height: usize) -> Result<(), String> {
    if width.max(height) > MAX_SIDE || !(1..=MAX_PIXELS).contains(&(width * height)) {
        return Err(format!(
            "it is {width} by {height} pixels; the limits are {MAX_SIDE} a side and {MAX_PIXELS} in all"
        ));
    }
    Ok(())
}
