//! [`Lanes`] on AVX2, with the instructions of its generation.

#![expect(unsafe_code, reason = "intrinsics need proof that the CPU has them")]

use std::arch::x86_64::*;

use super::{Job, LANES, Lanes, Row};

fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("popcnt")
}

/// Runs the job, or hands it back if this CPU lacks the instructions.
pub(super) fn run<J: Job>(job: J) -> Result<J::Output, J> {
    if is_supported() {
        Ok(Avx2::outlined(
            #[inline(always)]
            || job.run::<Avx2>(),
        ))
    } else {
        Err(job)
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

macro_rules! intrinsics {
    ($call:expr) => {
        // SAFETY: `Avx2` is private, and reaches other code only through `run`, after the check. The
        // intrinsics used here touch no memory.
        unsafe { $call }
    };
}

macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl std::ops::$operator for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(intrinsics!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

operators!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps, BitXor bitxor _mm256_xor_ps);
super::scalar_operators!(Avx2);

/// Methods that are one intrinsic, with the arguments viewed as the floats or integers that it takes.
macro_rules! methods {
    ($($method:ident($($argument:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $argument: Self)*) -> Self {
            Self::of(intrinsics!($intrinsic(self.view() $(, $argument.view())*)))
        }
    )*};
}

impl Avx2 {
    #[inline(always)]
    fn of(value: impl bytemuck::Pod) -> Self {
        Self(bytemuck::cast(value))
    }

    #[inline(always)]
    fn view<T: bytemuck::Pod>(self) -> T {
        bytemuck::cast(self.0)
    }

    /// Transposes the 4 by 4 matrix in the low halves, and the one in the high halves.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [__m256; 4]) -> [Self; 4] {
        let (ab_low, ab_high) = intrinsics!((_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)));
        let (cd_low, cd_high) = intrinsics!((_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d)));
        intrinsics!([
            Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
            Self(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
            Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
            Self(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
        ])
    }

    /// The low half of each, or the high half of each.
    #[inline(always)]
    fn halves<const WHICH: i32>(rows: &[Self; LANES]) -> [__m256; 4] {
        intrinsics!([
            _mm256_permute2f128_ps::<WHICH>(rows[0].0, rows[4].0),
            _mm256_permute2f128_ps::<WHICH>(rows[1].0, rows[5].0),
            _mm256_permute2f128_ps::<WHICH>(rows[2].0, rows[6].0),
            _mm256_permute2f128_ps::<WHICH>(rows[3].0, rows[7].0),
        ])
    }
}

impl Lanes for Avx2 {
    methods! {
        mul_add(factor, term) = _mm256_fmadd_ps;
        sqrt() = _mm256_sqrt_ps;
        floor() = _mm256_floor_ps;
        min(other) = _mm256_min_ps;
        max(other) = _mm256_max_ps;
        lt(other) = _mm256_cmp_ps::<_CMP_LT_OQ>;
        le(other) = _mm256_cmp_ps::<_CMP_LE_OQ>;
        same_bits(other) = _mm256_cmpeq_epi32;
        wrapping_add(other) = _mm256_add_epi32;
        to_float() = _mm256_cvtepi32_ps;
        to_integer() = _mm256_cvttps_epi32;
    }

    #[inline(never)]
    fn outlined<T>(work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi2,fma,popcnt")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        intrinsics!(with_features(work))
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsics!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load(row: Row) -> Self {
        Self::of(row)
    }

    #[inline(always)]
    fn store(self) -> Row {
        self.view()
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let [a, b, c, d] = Self::transpose_halves(Self::halves::<0x20>(&rows));
        let [e, f, g, h] = Self::transpose_halves(Self::halves::<0x31>(&rows));
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn greatest(self) -> f32 {
        let four =
            intrinsics!(_mm_max_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0)));
        let two = intrinsics!(_mm_max_ps(four, _mm_movehl_ps(four, four)));
        intrinsics!(_mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two))))
    }

    #[inline(always)]
    fn unless(self, mask: Self) -> Self {
        Self(intrinsics!(_mm256_andnot_ps(mask.0, self.0)))
    }

    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self(intrinsics!(_mm256_blendv_ps(if_clear.0, if_set.0, self.0)))
    }

    #[inline(always)]
    fn bits(self) -> u8 {
        intrinsics!(_mm256_movemask_ps(self.0)) as u8
    }

    #[inline(always)]
    fn wrapping_mul(self, factor: u32) -> Self {
        Self::of(intrinsics!(_mm256_mullo_epi32(self.view(), Self::word(factor).view())))
    }

    #[inline(always)]
    fn shift_right(self, places: u32) -> Self {
        Self::of(intrinsics!(_mm256_srlv_epi32(self.view(), Self::word(places).view())))
    }
}
