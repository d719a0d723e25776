//! Writes safetensors files, streaming from tensors of any layout.
//!
//! ```
//! use tensorhold_safetensors::Writer;
//! use tensorhold_tensor::Tensor;
//!
//! let bias = Tensor::from_vec(&[2], vec![0.5_f32, 1.5])?;
//! let file = tempfile::NamedTempFile::new()?;
//! let writer = Writer::new([("bias", &bias)], [("author", "me")])?;
//! writer.write(file.as_file(), &|_| ())?;
//! assert_eq!(file.as_file().metadata()?.len(), writer.size());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod write;

pub use write::{Writer, shard_index};
