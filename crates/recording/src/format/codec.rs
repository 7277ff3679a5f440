//! Values as bytes, in the postcard format. No other module knows which format that is.
//!
//! Decoding trusts no length: what it allocates is bounded by a small multiple of the bytes that it is given.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

/// Bytes are not what they should be an encoding of.
#[derive(Debug, thiserror::Error)]
#[error("it holds something that this version of Ecotone cannot read")]
pub(crate) struct Malformed;

struct Appender<'a>(&'a mut Vec<u8>);

impl Flavor for Appender<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

#[inline(always)]
pub(crate) fn put(bytes: &mut Vec<u8>, value: impl Serialize) {
    postcard::serialize_with_flavor(&value, Appender(bytes)).expect("numbers and lists always encode");
}

/// Reads one value off the front of `bytes`.
#[inline]
pub(crate) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Malformed> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| Malformed)?;
    *bytes = rest;
    Ok(value)
}
