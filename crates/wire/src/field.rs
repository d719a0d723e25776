//! One field of a message.

use prost::encoding::WireType;
use tensorhold_tensor::{Error, Result};

/// A range of the file. As a message, it is what is left to walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u64,
    /// The offset past the last byte.
    pub end: u64,
}

impl Span {
    /// The number of bytes.
    #[inline]
    pub fn len(self) -> u64 {
        self.end - self.start
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// How one number of a field is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Seven bits to a byte: the integer types, `bool` and enums.
    Varint,
    /// Four bytes: `float` and `fixed32`.
    Fixed32,
    /// Eight bytes: `double` and `fixed64`.
    Fixed64,
}

impl Encoding {
    /// The bytes in each number, unless that varies.
    pub(crate) fn width(self) -> Option<u64> {
        match self {
            Self::Varint => None,
            Self::Fixed32 => Some(4),
            Self::Fixed64 => Some(8),
        }
    }
}

/// A field, as [`Wire::next`](crate::Wire::next) finds it. Asking for another wire type than it has is an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    /// The field's number in its message.
    pub number: u32,
    pub(crate) wire_type: u32,
    /// The number that it holds, unless it is delimited by its length.
    pub(crate) value: u64,
    /// What follows the tag and any length.
    pub(crate) payload: Span,
}

impl Field {
    /// The place of a message, a text or bytes.
    #[inline]
    pub fn span(&self) -> Result<Span> {
        self.expect(WireType::LengthDelimited).map(|()| self.payload)
    }

    /// An integer, a `bool` or an enum's value.
    #[inline]
    pub fn int(&self) -> Result<i64> {
        self.expect(WireType::Varint).map(|()| self.value as i64)
    }

    /// A `fixed32`.
    #[inline]
    pub fn fixed32(&self) -> Result<u32> {
        self.expect(WireType::ThirtyTwoBit).map(|()| self.value as u32)
    }

    /// A `float`.
    #[inline]
    pub fn float(&self) -> Result<f32> {
        self.fixed32().map(f32::from_bits)
    }

    /// The place of the numbers in one field of a repeated kind: one number, or a packed run.
    #[inline]
    pub(crate) fn run(&self, encoding: Encoding) -> Result<Span> {
        match encoding {
            _ if self.is(WireType::LengthDelimited) => {}
            Encoding::Varint => self.expect(WireType::Varint)?,
            Encoding::Fixed32 => self.expect(WireType::ThirtyTwoBit)?,
            Encoding::Fixed64 => self.expect(WireType::SixtyFourBit)?,
        }
        if encoding.width().is_some_and(|width| !self.payload.len().is_multiple_of(width)) {
            return Err(malformed(
                self.payload.start,
                "the length of a packed field is not a whole number of values",
            ));
        }
        Ok(self.payload)
    }

    #[inline(always)]
    pub(crate) fn is(&self, wire_type: WireType) -> bool {
        self.wire_type == wire_type as u32
    }

    #[inline(always)]
    fn expect(&self, wanted: WireType) -> Result<()> {
        if self.is(wanted) {
            Ok(())
        } else {
            Err(mismatch(self.payload.start, self.number, wanted))
        }
    }
}

#[cold]
fn mismatch(at: u64, number: u32, wanted: WireType) -> Error {
    malformed(at, format_args!("field {number} does not have the wire type {wanted:?}"))
}

#[cold]
pub(crate) fn malformed(at: u64, cause: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("malformed protobuf at byte {at}: {cause}"))
}
