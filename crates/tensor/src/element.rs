//! The Rust types that a tensor can be read as.

use half::{bf16, f16};

use crate::{Class, DType, ErrorKind, Result, kernels};

/// A Rust number that tensors can be read as.
///
/// Any real-valued tensor can be read as `f32`, `f64`, [`f16`](struct@f16) or [`bf16`]: each value
/// is rounded once, to nearest even. An integer or `bool` tensor can also be read as any integer
/// type, and a value that does not fit is an error.
///
/// ```
/// use tensorhold_tensor::Tensor;
///
/// let tensor = Tensor::from_vec(&[2], vec![7_i32, 300])?;
/// assert_eq!(tensor.to_vec::<f64>()?, [7.0, 300.0]);
/// assert_eq!(tensor.to_vec::<i64>()?, [7, 300]);
/// assert!(tensor.to_vec::<u8>().is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub trait Element: bytemuck::Pod + Send + Sync + Decode {
    /// The type whose stored bytes are this type's.
    const DTYPE: DType;
}

/// Seals [`Element`], and picks each type's kernel.
pub trait Decode: Sized {
    /// Converts the elements in `bytes`, whose type is checked to convert to this one, to fill `out`.
    fn decode(dtype: DType, bytes: &[u8], out: &mut [Self]) -> Result<()>;
}

pub(crate) fn check_converts(from: DType, to: DType) -> Result<()> {
    let converts = if to.class() == Class::Float { from.is_real() } else { from.is_integer() };
    if converts { Ok(()) } else { Err(ErrorKind::NotConvertible { from, to }.into()) }
}

macro_rules! floats {
    ($($type:ty: $dtype:ident by $kernel:ident),*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl Decode for $type {
            fn decode(dtype: DType, bytes: &[u8], out: &mut [Self]) -> Result<()> {
                kernels::$kernel(dtype, bytes, out);
                Ok(())
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty: $dtype:ident),*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl Decode for $type {
            fn decode(dtype: DType, bytes: &[u8], out: &mut [Self]) -> Result<()> {
                kernels::to_integers(dtype, bytes, out)
            }
        }
    )*};
}

floats!(f32: F32 by to_f32, f64: F64 by to_f64, f16: F16 by to_f16, bf16: BF16 by to_bf16);
integers!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, u64: U64, i64: I64);
