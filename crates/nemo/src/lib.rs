//! Reads NVIDIA NeMo models where they lie: a `.nemo` archive, plain or gzipped, or a folder.
//!
//! The weights may be one checkpoint, one for each rank, zarr arrays, or a distributed checkpoint.
//! Every other file is an asset, found by its path or by the config key that refers to it.
//!
//! ```
//! use tensorhold_nemo::Config;
//! use tensorhold_tensor::{Input, Options};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech.nemo");
//! let model = tensorhold_nemo::read(&Input::open(path, &Options::default())?)?;
//!
//! assert_eq!(model.tensor("decoder.bias")?.to_f32()?, [1.0, 1.0]);
//! assert_eq!(model.asset("tokenizer.model_path")?.plain_name(), "tokenizer.model");
//! assert_eq!(Config::of(&model).unwrap().sample_rate(), Some(16_000));
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod artifacts;
mod config;
mod layout;
mod ranks;
mod reader;
mod summary;
mod yaml;
mod zarr;

pub use config::Config;
pub use reader::read;
