//! Reads GGUF models where they lie: versions 2 and 3, either byte order, and split files.
//!
//! Shapes are row-major, as everywhere in tensorhold; the file stores them the other way round.
//! A quantized tensor keeps its blocks, and gives numbers when it is read as floats.
//!
//! ```
//! use tensorhold_tensor::{DType, Input, Options};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/plain.gguf");
//! let model = tensorhold_gguf::read(&Input::open(path, &Options::default())?)?;
//! assert_eq!(model.metadata()["general.architecture"].as_str(), Some("llama"));
//!
//! let weight = model.tensor("weight")?;
//! assert_eq!((weight.dtype(), weight.shape()), (DType::F16, &[2, 3][..]));
//! assert_eq!(weight.rows(1..2)?.to_f32()?, [3.0, 4.0, 5.0]);
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod cursor;
mod file;
mod metadata;
mod read;
mod types;

pub use read::read;
