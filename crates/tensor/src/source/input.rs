//! What a reader is given: a file with its neighbours, or a folder.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Entry, Folder, LocalFolder, Region};
use crate::{DType, Error, ErrorKind, Limits, Result, Tensor, Threads};

/// How to open a model.
///
/// ```
/// let mut options = tensorhold_tensor::Options::default();
/// options.memory_map = false;
/// options.limits.max_tensors = 50_000;
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Map files into memory; on by default.
    ///
    /// A map assumes that no one shortens or rewrites the file while the model is in use: the
    /// values would change, or the process would get `SIGBUS`. Replacing or deleting the file is
    /// harmless. With this off, files are read by position and such a change is an error, but
    /// nothing can be borrowed.
    pub memory_map: bool,
    /// The threads that large reads use.
    pub threads: Threads,
    /// Bounds on what the file may describe.
    pub limits: Limits,
    /// List a faulty tensor as unreadable and go on, in place of refusing the model; off by default.
    pub keep_going: bool,
    /// Also verify the checksums that a format's own library passes over, such as those of a
    /// PyTorch zip and of ONNX's external data; off by default.
    pub verify_checksums: bool,
}

impl Options {
    /// A stand-in for a faulty tensor under [`keep_going`](Self::keep_going); else, or past a limit, the error.
    pub fn tolerate(&self, fault: Error) -> Result<Tensor> {
        if !self.keep_going || matches!(fault.kind(), ErrorKind::Limit { .. }) {
            return Err(fault);
        }
        Ok(Tensor::unreadable(DType::Unknown, &[0], fault))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            memory_map: true,
            threads: Threads::default(),
            limits: Limits::default(),
            keep_going: false,
            verify_checksums: false,
        }
    }
}

/// The file or folder that a model is read from, with the options to read it by.
///
/// ```
/// use tensorhold_tensor::{Input, Options};
///
/// let input = Input::open(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"), &Options::default())?;
/// assert_eq!(input.file_name(), "Cargo.toml");
/// assert!(input.file().is_some());
/// assert!(input.folder().open("src/lib.rs").is_ok());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Input {
    name: Arc<str>,
    file: Option<Region>,
    folder: Arc<dyn Folder>,
    options: Options,
}

impl Input {
    /// A local file or folder. A file's neighbours are those of the path as given, not of a link's target.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        if path.is_dir() {
            return Ok(Self::new(&name, None, Arc::new(LocalFolder::new(path, options)), options));
        }
        let (file, folder) = LocalFolder::around(path, last_part(&name), options)?;
        Ok(Self::new(&name, Some(file), Arc::new(folder), options))
    }

    /// A file that has no neighbours, such as one in memory.
    pub fn from_region(file: impl Into<Region>, options: &Options) -> Self {
        let file = file.into();
        Self::new(file.name(), Some(file.clone()), Arc::new(NoFolder), options)
    }

    /// A `file` and the `folder` that it lies in or, with no file, the folder itself. Errors call it `name`.
    pub fn new(
        name: &str,
        file: Option<Region>,
        folder: Arc<dyn Folder>,
        options: &Options,
    ) -> Self {
        Self { name: name.into(), file, folder, options: options.clone() }
    }

    /// The path or address as the user gave it; empty for bytes in memory.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The last part of the [`name`](Self::name).
    pub fn file_name(&self) -> &str {
        last_part(&self.name)
    }

    /// The file's bytes, or `None` if the input is a folder.
    pub fn file(&self) -> Option<&Region> {
        self.file.as_ref()
    }

    /// The file's bytes, or an error if the input is a folder.
    pub fn require_file(&self) -> Result<&Region> {
        self.file().ok_or_else(|| {
            let cause = ErrorKind::NotAModel("is a folder, but a file is needed".into());
            Error::from(cause).in_file(self.name())
        })
    }

    /// The folder that the file lies in, or that the input is.
    pub fn folder(&self) -> &Arc<dyn Folder> {
        &self.folder
    }

    /// How to read it.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Short for `options().limits`.
    pub fn limits(&self) -> &Limits {
        &self.options.limits
    }

    /// The total size of the files opened so far, as they are stored.
    pub fn stored_bytes(&self) -> u64 {
        self.folder.bytes_opened().max(self.file.as_ref().map_or(0, Region::len))
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit(std::path::is_separator).find(|part| !part.is_empty()).unwrap_or(name)
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

struct NoFolder;

impl Folder for NoFolder {
    fn open(&self, path: &str) -> Result<Region> {
        Err(Error::unsupported(
            "cannot be reached from bytes in memory; open the model by its path",
        )
        .in_file(path))
    }

    fn list(&self, _: &str) -> Result<Vec<Entry>> {
        Ok(Vec::new())
    }
}
