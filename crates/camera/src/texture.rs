//! Mipmapped textures.

use glam::Vec2;

use crate::{
    colour::{blend, gather, spread},
    decode::Image,
    math::floor_and_fraction,
};

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone)]
struct MipLevel {
    /// Powers of two.
    width: usize,
    height: usize,
    texels: Vec<u32>,
}

/// A picture, and ever smaller copies of it down to one texel.
pub(crate) struct Texture {
    levels: Vec<MipLevel>,
}

impl Texture {
    /// `longest` is a power of two.
    pub(crate) fn new(image: &Image, longest: usize) -> Self {
        let [width, height] = [image.width, image.height].map(|side| side.next_power_of_two().min(longest));
        Self::from_level(MipLevel {
            width,
            height,
            texels: image.resized([0, 0, image.width, image.height], width, height),
        })
    }

    /// A texture of the largest square in the middle of an image.
    pub(crate) fn square(image: &Image, longest: usize) -> Self {
        let kept = image.width.min(image.height);
        let side = kept.next_power_of_two().min(longest);
        let part = [(image.width - kept) / 2, (image.height - kept) / 2, kept, kept];
        Self::from_level(MipLevel { width: side, height: side, texels: image.resized(part, side, side) })
    }

    pub(crate) fn plain(packed: u32) -> Self {
        Self::from_level(MipLevel { width: 1, height: 1, texels: vec![packed] })
    }

    fn from_level(first: MipLevel) -> Self {
        let mut levels = vec![first];
        while let Some(level) = levels.last()
            && level.texels.len() > 1
        {
            levels.push(level.halved());
        }
        Self { levels }
    }

    /// A copy without the levels that are wider than `longest`.
    pub(crate) fn shrunk(&self, longest: usize) -> Self {
        Self { levels: self.levels.iter().filter(|level| level.width <= longest).cloned().collect() }
    }

    /// The level for a pixel that covers this share of the texture's side.
    #[inline]
    pub(crate) fn level(&self, footprint: f32) -> usize {
        let texels = footprint * self.levels[0].width.max(self.levels[0].height) as f32;
        ((texels * 1.2) as u32).max(1).ilog2().min(self.levels.len() as u32 - 1) as usize
    }

    /// The packed colour at coordinates from (0, 0), the top left corner, to (1, 1).
    #[inline]
    pub(crate) fn sample(&self, at: Vec2, level: usize, wrap: [Wrap; 2]) -> u32 {
        let MipLevel { width, height, texels } = &self.levels[level];
        let pair = |at: f32, side: usize, wrap: Wrap| {
            let (first, share) = floor_and_fraction(at * side as i32 as f32 - 0.5);
            let side = side as i32;
            (wrap.apply(first, side), wrap.apply(first.wrapping_add(1), side), (share * 256.0) as u8)
        };
        let (left, right, across) = pair(at.x, *width, wrap[0]);
        let (top, bottom, down) = pair(at.y, *height, wrap[1]);
        let row = |row: usize| {
            blend(spread(texels[row * width + left]), spread(texels[row * width + right]), across.into())
        };
        gather(blend(row(top), row(bottom), down.into()))
    }
}

impl Wrap {
    #[inline]
    fn apply(self, texel: i32, side: i32) -> usize {
        (match self {
            Self::Mirror if texel & side != 0 => !texel & (side - 1),
            Self::Repeat | Self::Mirror => texel & (side - 1),
            Self::Clamp => texel.max(0).min(side - 1),
        }) as usize
    }
}

impl MipLevel {
    fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let at = |x: usize, y: usize| {
            spread(self.texels[y.min(self.height - 1) * self.width + x.min(self.width - 1)])
        };
        let mean = |x, y| {
            gather((at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1) + spread(0x0202_0202)) >> 2)
        };
        let texels = (0..height).flat_map(|y| (0..width).map(move |x| mean(x * 2, y * 2))).collect();
        Self { width, height, texels }
    }
}
