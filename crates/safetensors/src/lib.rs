//! Reads safetensors files, shards and Hugging Face folders where they lie, and writes the format
//! from tensors of any layout.
//!
//! ```
//! use tensorhold_safetensors::{Writer, read};
//! use tensorhold_tensor::{Input, Options, Tensor};
//!
//! let bias = Tensor::from_vec(&[2], vec![0.5_f32, 1.5])?;
//! let file = tempfile::NamedTempFile::new()?;
//! Writer::new([("bias", &bias)], [("author", "me")])?.write(file.as_file(), &|_| ())?;
//!
//! let model = read(&Input::open(file.path(), &Options::default())?)?;
//! assert_eq!(model.tensor("bias")?.as_slice::<f32>(), Some(&[0.5, 1.5][..]));
//! assert_eq!(model.metadata()["author"].as_str(), Some("me"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "read")]
mod file;
mod header;
#[cfg(feature = "read")]
mod read;
mod write;

#[cfg(feature = "read")]
pub use read::read;
pub use write::{Writer, shard_index};
