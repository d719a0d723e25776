//! Single values, with integers kept exact.

use std::fmt;
use std::ops::Range;

use tensorhold_tensor::{DType, Element, Result, Tensor};

use crate::scan::{BLOCK, blocks, fits_f32};

/// One element's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Of an integer or `bool` tensor.
    Integer(i128),
    /// Of a float or quantized tensor.
    Float(f64),
}

impl Number {
    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// How far apart two values are: zero if they are the same, NaNs included, and not finite if
    /// they differ and one of them is not.
    pub(super) fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => (a - b).abs() as f64,
            (Self::Integer(a), Self::Float(b)) | (Self::Float(b), Self::Integer(a))
                if b.abs() < 1e30 =>
            {
                ((a - b as i128) as f64 - b.fract()).abs()
            }
            _ => float_distance(self.to_f64(), other.to_f64()),
        }
    }

    /// The values in a range of a real-valued tensor.
    pub(super) fn read(tensor: &Tensor, range: Range<usize>) -> Result<Vec<Self>> {
        fn read_as<T: Element>(
            tensor: &Tensor,
            range: Range<usize>,
            number: impl Fn(T) -> Number,
        ) -> Result<Vec<Number>> {
            let mut numbers = Vec::with_capacity(range.len());
            blocks(tensor, range, BLOCK, |block| {
                numbers.extend(block.iter().map(|&value| number(value)))
            })?;
            Ok(numbers)
        }
        match tensor.dtype() {
            DType::U64 => read_as(tensor, range, |value: u64| Self::Integer(value.into())),
            dtype if dtype.is_integer() => {
                read_as(tensor, range, |value: i64| Self::Integer(value.into()))
            }
            dtype if fits_f32(dtype) => {
                read_as(tensor, range, |value: f32| Self::Float(value.into()))
            }
            _ => read_as(tensor, range, Self::Float),
        }
    }
}

#[inline(always)]
pub(super) fn float_distance(a: f64, b: f64) -> f64 {
    if (a == b) | (a.is_nan() & b.is_nan()) { 0.0 } else { (a - b).abs() }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => value.fmt(f),
            // A value that was stored in 32 bits or fewer has only that many digits worth showing.
            Self::Float(value) if f64::from(value as f32) == value => {
                write!(f, "{:?}", value as f32)
            }
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
