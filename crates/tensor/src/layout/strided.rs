//! Views with any strides: transposed, stepped, broadcast.

use super::gather::{Axis, for_each_box, gather};
use crate::tensor::Dims;
use crate::{ByteSource, DType, Region, Result, row_major_strides};

/// Anything shorter is only a glimpse.
const LONG_READ: u64 = 4 << 10;

/// Where a view's elements are.
pub(crate) struct Strided {
    /// From the first element to the furthest.
    pub storage: Region,
    /// In elements.
    pub strides: Dims,
}

/// The canonical bytes of a view. It counts in blocks, which for most types are elements.
pub(crate) struct Gathered {
    storage: Region,
    /// The same, for long reads of a part.
    near: Region,
    width: usize,
    shape: Dims,
    strides: Dims,
}

impl Gathered {
    /// `None` if the view splits blocks.
    pub fn new(dtype: DType, shape: &[usize], view: &Strided) -> Option<Self> {
        let (mut shape, mut strides) = (Dims::from(shape), view.strides.clone());
        // The stride of an axis of length 1 may be anything.
        strides
            .iter_mut()
            .zip(&shape)
            .filter(|(_, dim)| **dim == 1)
            .for_each(|(stride, _)| *stride = 0);
        let block = dtype.block_len();
        if block > 1 {
            let (row_stride, outer) = strides.split_last_mut()?;
            let row = shape.last_mut()?;
            if *row_stride != 1
                || !outer.iter().chain([&*row]).all(|count| count.is_multiple_of(block))
            {
                return None;
            }
            outer.iter_mut().chain([row]).for_each(|count| *count /= block);
        }
        let (storage, width) = (view.storage.clone(), dtype.block_bytes());
        // Each part of a whole transposed tensor has runs all over the storage, far too many to ask for.
        let is_scattered = strides.iter().find(|&&stride| stride > 0) < strides.iter().max();
        let is_whole = (shape.iter().product::<usize>() * width) as u64 >= storage.len() / 2;
        let near = if is_scattered && is_whole { storage.brought_near() } else { storage.clone() };
        Some(Self { storage, near, width, shape, strides })
    }
}

impl ByteSource for Gathered {
    fn size(&self) -> u64 {
        (self.shape.iter().product::<usize>() * self.width) as u64
    }

    fn unit(&self) -> usize {
        self.width
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let (width, packed) = (self.width, row_major_strides(&self.shape));
        let is_long_part = (LONG_READ..self.size()).contains(&(out.len() as u64));
        let storage = if is_long_part { &self.near } else { &self.storage };
        let first = offset as usize / width;
        for_each_box(&self.shape, &packed, first..first + out.len() / width, |extents, at| {
            let start: usize = extents
                .iter()
                .zip(&self.strides)
                .map(|(extent, stride)| extent.start * stride)
                .sum();
            let axis = |axis: usize| Axis {
                len: extents[axis].len(),
                from: self.strides[axis] * width,
                to: packed[axis] * width,
            };
            gather(
                storage,
                start * width,
                width,
                (0..extents.len()).map(axis),
                &mut out[(at - first) * width..],
            )
        })
    }
}
