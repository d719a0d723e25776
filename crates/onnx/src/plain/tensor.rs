//! One tensor.

use tensorhold_tensor::{Bytes, Result, ResultExt, decode_bytes, f16};

use crate::OnnxDataType;

/// One initializer.
///
/// ```
/// use tensorhold_onnx::{OnnxDataType, OnnxTensor};
///
/// let tensor = OnnxTensor {
///     name: "one".to_string(),
///     shape: vec![1],
///     data_type: OnnxDataType::Float16,
///     raw_data: vec![0x00_u8, 0x3c],
/// };
/// assert_eq!(tensor.to_f32(), [1.0]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnnxTensor<D = Bytes> {
    /// Its name.
    pub name: String,
    /// The size of each axis, outermost first.
    pub shape: Vec<usize>,
    /// The type of its elements.
    pub data_type: OnnxDataType,
    /// Its elements, little-endian and row-major, whichever field or file stored them.
    pub raw_data: D,
}

impl<D: AsRef<[u8]>> OnnxTensor<D> {
    /// The elements as `f32`.
    ///
    /// # Panics
    ///
    /// Where [`try_to_f32`](Self::try_to_f32) gives an error.
    pub fn to_f32(&self) -> Vec<f32> {
        self.try_to_f32().unwrap_or_else(|error| panic!("{error}"))
    }

    /// The elements as `f32`, or an error for strings, complex numbers, an unknown type, or bytes
    /// that do not fit the shape.
    pub fn try_to_f32(&self) -> Result<Vec<f32>> {
        decode_bytes(self.data_type.dtype(), &self.shape, self.raw_data.as_ref())
            .in_tensor(&self.name)
    }
}

/// The exact value of a half-precision float's bits, subnormals included.
///
/// ```
/// assert_eq!(tensorhold_onnx::f16_to_f32(0x3c00), 1.0);
/// assert_eq!(tensorhold_onnx::f16_to_f32(0x0001), 2.0_f32.powi(-24));
/// ```
pub fn f16_to_f32(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}
