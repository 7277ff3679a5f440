//! Rounding, clamping and mixing, quick enough for every pixel.

/// Adding this leaves a float no bits for a fraction. That rounds it, which plain x86-64 has no instruction for.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// For numbers within four million of 0. Others give some number.
#[inline]
pub(crate) fn ceiling(value: f32) -> i32 {
    let shifted = value + ROUNDER;
    let nearest = shifted.to_bits().wrapping_sub(ROUNDER.to_bits());
    nearest.wrapping_add(u32::from(shifted - ROUNDER < value)) as i32
}

/// The whole part, rounded down, and the rest. It has the range of [`ceiling`].
#[inline]
pub(crate) fn split(value: f32) -> (i32, f32) {
    let whole = ceiling(-value).wrapping_neg();
    (whole, value - whole as f32)
}

/// Like `clamp`, but it never panics, and NaN gives `low`.
#[inline]
pub(crate) fn within(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

#[inline]
pub(crate) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
