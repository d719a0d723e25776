//! From a path to the reader of its format.

use std::path::Path;

use tensorhold_detect::{detect, format_by_name, identify};
use tensorhold_model::{Format, Model, ModelBuilder};
use tensorhold_remote::{Remote, as_address, without_query};
use tensorhold_tensor::{
    Bytes, DType, Error, ErrorKind, Input, Limits, Options, Result, Tensor, Threads,
};

/// Opens a model file or folder of any format, which is told by its content. Only headers are read.
///
/// With the cargo features `hub` and `object-store`, the path may be an address such as
/// `hf://owner/name` or `s3://bucket/key`. Files are mapped into memory;
/// [`OpenOptions::memory_map`] says what that assumes. See the [crate] docs for an example.
pub fn open(path: impl AsRef<Path>) -> Result<Model> {
    OpenOptions::new().open(path)
}

/// How to open a model.
///
/// ```
/// use tensorhold::{Limits, OpenOptions};
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let mut limits = Limits::default();
/// limits.max_tensors = 1000;
/// let options = OpenOptions::new().limits(limits).memory_map(false).threads(2);
///
/// let from_path = options.open("models/digits.onnx")?;
/// let from_bytes = options.open_bytes(std::fs::read("models/digits.onnx")?)?;
/// assert_eq!(from_path.to_f32_tensors()?, from_bytes.to_f32_tensors()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    reading: Options,
    remote: Remote,
}

impl OpenOptions {
    /// The defaults, which [`open`] uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the bounds on what a file may describe.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.reading.limits = limits;
        self
    }

    /// Whether to map files into memory; on by default.
    ///
    /// A map assumes that no one shortens or rewrites the file while the model is in use: the
    /// values would change, or the process would get `SIGBUS`. Replacing or deleting the file is
    /// harmless. With this off, files are read by position and such a change is an error, but
    /// [`Tensor::as_slice`] has nothing to borrow.
    pub fn memory_map(mut self, on: bool) -> Self {
        self.reading.memory_map = on;
        self
    }

    /// The most threads that a large read uses. The default, 0, is one for each core, up to 16;
    /// for a model that is read by ranges over a network, it is 16.
    pub fn threads(mut self, count: usize) -> Self {
        self.reading.threads = Threads::new(count);
        self
    }

    /// Whether to list a faulty tensor as unreadable and go on, in place of refusing the model.
    pub fn keep_going(mut self, on: bool) -> Self {
        self.reading.keep_going = on;
        self
    }

    /// Whether to verify also the checksums that a format's own library passes over, such as those
    /// of a PyTorch zip and of ONNX's external data. A wrong one is an error on reading.
    pub fn verify_checksums(mut self, on: bool) -> Self {
        self.reading.verify_checksums = on;
        self
    }

    /// Sets how addresses are reached. The default takes everything from the environment.
    pub fn remote(mut self, remote: Remote) -> Self {
        self.remote = remote;
        self
    }

    /// Opens a file, a folder, or a TensorFlow checkpoint by its prefix, at a path or an address.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Model> {
        let (path, mut index) = (path.as_ref(), path.as_ref().as_os_str().to_owned());
        index.push(".index");
        read(self.input(path).or_else(|error| match error.kind() {
            ErrorKind::Missing if as_address(path).is_none_or(|it| without_query(it) == it) => {
                self.input(index.as_ref()).map_err(|_| error)
            }
            _ => Err(error),
        })?)
    }

    fn input(&self, path: &Path) -> Result<Input> {
        match as_address(path) {
            Some(address) => self.remote.open(address, &self.reading),
            None => Input::open(path, &self.reading),
        }
    }

    /// Opens a file's bytes, without copying them. Files beside it, such as external data, are out of reach.
    pub fn open_bytes(&self, bytes: impl Into<Bytes>) -> Result<Model> {
        read(Input::from_region(bytes.into(), &self.reading))
    }

    /// Opens a bare little-endian array, such as a kernel's `output.bin`, as a model whose one
    /// tensor is named `tensor`. With no shape, it is as long as the file.
    pub fn open_bare(
        &self,
        path: impl AsRef<Path>,
        dtype: DType,
        shape: Option<&[usize]>,
    ) -> Result<Model> {
        let input = self.input(path.as_ref())?;
        let file = input.require_file()?.clone();
        let flat = [(file.len() as usize).div_ceil(dtype.block_bytes().max(1)) * dtype.block_len()];
        let mut model = ModelBuilder::new(Format::Bare, &input);
        model.tensor("tensor", Tensor::dense(dtype, shape.unwrap_or(&flat), file))?;
        Ok(model.finish())
    }
}

fn read(input: Input) -> Result<Model> {
    let (format, input) = identify(input)?;
    match format {
        #[cfg(feature = "onnx")]
        Format::Onnx => tensorhold_onnx::read(&input),
        #[cfg(feature = "nemo")]
        Format::Nemo => tensorhold_nemo::read(&input),
        #[cfg(feature = "pytorch")]
        Format::PyTorch => tensorhold_pytorch::read(&input),
        #[cfg(feature = "safetensors")]
        Format::Safetensors => tensorhold_safetensors::read(&input),
        #[cfg(feature = "gguf")]
        Format::Gguf => tensorhold_gguf::read(&input),
        #[cfg(feature = "numpy")]
        Format::NumPy => tensorhold_numpy::read(&input),
        #[cfg(feature = "tensorflow")]
        Format::TensorFlow => tensorhold_tensorflow::read(&input),
        #[allow(unreachable_patterns, reason = "it is reached when a feature is off")]
        _ => {
            let cause = format!(
                "this is a {format} model, which needs tensorhold's cargo feature \"{}\"",
                format.name()
            );
            Err(Error::unsupported(cause).in_file(input.name()))
        }
    }
}

/// Whether this is an ONNX model: by its content if it exists, else by its extension.
///
/// ```
/// use std::path::Path;
///
/// assert!(tensorhold::is_onnx_file(Path::new("not-yet-written.ONNX")));
/// assert!(!tensorhold::is_onnx_file(Path::new("Cargo.toml")));
/// ```
pub fn is_onnx_file(path: &Path) -> bool {
    format_of(path) == Some(Format::Onnx)
}

/// Whether this is a NeMo model: by its content if it exists, else by its extension.
///
/// Only its members tell a NeMo archive from any other tar, so this costs what [`open`] does.
///
/// ```
/// assert!(tensorhold::is_nemo_file(std::path::Path::new("not-yet-written.nemo")));
/// ```
pub fn is_nemo_file(path: &Path) -> bool {
    let holds_no_model = |error: Error| matches!(error.kind(), ErrorKind::NotAModel(_));
    format_of(path) == Some(Format::Nemo) && !open(path).is_err_and(holds_no_model)
}

fn format_of(path: &Path) -> Option<Format> {
    if path.exists() { detect(path).ok() } else { format_by_name(&path.to_string_lossy()) }
}
