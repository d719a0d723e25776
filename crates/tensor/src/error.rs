//! The error that every reader and writer returns: a cause, and the places it happened in.

use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;

use crate::{DType, printable};

/// The result of anything that reads or writes a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, without where.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused a read or a write.
    #[error("{0}")]
    Io(Arc<io::Error>),
    /// A file or a member that is needed is not there.
    #[error("not found: the file is missing")]
    Missing,
    /// The bytes end before something that they should hold.
    #[error("truncated: {needed} bytes are needed, but it ends after {found}")]
    Truncated {
        /// Where the bytes would have to reach.
        needed: u64,
        /// Where they end.
        found: u64,
    },
    /// A tensor has more or less data than its type and shape call for.
    #[error("{dtype} {shape:?} needs {needed} {unit}, found {found}")]
    SizeMismatch {
        /// The tensor's element type.
        dtype: DType,
        /// The tensor's shape.
        shape: Vec<usize>,
        /// What is counted: `bytes` or `values`.
        unit: &'static str,
        /// How many the shape calls for.
        needed: u64,
        /// How many there are.
        found: u64,
    },
    /// The file breaks a rule of its format.
    #[error("{0}")]
    Malformed(String),
    /// The file is valid, but uses something that cannot be read or written.
    #[error("{0}")]
    Unsupported(String),
    /// The file is not a model: a Git LFS pointer, a web page, or of no known format.
    #[error("{0}")]
    NotAModel(String),
    /// The input is past one of the [`Limits`](crate::Limits).
    #[error("{what} exceeds the limit of {limit} ({setting})")]
    Limit {
        /// What is too large.
        what: String,
        /// The limit in force.
        limit: u64,
        /// The field of [`Limits`](crate::Limits) that sets it.
        setting: &'static str,
    },
    /// A path in the file leads out of the model's folder.
    #[error("the path leads outside the model's folder")]
    OutsideFolder,
    /// A file was changed or replaced while it was being read.
    #[error("the file changed while it was being read")]
    Changed,
    /// A server refused access.
    #[error("not allowed: {0}")]
    Denied(String),
    /// A server could not be reached or did not deliver, even after retries.
    #[error("the transfer failed: {0}")]
    Transfer(String),
    /// The model has nothing of this name.
    #[error("no {what} is named \"{name}\"{}", suggestion(.near))]
    NoSuchName {
        /// What was looked for, such as `tensor`.
        what: &'static str,
        /// The name asked for.
        name: String,
        /// Names that are there and look like it.
        near: Vec<String>,
    },
    /// The elements have no value in the requested type.
    #[error("{from} values cannot be read as {to}")]
    NotConvertible {
        /// The tensor's type.
        from: DType,
        /// The requested type.
        to: DType,
    },
    /// A finite value is too large for the requested type.
    #[error("the value {value:e} is out of range for {to}")]
    OutOfRange {
        /// The value.
        value: f64,
        /// The requested type.
        to: DType,
    },
    /// The output format has no place for this element type.
    #[error("{format} cannot hold the type {dtype}")]
    UnwritableType {
        /// The output format.
        format: &'static str,
        /// The tensor's type.
        dtype: DType,
    },
    /// The output is there already, and replacing it was not asked for.
    #[error("already exists")]
    Exists,
    /// Memory for a result could not be had.
    #[error("cannot allocate {0} bytes")]
    OutOfMemory(u64),
    /// The caller asked for something that makes no sense, such as a range past the end.
    #[error("{0}")]
    InvalidRequest(String),
}

fn suggestion(near: &[String]) -> String {
    if near.is_empty() {
        String::new()
    } else {
        format!("; did you mean \"{}\"?", near.join("\" or \""))
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Place {
    File(String),
    Member(String),
    Tensor(String),
}

/// A cause with the file, the member and the tensor that it concerns.
///
/// Its text is safe to print: control characters from the file are escaped.
///
/// ```
/// use tensorhold_tensor::{Error, ErrorKind};
///
/// let error = Error::malformed("a dimension is negative").in_tensor("fc.weight").in_file("model.onnx");
/// assert_eq!(error.to_string(), r#"model.onnx: tensor "fc.weight": a dimension is negative"#);
/// assert_eq!(error.tensor(), Some("fc.weight"));
/// assert!(matches!(error.kind(), ErrorKind::Malformed(_)));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", printable(&.0.to_string()))]
pub struct Error(Box<Located>);

#[derive(Clone, Debug)]
struct Located {
    kind: ErrorKind,
    /// Outermost first.
    places: Vec<Place>,
}

impl Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in &self.places {
            match place {
                Place::File(name) | Place::Member(name) => write!(f, "{name}: ")?,
                Place::Tensor(name) => write!(f, "tensor \"{name}\": ")?,
            }
        }
        self.kind.fmt(f)
    }
}

impl Error {
    /// An [`ErrorKind::Malformed`].
    #[cold]
    pub fn malformed(cause: impl Display) -> Self {
        ErrorKind::Malformed(cause.to_string()).into()
    }

    /// An [`ErrorKind::Unsupported`].
    #[cold]
    pub fn unsupported(cause: impl Display) -> Self {
        ErrorKind::Unsupported(cause.to_string()).into()
    }

    /// An [`ErrorKind::InvalidRequest`].
    #[cold]
    pub fn invalid_request(cause: impl Display) -> Self {
        ErrorKind::InvalidRequest(cause.to_string()).into()
    }

    /// An [`ErrorKind::Truncated`].
    #[cold]
    pub fn truncated(needed: u64, found: u64) -> Self {
        ErrorKind::Truncated { needed, found }.into()
    }

    /// An [`ErrorKind::Limit`].
    #[cold]
    pub fn limit(what: impl Display, limit: u64, setting: &'static str) -> Self {
        ErrorKind::Limit { what: what.to_string(), limit, setting }.into()
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The outermost file concerned.
    pub fn file(&self) -> Option<&str> {
        self.0
            .places
            .iter()
            .find_map(|place| if let Place::File(name) = place { Some(&**name) } else { None })
    }

    /// The outermost archive member, or other part of the file, concerned.
    pub fn member(&self) -> Option<&str> {
        self.0
            .places
            .iter()
            .find_map(|place| if let Place::Member(name) = place { Some(&**name) } else { None })
    }

    /// The tensor concerned.
    pub fn tensor(&self) -> Option<&str> {
        self.0
            .places
            .iter()
            .find_map(|place| if let Place::Tensor(name) = place { Some(&**name) } else { None })
    }

    /// Says that all this happened in a file. An empty name, as memory has, says nothing.
    pub fn in_file(self, name: impl Display) -> Self {
        let name = name.to_string();
        if name.is_empty() { self } else { self.within(Place::File(name)) }
    }

    /// Says that all this happened in an archive's member, or another part of a file.
    pub fn in_member(self, name: impl Display) -> Self {
        self.within(Place::Member(name.to_string()))
    }

    /// Says that all this happened in a tensor.
    pub fn in_tensor(self, name: impl Display) -> Self {
        self.within(Place::Tensor(name.to_string()))
    }

    fn within(mut self, place: Place) -> Self {
        self.0.places.retain(|inner| *inner != place);
        self.0.places.insert(0, place);
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Located { kind, places: Vec::new() }))
    }
}

impl From<io::Error> for Error {
    /// Also recovers an [`Error`] that has passed through [`io::Read`] or [`io::Write`].
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => ErrorKind::Missing.into(),
            _ => ErrorKind::Io(Arc::new(error)).into(),
        })
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        io::Error::other(error)
    }
}

/// Adds a place to the error of a result.
pub trait ResultExt<T> {
    /// See [`Error::in_file`].
    fn in_file(self, name: impl Display) -> Result<T>;
    /// See [`Error::in_member`].
    fn in_member(self, name: impl Display) -> Result<T>;
    /// See [`Error::in_tensor`].
    fn in_tensor(self, name: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> ResultExt<T> for Result<T, E> {
    fn in_file(self, name: impl Display) -> Result<T> {
        self.map_err(|error| error.into().in_file(name))
    }

    fn in_member(self, name: impl Display) -> Result<T> {
        self.map_err(|error| error.into().in_member(name))
    }

    fn in_tensor(self, name: impl Display) -> Result<T> {
        self.map_err(|error| error.into().in_tensor(name))
    }
}
