//! Raw heights from a PNG picture: black is 0, white is 1, and the top is north.

use std::{error::Error, fs::File, io::BufReader, path::Path};

use ecotone_flock::internal::can_allocate;
use png::{BitDepth, Decoder, Limits, Transformations};

use super::Raster;
use crate::scenario::SettingError;

const MAX_PICTURE_BYTES: usize = 512 << 20;

/// The picture, stretched to the size of the map.
pub(super) fn read(path: &Path, [width, depth]: [u32; 2]) -> Result<Raster<f32>, SettingError> {
    let picture = brightness(path).map_err(|error| {
        let problem = format!("is not usable: cannot read {} as a PNG picture: {error}", path.display());
        SettingError::new("terrain.height_map", problem)
    })?;
    let mut raw = Raster::filled(width as usize, depth as usize, 0.0);
    // The two pixels on either side of a tile's middle, and how far it is towards the second.
    let between = |tile: usize, tiles: usize, pixels: usize| {
        let at = ((tile as f64 + 0.5) * pixels as f64 / tiles as f64 - 0.5).clamp(0.0, (pixels - 1) as f64);
        (at as usize, (at as usize + 1).min(pixels - 1), at.fract() as f32)
    };
    for tile in raw.tiles() {
        let (left, right, east) = between(tile.x as usize, raw.width, picture.width);
        let (top, bottom, south) = between(raw.depth - 1 - tile.z as usize, raw.depth, picture.depth);
        let [upper, lower] = [top, bottom].map(|line| {
            let pixels = &picture.values[line * picture.width..];
            pixels[left] + (pixels[right] - pixels[left]) * east
        });
        raw.set(tile, upper + (lower - upper) * south);
    }
    Ok(raw)
}

/// The mean of each pixel's colours, top line first.
fn brightness(path: &Path) -> Result<Raster<f32>, Box<dyn Error>> {
    let limits = Limits { bytes: MAX_PICTURE_BYTES };
    let mut decoder = Decoder::new_with_limits(BufReader::new(File::open(path)?), limits);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let size = reader.output_buffer_size().filter(|&size| size <= MAX_PICTURE_BYTES);
    let size = size.ok_or("it holds more than 512 MiB of pixels")?;
    let (width, depth) = reader.info().size();
    let needed = size as u64 + u64::from(width) * u64::from(depth) * size_of::<f32>() as u64;
    if !can_allocate(needed) {
        let megabytes = needed.div_ceil(1_000_000);
        return Err(format!("it needs {megabytes} MB of memory, which this process cannot get").into());
    }
    let mut bytes = vec![0; size];
    let frame = reader.next_frame(&mut bytes)?;

    let sample_bytes = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let samples = frame.color_type.samples();
    let colours = if samples >= 3 { 3 } else { 1 };
    // An 8-bit sample read twice is the same shade in 16 bits.
    let shade =
        |sample: &[u8]| f32::from(u16::from_be_bytes([sample[0], sample[sample_bytes - 1]])) / 65_535.0;
    let values = bytes[..frame.buffer_size()]
        .chunks_exact(samples * sample_bytes)
        .map(|pixel| pixel.chunks_exact(sample_bytes).take(colours).map(shade).sum::<f32>() / colours as f32)
        .collect();
    Ok(Raster { width: frame.width as usize, depth: frame.height as usize, values })
}
