//! Writes NumPy's `.npy` and `.npz` files, streaming from tensors of any layout.
//!
//! ```
//! use tensorhold_numpy::NpyWriter;
//! use tensorhold_tensor::Tensor;
//!
//! let file = tempfile::NamedTempFile::new()?;
//! NpyWriter::new(&Tensor::from_vec(&[2], vec![0.5_f32, 1.5])?)?.write(file.as_file(), &|_| ())?;
//! assert!(std::fs::read(file.path())?.starts_with(b"\x93NUMPY"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod write;

pub use write::{NpyWriter, NpzWriter};
