//! Any model as a [`VarBuilder`] of candle's.
//!
//! [`var_builder`] takes the place of `VarBuilder::from_mmaped_safetensors`. [`Weights`] adds
//! prefixes, renames and a [`Report`].
//!
//! ```
//! use candle_core::{DType, Device};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let vb = tensorhold::candle::var_builder("models/digits.onnx", DType::F32, &Device::Cpu)?;
//!
//! // The file has this weight transposed, under a name that the exporter made up.
//! let mix = candle_nn::linear(16, 24, vb.pp("mix"))?;
//! assert_eq!(mix.weight().dims(), [24, 16]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod report;
mod weights;

use std::path::Path;

use candle_core::{DType, Device, Error, Result, WithDType};
use candle_nn::VarBuilder;
pub use report::{Mismatch, Missing, Report, Unused};
use tensorhold_tensor::{self as ours, Element, Tensor, bf16, f16};
pub use weights::Weights;

/// Opens a model as [`open`](crate::open) does, and gives a builder over its [`Weights`].
/// See the [module](self) docs for an example.
pub fn var_builder(
    path: impl AsRef<Path>,
    dtype: DType,
    device: &Device,
) -> Result<VarBuilder<'static>> {
    let weights = crate::open(path).and_then(|model| Weights::new(&model));
    Ok(weights.map_err(Error::wrap)?.var_builder(dtype, device))
}

/// Reads one tensor as [`Tensor::to_vec_strict`] does, into the memory that candle keeps on the CPU.
///
/// An 8-bit float type can be asked for only if it is the stored one.
///
/// ```
/// use candle_core::{DType, Device};
/// use tensorhold::candle::to_tensor;
///
/// let large = tensorhold::Tensor::from_vec(&[1], vec![1e6_f64])?;
/// assert_eq!(to_tensor(&large, DType::F32, &Device::Cpu)?.to_vec1::<f32>()?, [1e6]);
/// assert!(to_tensor(&large, DType::F16, &Device::Cpu).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn to_tensor(tensor: &Tensor, dtype: DType, device: &Device) -> Result<candle_core::Tensor> {
    match (dtype, tensor.dtype()) {
        (DType::U8, _) => read::<u8>(tensor, device),
        (DType::U32, _) => read::<u32>(tensor, device),
        (DType::I16, _) => read::<i16>(tensor, device),
        (DType::I32, _) => read::<i32>(tensor, device),
        (DType::I64, _) => read::<i64>(tensor, device),
        (DType::BF16, _) => read::<bf16>(tensor, device),
        (DType::F16, _) => read::<f16>(tensor, device),
        (DType::F32, _) => read::<f32>(tensor, device),
        (DType::F64, _) => read::<f64>(tensor, device),
        (DType::F8E4M3, ours::DType::F8E4M3FN) | (DType::F8E8M0, ours::DType::F8E8M0) => {
            let bytes = tensor.to_bytes().map_err(Error::wrap)?;
            candle_core::Tensor::from_raw_buffer(&bytes, dtype, tensor.shape(), device)
        }
        (_, stored) => Err(Error::wrap(tensor.locate(ours::Error::unsupported(format_args!(
            "{stored} cannot be read as {}",
            dtype.as_str()
        ))))),
    }
}

fn read<T: Element + WithDType>(tensor: &Tensor, device: &Device) -> Result<candle_core::Tensor> {
    let values: Vec<T> = tensor.to_vec_strict().map_err(Error::wrap)?;
    candle_core::Tensor::from_vec(values, tensor.shape(), device)
}
