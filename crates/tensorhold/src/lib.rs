//! Opens a model file of any common format as one [`Model`]: at once, without copying, without
//! Python, and without running anything in the file.
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let model = tensorhold::open("models/digits.onnx")?;
//! for (name, tensor) in model.tensors() {
//!     println!("{name}: {} {:?}", tensor.dtype(), tensor.shape());
//! }
//!
//! let bias: Vec<f32> = model.tensor("head.bias")?.to_f32()?;
//! let all = model.to_f32_tensors()?;
//! assert_eq!(all["head.bias"], (bias, vec![10]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`OpenOptions`] sets limits and threads, and opens bytes in memory. [`convert`] writes a model
//! as safetensors, `.npz` or a folder, and [`check`] looks for faults in one. [`shapes`] infers a
//! graph's shapes, and [`analyze`] has statistics and diff. Each format has a cargo feature of its
//! own name; all are on by default. The features `candle` and `ndarray`, which are off, add modules
//! of those names that hand tensors over.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "candle")]
pub mod candle;
mod check;
mod convert;
mod naming;
#[cfg(feature = "ndarray")]
pub mod ndarray;
mod open;
mod output;

pub use check::{Findings, check};
pub use convert::{ConvertOptions, Plan, PlannedFile, convert};
pub use open::{OpenOptions, is_nemo_file, is_onnx_file, open};
pub use output::{save_bytes, save_npy, write_atomically};
pub use tensorhold_analyze as analyze;
pub use tensorhold_detect::{detect, format_by_name};
pub use tensorhold_model::{
    Asset, Attribute, Dialect, Dim, F32Tensors, Format, Function, Graph, MetaList, MetaValue,
    Metadata, Model, Node, Type, Value, near_names,
};
#[cfg(feature = "nemo")]
pub use tensorhold_nemo::Config as NemoConfig;
#[cfg(feature = "onnx")]
pub use tensorhold_onnx::{OnnxDataType, OnnxMetadata, OnnxReader, OnnxTensor, f16_to_f32};
#[cfg(feature = "pytorch")]
pub use tensorhold_pytorch::Container as PyTorchContainer;
pub use tensorhold_remote::{Download, Remote, as_address, without_query};
#[cfg(feature = "render")]
pub use tensorhold_render as render;
pub use tensorhold_shapes as shapes;
pub use tensorhold_tensor::{
    Bytes, Class, DType, Element, Error, ErrorKind, Limits, Overflow, Progress, Region, Result,
    Tensor, bf16, f16, is_printable, load_all, printable,
};
