//! The tensor handle: how one is made, and what it tells for free.

mod read;
mod shape;
mod strings;
mod view;

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
pub(crate) use read::PIECE_LEN;
pub use read::StridedSlice;
pub(crate) use shape::Dims;
pub use shape::{MAX_RANK, checked_shape, element_count, row_major_strides};

use crate::layout::Strided;
use crate::{ByteSource, Class, DType, Element, Error, ErrorKind, Region, Result, Threads};

/// A type, a shape and the place of the elements: a cheap handle that owns what it needs.
///
/// However the elements are stored, they are read as *canonical bytes* (little-endian, row-major,
/// contiguous; types under 8 bits packed from the low bits) or as numbers. A tensor that exists
/// has a shape that fits its bytes.
///
/// ```
/// use tensorhold_tensor::{DType, Tensor};
///
/// let tensor = Tensor::from_vec(&[2, 3], vec![1_i8, 2, 3, 4, 5, 6])?;
/// assert_eq!((tensor.dtype(), tensor.shape()), (DType::I8, &[2, 3][..]));
/// assert_eq!(tensor.as_slice::<i8>(), Some(&[1, 2, 3, 4, 5, 6][..]));
///
/// let mut middle = [0.0_f32; 2];
/// tensor.read_into(2, &mut middle)?;
/// assert_eq!(middle, [3.0, 4.0]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    dtype: DType,
    shape: Dims,
    /// The canonical bytes. For every layout but the dense one, they are computed on reading.
    bytes: Region,
    /// What `bytes` gathers from, if it is a strided view: further views start from there.
    view: Option<Arc<Strided>>,
    origin: Option<Origin>,
}

#[derive(Clone)]
struct Origin {
    name: Arc<str>,
    file: Arc<str>,
    threads: Threads,
}

impl Tensor {
    /// A tensor whose canonical bytes are exactly `bytes`.
    pub fn dense(dtype: DType, shape: &[usize], bytes: Region) -> Result<Self> {
        Self::check_size(dtype, shape, bytes.len())?;
        Ok(Self::unchecked(dtype, shape, bytes))
    }

    /// Fails unless a dense tensor of this type and shape has exactly `found` bytes.
    pub fn check_size(dtype: DType, shape: &[usize], found: u64) -> Result<()> {
        let needed = Self::bytes_needed(dtype, shape)?;
        if found != needed {
            return Err(ErrorKind::SizeMismatch {
                dtype,
                shape: shape.to_vec(),
                unit: "bytes",
                needed,
                found,
            }
            .into());
        }
        Ok(())
    }

    /// A tensor that owns its values.
    pub fn from_vec<T: Element>(shape: &[usize], values: Vec<T>) -> Result<Self> {
        struct Owner<T>(Vec<T>);
        impl<T: Element> AsRef<[u8]> for Owner<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        Self::dense(T::DTYPE, shape, Bytes::from_owner(Owner(values)).into())
    }

    /// A tensor that is listed, but gives `error` whenever it is read.
    ///
    /// A shape that no tensor can have is replaced by `[0]`.
    pub fn unreadable(dtype: DType, shape: &[usize], error: Error) -> Self {
        let shape = if element_count(shape).is_ok() { shape } else { &[0] };
        Self::unchecked(
            dtype,
            shape,
            Region::failing(Self::bytes_needed(dtype, shape).unwrap_or(0), error),
        )
    }

    /// The size of a dense tensor of this type and shape.
    pub fn bytes_needed(dtype: DType, shape: &[usize]) -> Result<u64> {
        let count = element_count(shape)?;
        let block = dtype.block_len();
        if dtype.block_bytes() == 0 {
            return Err(Error::unsupported(format_args!("{dtype} elements have no fixed size")));
        }
        if dtype.class() == Class::Quantized
            && !shape.last().is_some_and(|row| row.is_multiple_of(block))
        {
            return Err(Error::malformed(format_args!(
                "the rows of {shape:?} are not whole {dtype} blocks of {block}"
            )));
        }
        dtype
            .bytes_for(count)
            .filter(|&bytes| isize::try_from(bytes).is_ok())
            .ok_or_else(|| shape::too_large(shape))
    }

    fn unchecked(dtype: DType, shape: &[usize], bytes: Region) -> Self {
        Self { dtype, shape: Dims::from(shape), bytes, view: None, origin: None }
    }

    /// A tensor that goes by this one's name, with other bytes.
    pub(crate) fn derive(&self, dtype: DType, shape: &[usize], bytes: Region) -> Self {
        Self { origin: self.origin.clone(), ..Self::unchecked(dtype, shape, bytes) }
    }

    /// A tensor of this one's name and shape, whose bytes `source` computes.
    pub(crate) fn computed(&self, dtype: DType, source: impl ByteSource) -> Self {
        match self.bytes.fault() {
            Some(fault) => {
                self.derive(dtype, &self.shape, Region::failing(source.size(), fault.clone()))
            }
            None => self.derive(dtype, &self.shape, Region::new("", source)),
        }
    }

    /// Gives the tensor the name and the file that its errors mention, and the threads that it is read with.
    pub fn with_origin(mut self, name: Arc<str>, file: Arc<str>, threads: Threads) -> Self {
        self.origin = Some(Origin { name, file, threads });
        self
    }

    pub(crate) fn is_view(&self) -> bool {
        self.view.is_some()
    }

    /// Its name in the model that it comes from.
    pub fn name(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| &*origin.name)
    }

    /// The threads that large reads use.
    pub fn threads(&self) -> Threads {
        self.origin.as_ref().map(|origin| origin.threads).unwrap_or_default()
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis, outermost first. A scalar has none.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The size of the canonical bytes.
    pub fn byte_len(&self) -> u64 {
        self.bytes.len()
    }

    /// The error that reading is already known to give, such as an absent data file. This reads nothing.
    pub fn fault(&self) -> Option<Error> {
        self.bytes.fault().map(|error| self.locate(error.clone()))
    }

    /// Adds the tensor's name and file to an error.
    pub fn locate(&self, error: Error) -> Error {
        match &self.origin {
            Some(origin) => error.in_tensor(&origin.name).in_file(&origin.file),
            None => error,
        }
    }

    /// The canonical bytes as a region. Its errors lack the tensor's name; [`locate`](Self::locate) adds it.
    pub fn region(&self) -> &Region {
        &self.bytes
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({} {:?})", self.dtype, self.shape)
    }
}
