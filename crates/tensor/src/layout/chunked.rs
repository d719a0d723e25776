//! Tensors that are stored as boxes, each somewhere else.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::gather::{Axis, Extents, for_each_box, gather};
use crate::{ByteSource, DType, Error, Region, Result, Tensor, row_major_strides};

/// One box of a [chunked](Tensor::chunked) tensor.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// The index of its first element in the whole.
    pub offsets: Vec<usize>,
    /// Its elements.
    pub tensor: Tensor,
}

impl Tensor {
    /// A tensor put together from chunks, which must cover it exactly. A read touches only its own chunks.
    ///
    /// ```
    /// use tensorhold_tensor::{Chunk, DType, Tensor};
    ///
    /// let left = Chunk { offsets: vec![0, 0], tensor: Tensor::from_vec(&[2, 1], vec![1_u8, 3])? };
    /// let right = Chunk { offsets: vec![0, 1], tensor: Tensor::from_vec(&[2, 1], vec![2_u8, 4])? };
    /// let whole = Tensor::chunked(DType::U8, &[2, 2], vec![left, right])?;
    /// assert_eq!(whole.to_vec::<u8>()?, [1, 2, 3, 4]);
    /// # Ok::<(), tensorhold_tensor::Error>(())
    /// ```
    pub fn chunked(dtype: DType, shape: &[usize], mut chunks: Vec<Chunk>) -> Result<Self> {
        let size = Self::bytes_needed(dtype, shape)?;
        chunks.retain(|chunk| !chunk.tensor.is_empty());
        chunks.iter().try_for_each(|chunk| chunk.check_fit(dtype, shape))?;
        check_cover(shape, &chunks)?;
        if let Some(fault) = chunks.iter().find_map(|chunk| chunk.tensor.fault()) {
            return Ok(Self::unreadable(dtype, shape, fault));
        }
        if let [whole] = &chunks[..] {
            return Ok(whole.tensor.clone());
        }
        if dtype.packed_bits().is_some() {
            chunks.iter_mut().for_each(|chunk| chunk.tensor = chunk.tensor.unpacked());
            return Self::chunked(DType::U8, shape, chunks)?.packed(dtype);
        }
        if dtype.block_len() > 1 {
            return Err(Error::unsupported(format_args!(
                "{dtype} tensors cannot be put together from chunks"
            )));
        }
        Self::dense(
            dtype,
            shape,
            Region::new("", Assembled::new(size, dtype.block_bytes(), shape, chunks)),
        )
    }
}

impl Chunk {
    fn extents(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets
            .iter()
            .zip(self.tensor.shape())
            .map(|(&offset, &len)| offset..offset.saturating_add(len))
    }

    fn check_fit(&self, dtype: DType, shape: &[usize]) -> Result<()> {
        let Self { offsets, tensor } = self;
        let same_kind = tensor.dtype() == dtype
            && tensor.shape().len() == shape.len()
            && offsets.len() == shape.len();
        if same_kind && self.extents().zip(shape).all(|(extent, &dim)| extent.end <= dim) {
            return Ok(());
        }
        let (chunk_type, chunk_shape) = (tensor.dtype(), tensor.shape());
        Err(Error::malformed(format_args!(
            "a chunk {chunk_type} {chunk_shape:?} at {offsets:?} does not fit into {dtype} {shape:?}"
        )))
    }
}

/// Moves every coordinate to a random place. Boxes that tile the whole still add up to its volume,
/// and any gap or overlap almost surely does not; no pair of chunks has to be compared.
fn check_cover(shape: &[usize], chunks: &[Chunk]) -> Result<()> {
    let random = RandomState::new();
    let volume = |extents: &mut dyn Iterator<Item = Range<usize>>| {
        let place = |axis: usize, at: usize| u128::from(random.hash_one((axis, at)));
        let sides = extents
            .enumerate()
            .map(|(axis, it)| place(axis, it.end).wrapping_sub(place(axis, it.start)));
        sides.fold(1, u128::wrapping_mul)
    };
    let covered =
        chunks.iter().map(|chunk| volume(&mut chunk.extents())).fold(0, u128::wrapping_add);
    if covered != volume(&mut shape.iter().map(|&dim| 0..dim)) {
        return Err(Error::malformed(format_args!(
            "a chunk of {shape:?} is missing, or two chunks overlap"
        )));
    }
    Ok(())
}

struct Assembled {
    size: u64,
    width: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
    /// By the position of their first elements.
    parts: Vec<Part>,
}

struct Part {
    chunk: Chunk,
    /// The positions in the whole from its first element to its last.
    span: Range<usize>,
    /// The furthest that this part or an earlier one reaches.
    reach: usize,
}

impl Assembled {
    fn new(size: u64, width: usize, shape: &[usize], mut chunks: Vec<Chunk>) -> Self {
        let strides = row_major_strides(shape);
        chunks.sort_by(|a, b| a.offsets.cmp(&b.offsets));
        let mut reach = 0;
        let part = |chunk: Chunk| {
            let axes = chunk.extents().zip(&strides);
            let span = axes.fold(0..1, |at, (it, stride)| {
                at.start + it.start * stride..at.end + (it.end - 1) * stride
            });
            reach = span.end.max(reach);
            Part { chunk, span, reach }
        };
        Self {
            size,
            width,
            shape: shape.to_vec(),
            parts: chunks.into_iter().map(part).collect(),
            strides,
        }
    }

    /// Copies what `chunk` has of the box `wanted` into `out`, which starts at the position `first`.
    fn copy(&self, chunk: &Chunk, wanted: &Extents, first: usize, out: &mut [u8]) -> Result<()> {
        let shared: Extents = chunk
            .extents()
            .zip(wanted)
            .map(|(a, b)| a.start.max(b.start)..a.end.min(b.end))
            .collect();
        if shared.iter().any(Range::is_empty) {
            return Ok(());
        }
        let (width, inner) = (self.width, row_major_strides(chunk.tensor.shape()));
        let axes = 0..shared.len();
        let from: usize =
            axes.clone().map(|axis| (shared[axis].start - chunk.offsets[axis]) * inner[axis]).sum();
        let to: usize = axes.clone().map(|axis| shared[axis].start * self.strides[axis]).sum();
        let axis = |axis: usize| Axis {
            len: shared[axis].len(),
            from: inner[axis] * width,
            to: self.strides[axis] * width,
        };
        gather(
            chunk.tensor.region(),
            from * width,
            width,
            axes.map(axis),
            &mut out[(to - first) * width..],
        )
    }
}

impl ByteSource for Assembled {
    fn size(&self) -> u64 {
        self.size
    }

    fn unit(&self) -> usize {
        self.width
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let first = offset as usize / self.width;
        let end = first + out.len() / self.width;
        let parts = &self.parts[..self.parts.partition_point(|part| part.span.start < end)];
        let parts = &parts[parts.partition_point(|part| part.reach <= first)..];
        for_each_box(&self.shape, &self.strides, first..end, |wanted, _| {
            parts.iter().try_for_each(|part| self.copy(&part.chunk, wanted, first, out))
        })
    }
}
