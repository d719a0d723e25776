//! Tells the format of a model file or folder by its content. The name is only a hint.
//!
//! What is not a model is refused with what it is: a Git LFS pointer, a web page, an empty file,
//! a stopped download, or a format that tensorhold does not read.
//!
//! ```
//! use tensorhold_model::Format;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("misnamed.onnx");
//! std::fs::write(&path, b"GGUF\x03\0\0\0")?;
//! assert_eq!(tensorhold_detect::detect(&path)?, Format::Gguf);
//!
//! std::fs::write(&path, "version https://git-lfs.github.com/spec/v1\n")?;
//! assert!(tensorhold_detect::detect(&path).unwrap_err().to_string().contains("Git LFS pointer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod folder;
mod hint;
mod protobuf;
mod zip;

use std::path::Path;

pub use hint::{format_by_name, unpacking_advice};
use tensorhold_model::Format;
use tensorhold_tensor::{Input, Options, Result, ResultExt};

/// The format of the file or folder at `path`. See the [crate] docs for an example.
pub fn detect(path: impl AsRef<Path>) -> Result<Format> {
    Ok(identify(Input::open(path, &Options::default())?)?.0)
}

/// The format of an input, and what to give that format's reader: the input itself or, for a
/// folder that merely holds one model file, that file.
///
/// ```
/// use tensorhold_model::Format;
/// use tensorhold_tensor::{Input, Options};
///
/// let input = Input::from_region(b"\x93NUMPY\x01\0".to_vec(), &Options::default());
/// assert_eq!(tensorhold_detect::identify(input)?.0, Format::NumPy);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn identify(input: Input) -> Result<(Format, Input)> {
    match input.file() {
        Some(file) => Ok((
            file::identify(file, input.file_name(), input.options()).in_file(input.name())?,
            input,
        )),
        None => folder::identify(&input).in_file(input.name()),
    }
}
