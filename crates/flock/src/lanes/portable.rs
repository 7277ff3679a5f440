//! [`Lanes`] in plain Rust. It defines what each operation means.

use super::{LANES, Lanes, Row};

#[derive(Clone, Copy)]
pub(crate) struct Portable([f32; LANES]);

/// An array with a value for each lane. Spelt out, it compiles much faster than `array::from_fn`.
macro_rules! each {
    ($lane:ident => $value:expr) => {
        each!($lane => $value; 0 1 2 3 4 5 6 7)
    };
    ($lane:ident => $value:expr; $($index:literal)*) => {
        [$({
            let $lane = $index;
            $value
        }),*]
    };
}

impl Portable {
    #[inline(always)]
    fn floats(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(each!(lane => combine(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn integers(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        self.floats(other, |a, b| f32::from_bits(combine(a.to_bits(), b.to_bits())))
    }

    #[inline(always)]
    fn mask(self, other: Self, test: impl Fn(f32, f32) -> bool) -> Self {
        self.floats(other, |a, b| f32::from_bits(if test(a, b) { u32::MAX } else { 0 }))
    }
}

macro_rules! operators {
    ($apply:ident: $($operator:ident $method:ident),*) => {$(
        impl std::ops::$operator for Portable {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.$apply(other, std::ops::$operator::$method)
            }
        }
    )*};
}

operators!(floats: Add add, Sub sub, Mul mul, Div div);
operators!(integers: BitAnd bitand, BitOr bitor, BitXor bitxor);
super::scalar_operators!(Portable);

macro_rules! methods {
    ($($method:ident($this:ident $(, $argument:ident: $type:ty)*) = $body:expr;)*) => {$(
        #[inline]
        fn $method($this $(, $argument: $type)*) -> Self {
            $body
        }
    )*};
}

impl Lanes for Portable {
    methods! {
        mul_add(self, factor: Self, term: Self) = Self(each!(i => self.0[i].mul_add(factor.0[i], term.0[i])));
        sqrt(self) = Self(each!(i => self.0[i].sqrt()));
        floor(self) = Self(each!(i => self.0[i].floor()));
        min(self, other: Self) = self.floats(other, |a, b| if a < b { a } else { b });
        max(self, other: Self) = self.floats(other, |a, b| if a > b { a } else { b });
        lt(self, other: Self) = self.mask(other, |a, b| a < b);
        le(self, other: Self) = self.mask(other, |a, b| a <= b);
        same_bits(self, other: Self) = self.mask(other, |a, b| a.to_bits() == b.to_bits());
        unless(self, mask: Self) = self.integers(mask, |a, b| a & !b);
        select(self, if_set: Self, if_clear: Self) = (if_set & self) | if_clear.unless(self);
        wrapping_add(self, other: Self) = self.integers(other, u32::wrapping_add);
        wrapping_mul(self, factor: u32) = self.integers(Self::word(factor), u32::wrapping_mul);
        shift_right(self, places: u32) = self.integers(Self::word(places), u32::wrapping_shr);
        to_float(self) = Self(each!(i => self.0[i].to_bits() as i32 as f32));
        to_integer(self) = Self(each!(i => f32::from_bits(self.0[i] as i32 as u32)));
    }

    #[inline(never)]
    fn outlined<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline]
    fn load(row: Row) -> Self {
        Self(row.0)
    }

    #[inline]
    fn store(self) -> Row {
        Row(self.0)
    }

    #[inline]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        each!(column => Self(each!(row => rows[row].0[column])))
    }

    #[inline]
    fn greatest(self) -> f32 {
        self.0.into_iter().fold(f32::NEG_INFINITY, f32::max)
    }

    #[inline]
    fn bits(self) -> u8 {
        (0..LANES).fold(0, |bits, lane| bits | u8::from(self.0[lane].is_sign_negative()) << lane)
    }
}
