//! Reads NumPy's `.npy` and `.npz` files where they lie, and writes them from tensors of any layout.
//!
//! A `.npy` file's array is named `tensor`. Text arrays are string tensors. Object arrays are
//! pickles, and are refused.
//!
//! ```
//! use tensorhold_numpy::{NpyWriter, read};
//! use tensorhold_tensor::{Input, Options, Tensor};
//!
//! let file = tempfile::NamedTempFile::new()?;
//! NpyWriter::new(&Tensor::from_vec(&[2], vec![0.5_f32, 1.5])?)?.write(file.as_file(), &|_| ())?;
//!
//! let model = read(&Input::open(file.path(), &Options::default())?)?;
//! assert_eq!(model.tensor("tensor")?.to_f32()?, [0.5, 1.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "read")]
mod array;
mod header;
#[cfg(feature = "read")]
mod parse;
#[cfg(feature = "read")]
mod read;
mod write;

#[cfg(feature = "read")]
pub use read::read;
pub use write::{NpyWriter, NpzWriter};
