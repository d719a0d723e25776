//! Other arrangements of the same elements. None of these reads anything.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::{Dims, Tensor, element_count, row_major_strides};
use crate::layout::{Gathered, Strided};
use crate::{Class, DType, Error, Region, Result};

impl Tensor {
    /// A tensor whose element `[i, j, …]` is element `offset + i * strides[0] + j * strides[1] + …`
    /// of `storage`. Strides may be zero, or overlap.
    ///
    /// ```
    /// use tensorhold_tensor::{DType, Tensor};
    ///
    /// let every_other = Tensor::strided(DType::U8, &[3], &[2], 1, vec![0, 1, 2, 3, 4, 5].into())?;
    /// assert_eq!(every_other.to_vec::<u8>()?, [1, 3, 5]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn strided(
        dtype: DType,
        shape: &[usize],
        strides: &[usize],
        offset: usize,
        storage: Region,
    ) -> Result<Self> {
        let size = Self::bytes_needed(dtype, shape)?;
        if strides.len() != shape.len() {
            return Err(Error::malformed(format_args!(
                "the shape {shape:?} has {} strides",
                strides.len()
            )));
        }
        if size == 0 {
            return Self::dense(dtype, shape, storage.head(0));
        }
        let end = shape
            .iter()
            .zip(strides)
            .try_fold(offset, |at, (dim, &stride)| at.checked_add((dim - 1).checked_mul(stride)?));
        let needed = end.and_then(|end| dtype.bytes_for(end.checked_add(1)?));
        let Some(needed) = needed.filter(|&needed| needed <= storage.len()) else {
            let (needed, found) =
                (needed.map_or("more".into(), |bytes| bytes.to_string()), storage.len());
            return Err(Error::malformed(format_args!(
                "the view reaches past the end of its storage: it needs {needed} bytes, and there are {found}"
            )));
        };
        if offset.is_multiple_of(dtype.block_len()) {
            let start = dtype.size_of(offset) as u64;
            let reach = storage.slice(start, needed - start)?;
            // A last byte that is part full would keep bits of the elements that follow.
            let ends_whole = shape.iter().product::<usize>().is_multiple_of(dtype.block_len());
            if is_contiguous(shape, strides) && ends_whole {
                return Self::dense(dtype, shape, reach);
            }
            if let Some(fault) = storage.fault() {
                return Ok(Self::unreadable(dtype, shape, fault.clone()));
            }
            let view = Arc::new(Strided { storage: reach, strides: Dims::from(strides) });
            if let Some(gathered) = Gathered::new(dtype, shape, &view) {
                return Ok(Self {
                    view: Some(view),
                    ..Self::unchecked(dtype, shape, Region::new("", gathered))
                });
            }
        }
        let Some(bits) = dtype.packed_bits() else {
            return Err(Error::unsupported(format_args!(
                "a view cannot split the blocks of {dtype}"
            )));
        };
        let all = Self::dense(dtype, &[(needed * 8 / bits as u64) as usize], storage.head(needed))?;
        Self::strided(DType::U8, shape, strides, offset, all.unpacked().bytes)?.packed(dtype)
    }

    /// Some rows: a range of the first axis. Reading them touches no other row.
    pub fn rows(&self, range: Range<usize>) -> Result<Self> {
        self.narrow(0, range)
    }

    /// A range of one axis.
    ///
    /// ```
    /// let matrix = tensorhold_tensor::Tensor::from_vec(&[2, 3], vec![1_u8, 2, 3, 4, 5, 6])?;
    /// assert_eq!(matrix.narrow(1, 1..3)?.to_vec::<u8>()?, [2, 3, 5, 6]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn narrow(&self, axis: usize, range: Range<usize>) -> Result<Self> {
        if self.shape.get(axis).is_none_or(|&dim| range.start > range.end || range.end > dim) {
            return Err(
                self.refuse(format_args!("axis {axis} of {:?} has no range {range:?}", self.shape))
            );
        }
        let (mut shape, strides) = (self.shape.clone(), self.strides());
        shape[axis] = range.len();
        self.restride(&shape, &strides, range.start.saturating_mul(strides[axis]))
    }

    /// The same elements with the axes in another order: axis `i` of the result is `axes[i]`.
    pub fn permute(&self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.shape.len() || !(0..axes.len()).all(|axis| axes.contains(&axis)) {
            return Err(self
                .refuse(format_args!("{axes:?} is not an order of the axes of {:?}", self.shape)));
        }
        let pick = |values: &[usize]| axes.iter().map(|&axis| values[axis]).collect::<Dims>();
        self.restride(&pick(&self.shape), &pick(&self.strides()), 0)
    }

    /// The same elements with the axes in the order that is quickest to read, for work that needs no order.
    ///
    /// ```
    /// let matrix = tensorhold_tensor::Tensor::from_vec(&[2, 3], vec![1_u8, 2, 3, 4, 5, 6])?;
    /// assert_eq!(matrix.permute(&[1, 0])?.in_stored_order().as_bytes(), matrix.as_bytes());
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn in_stored_order(&self) -> Cow<'_, Self> {
        let stored = self.stored_axes().and_then(|axes| self.permute(&axes).ok());
        stored.map_or(Cow::Borrowed(self), Cow::Owned)
    }

    /// The order of axes that [`in_stored_order`](Self::in_stored_order) gives, if this is a strided view.
    ///
    /// ```
    /// let matrix = tensorhold_tensor::Tensor::from_vec(&[2, 3], vec![0_u8; 6])?;
    /// assert_eq!(matrix.permute(&[1, 0])?.stored_axes(), Some(vec![1, 0]));
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn stored_axes(&self) -> Option<Vec<usize>> {
        let view = self.view.as_ref().filter(|_| self.dtype.block_len() == 1)?;
        let mut axes = Vec::from_iter(0..self.shape.len());
        axes.sort_by_key(|&axis| Reverse(view.strides[axis]));
        Some(axes)
    }

    /// The same elements, in the same order, under another shape.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        if element_count(shape).ok() != Some(self.len()) {
            return Err(
                self.refuse(format_args!("{:?} cannot be reshaped to {shape:?}", self.shape))
            );
        }
        if self.dtype.class() == Class::Quantized {
            Self::bytes_needed(self.dtype, shape).map_err(|error| self.locate(error))?;
        }
        Ok(self.derive(self.dtype, shape, self.bytes.clone()))
    }

    /// A complex tensor as floats, with a last axis of 2 for the real and the imaginary part.
    /// Any other tensor as it is.
    pub fn components(&self) -> Self {
        match self.dtype.class() {
            Class::Complex => self.derive(
                self.dtype.component(),
                &[&self.shape[..], &[2]].concat(),
                self.bytes.clone(),
            ),
            _ => self.clone(),
        }
    }

    fn strides(&self) -> Dims {
        self.view
            .as_ref()
            .map_or_else(|| row_major_strides(&self.shape).into(), |view| view.strides.clone())
    }

    fn restride(&self, shape: &[usize], strides: &[usize], offset: usize) -> Result<Self> {
        let storage = self.view.as_ref().map_or(&self.bytes, |view| &view.storage);
        let view = match self.bytes.fault() {
            Some(fault) => Ok(Self::unreadable(self.dtype, shape, fault.clone())),
            None if self.dtype == DType::String => self.restride_strings(shape, strides, offset),
            None => Self::strided(self.dtype, shape, strides, offset, storage.clone()),
        };
        view.map(|view| Self { origin: self.origin.clone(), ..view })
            .map_err(|error| self.locate(error))
    }

    /// Strings have no fixed places, so a view of them is a copy, picked by a view of their indices.
    fn restride_strings(&self, shape: &[usize], strides: &[usize], offset: usize) -> Result<Self> {
        let strings = self.split_strings()?;
        let indices = Self::from_vec(&[strings.len()], (0..strings.len() as u64).collect())?;
        let picked =
            Self::strided(DType::U64, shape, strides, offset, indices.bytes)?.to_vec::<u64>()?;
        Self::from_strings(shape, picked.into_iter().map(|index| &strings[index as usize]))
    }

    fn refuse(&self, cause: std::fmt::Arguments<'_>) -> Error {
        self.locate(Error::invalid_request(cause))
    }
}

fn is_contiguous(shape: &[usize], strides: &[usize]) -> bool {
    let mut axes = shape.iter().zip(strides).rev();
    axes.try_fold(1, |packed, (&dim, &stride)| {
        (dim == 1 || stride == packed).then_some(packed * dim)
    })
    .is_some()
}
