//! Numbers and strings as bytes.

/// Whole numbers take seven bits a byte, the lowest first.
#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

/// Each method undoes the [`Writer`]'s of the same name, or returns `None`.
pub(super) struct Reader<'a>(pub &'a [u8]);

/// How a real is written. A small whole one is instead added to `FIRST_WHOLE`.
const INFINITE: u64 = 0;
const SINGLE: u64 = 1;
const DOUBLE: u64 = 2;
const FIRST_WHOLE: u64 = 3;

impl Writer {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn flag(&mut self, flag: bool) {
        self.byte(flag.into());
    }

    pub fn whole(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    pub fn count(&mut self, count: usize) {
        self.whole(count as u64);
    }

    /// In the shortest form that keeps every bit.
    pub fn real(&mut self, real: f64) {
        let is_same = |other: f64| other.to_bits() == real.to_bits();
        if real == f64::INFINITY {
            self.whole(INFINITE);
        } else if is_same((real as u32).into()) {
            self.whole(FIRST_WHOLE + real as u64);
        } else if is_same((real as f32).into()) {
            self.whole(SINGLE);
            self.0.extend((real as f32).to_le_bytes());
        } else {
            self.whole(DOUBLE);
            self.0.extend(real.to_le_bytes());
        }
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        self.0.extend(text.as_bytes());
    }
}

impl<'a> Reader<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*array)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.array().map(|[byte]| byte)
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.byte().filter(|&byte| byte < 2).map(|byte| byte == 1)
    }

    /// Below 2^63, so that a counter has room to go on.
    pub fn whole<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let mut number = 0;
        for shift in (0..63).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number.try_into().ok();
            }
        }
        None
    }

    /// Of things that follow, each of a byte at least.
    pub fn count(&mut self) -> Option<usize> {
        self.whole().filter(|&count| count <= self.0.len())
    }

    /// It may be infinite, but is a number.
    pub fn real(&mut self) -> Option<f64> {
        let real = match self.whole()? {
            INFINITE => f64::INFINITY,
            SINGLE => f32::from_le_bytes(self.array()?).into(),
            DOUBLE => f64::from_le_bytes(self.array()?),
            whole => (whole - FIRST_WHOLE) as f64,
        };
        (!real.is_nan()).then_some(real)
    }

    pub fn finite(&mut self) -> Option<f64> {
        self.real().filter(|real| real.is_finite())
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.count()?;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }
}
