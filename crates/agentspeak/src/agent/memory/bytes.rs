//! Numbers and strings as bytes.

/// Writes integers as varints: seven bits a byte, the lowest first.
#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

/// Each method undoes the [`Writer`]'s of the same name, or returns `None`.
pub(super) struct Reader<'a>(pub &'a [u8]);

/// The tags of a float. A small integer value has no tag, and is written added to `FIRST_INTEGER`.
const INFINITE: u64 = 0;
const SINGLE: u64 = 1;
const DOUBLE: u64 = 2;
const FIRST_INTEGER: u64 = 3;

impl Writer {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn flag(&mut self, flag: bool) {
        self.byte(flag.into());
    }

    pub fn varint(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    pub fn count(&mut self, count: usize) {
        self.varint(count as u64);
    }

    /// Writes the shortest form that keeps every bit.
    pub fn float(&mut self, float: f64) {
        let is_same = |other: f64| other.to_bits() == float.to_bits();
        if float == f64::INFINITY {
            self.varint(INFINITE);
        } else if is_same((float as u32).into()) {
            self.varint(FIRST_INTEGER + float as u64);
        } else if is_same((float as f32).into()) {
            self.varint(SINGLE);
            self.0.extend((float as f32).to_le_bytes());
        } else {
            self.varint(DOUBLE);
            self.0.extend(float.to_le_bytes());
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

    /// Reads a number below 2^63, so that a counter cannot soon overflow.
    pub fn varint<T: TryFrom<u64>>(&mut self) -> Option<T> {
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

    /// Reads the number of items that follow. Each takes at least a byte, so a count beyond the input is refused.
    pub fn count(&mut self) -> Option<usize> {
        self.varint().filter(|&count| count <= self.0.len())
    }

    /// Accepts infinity, but not NaN.
    pub fn float(&mut self) -> Option<f64> {
        let float = match self.varint()? {
            INFINITE => f64::INFINITY,
            SINGLE => f32::from_le_bytes(self.array()?).into(),
            DOUBLE => f64::from_le_bytes(self.array()?),
            whole => (whole - FIRST_INTEGER) as f64,
        };
        (!float.is_nan()).then_some(float)
    }

    pub fn finite(&mut self) -> Option<f64> {
        self.float().filter(|float| float.is_finite())
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.count()?;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }
}
