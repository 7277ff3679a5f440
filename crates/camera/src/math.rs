//! Rounding, clamping and mixing, quick enough for every pixel.

/// Adding this leaves a float no bits for a fraction. That rounds it, which plain x86-64 has no instruction for.
pub(crate) const ROUNDING_BIAS: f32 = 12_582_912.0;

/// Rounds up a number within four million of 0. Others give an arbitrary result.
#[inline]
pub(crate) fn ceiling(value: f32) -> i32 {
    let shifted = value + ROUNDING_BIAS;
    let nearest = shifted.to_bits().wrapping_sub(ROUNDING_BIAS.to_bits());
    nearest.wrapping_add(u32::from(shifted - ROUNDING_BIAS < value)) as i32
}

/// The whole part, rounded down, and the rest. It has the range of [`ceiling`].
#[inline]
pub(crate) fn floor_and_fraction(value: f32) -> (i32, f32) {
    let whole = ceiling(-value).wrapping_neg();
    (whole, value - whole as f32)
}

/// Like `clamp`, but it never panics, and NaN gives `low`.
#[inline]
pub(crate) fn clamp_or_low(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

#[inline]
pub(crate) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
