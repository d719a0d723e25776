//! Sparse tensors, read as dense.

use std::sync::OnceLock;

use crate::{ByteSource, DType, Error, Region, Result, Tensor, kernels};

/// What it means when a [sparse](Tensor::sparse) tensor has an index twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicates {
    /// The values add up, as in PyTorch.
    Add,
    /// The tensor is malformed, as in ONNX.
    Refuse,
}

impl Tensor {
    /// A tensor that is zero but for `values` at `indices`.
    ///
    /// `values` is `[n]`, or `[n, …]` with the last axes of `shape` where each value is a whole
    /// slice. `indices` are integers: `[n, k]` with a coordinate for each of the other `k` axes,
    /// or `[n]` with row-major positions over them. They are read and checked on the first read.
    ///
    /// ```
    /// use tensorhold_tensor::{Duplicates, Tensor};
    ///
    /// let indices = Tensor::from_vec(&[1, 2], vec![1_i64, 0])?;
    /// let values = Tensor::from_vec(&[1], vec![7.0_f32])?;
    /// let matrix = Tensor::sparse(&[2, 2], indices, values, Duplicates::Refuse)?;
    /// assert_eq!(matrix.to_f32()?, [0.0, 0.0, 7.0, 0.0]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn sparse(
        shape: &[usize],
        indices: Tensor,
        values: Tensor,
        duplicates: Duplicates,
    ) -> Result<Self> {
        let dtype = values.dtype();
        if let Some(fault) = values.fault().or_else(|| indices.fault()) {
            return Ok(Self::unreadable(dtype, shape, fault));
        }
        let size = Self::bytes_needed(dtype, shape)?;
        if dtype.packed_bits().is_some() && duplicates == Duplicates::Refuse {
            return Self::sparse(shape, indices, values.unpacked(), duplicates)?.packed(dtype);
        }
        if dtype.block_len() > 1 {
            return Err(Error::unsupported(format_args!("{dtype} tensors cannot be sparse")));
        }
        let Some(indexed) = indexed_axes(shape, &indices, &values) else {
            return Err(Error::malformed(format_args!(
                "sparse indices {} {:?} and values {:?} do not fit the shape {shape:?}",
                indices.dtype(),
                indices.shape(),
                values.shape()
            )));
        };
        let value_bytes = shape[indexed.len()..].iter().product::<usize>() * dtype.block_bytes();
        let axes = if indices.shape().len() == 1 {
            vec![indexed.iter().product()]
        } else {
            indexed.to_vec()
        };
        let entries = OnceLock::new();
        Self::dense(
            dtype,
            shape,
            Region::new(
                "",
                Expanded { size, axes, value_bytes, indices, values, duplicates, entries },
            ),
        )
    }
}

/// The axes of `shape` that the indices run over, if everything fits together.
fn indexed_axes<'a>(shape: &'a [usize], indices: &Tensor, values: &Tensor) -> Option<&'a [usize]> {
    let (&count, slice) = values.shape().split_first()?;
    let indexed = shape.strip_suffix(slice)?;
    let fits = indices.shape() == [count] || indices.shape() == [count, indexed.len()];
    (fits && indices.dtype().is_integer() && indices.dtype() != DType::Bool).then_some(indexed)
}

struct Expanded {
    size: u64,
    /// The size of each axis that an index has a coordinate for.
    axes: Vec<usize>,
    value_bytes: usize,
    indices: Tensor,
    values: Tensor,
    duplicates: Duplicates,
    entries: OnceLock<Result<Vec<Entry>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    position: usize,
    value: usize,
}

impl Expanded {
    fn sorted_entries(&self) -> Result<Vec<Entry>> {
        const BATCH: usize = 1 << 14;
        let (count, rank) = (self.values.shape()[0], self.axes.len());
        let mut entries = crate::load::reserved(count)?;
        let mut scratch = Vec::new();
        for first in (0..count).step_by(BATCH) {
            let batch = first..count.min(first + BATCH);
            let coordinates =
                self.indices.view::<i64>(batch.start * rank..batch.end * rank, &mut scratch)?;
            for value in batch {
                entries.push(Entry {
                    position: self.position(&coordinates[(value - first) * rank..][..rank])?,
                    value,
                });
            }
        }
        entries.sort_unstable();
        if self.duplicates == Duplicates::Refuse
            && let Some(pair) = entries.windows(2).find(|pair| pair[0].position == pair[1].position)
        {
            return Err(Error::malformed(format_args!(
                "the sparse position {} occurs twice",
                pair[0].position
            )));
        }
        Ok(entries)
    }

    fn position(&self, index: &[i64]) -> Result<usize> {
        index.iter().zip(&self.axes).try_fold(0, |position, (&at, &dim)| {
            match usize::try_from(at) {
                Ok(at) if at < dim => Ok(position * dim + at),
                _ => Err(Error::malformed(format_args!(
                    "the sparse index {index:?} is out of range for {:?}",
                    self.axes
                ))),
            }
        })
    }
}

impl ByteSource for Expanded {
    fn size(&self) -> u64 {
        self.size
    }

    fn unit(&self) -> usize {
        self.values.dtype().block_bytes()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let entries =
            self.entries.get_or_init(|| self.sorted_entries()).as_ref().map_err(Error::clone)?;
        let (start, end, width) = (offset as usize, offset as usize + out.len(), self.value_bytes);
        let entries = &entries[entries.partition_point(|entry| entry.position < start / width)..];
        let (mut previous, mut scratch) = (None, Vec::new());
        out.fill(0);
        for entry in entries.iter().take_while(|entry| entry.position * width < end) {
            let place = entry.position * width;
            let (from, to) = (place.max(start), (place + width).min(end));
            let value = self.values.region().view(
                (entry.value * width + from - place) as u64,
                to - from,
                &mut scratch,
            )?;
            let slot = &mut out[from - start..to - start];
            if previous.replace(place) == Some(place) {
                kernels::add(self.values.dtype(), slot, value)?;
            } else {
                slot.copy_from_slice(value);
            }
        }
        Ok(())
    }
}
