//! Views with any strides: transposed, stepped, broadcast.

use std::cmp::Reverse;

use super::gather::{Axis, for_each_box, gather};
use crate::tensor::Dims;
use crate::{ByteSource, DType, Region, Result, row_major_strides};

/// Fewer elements than this can be asked for one by one.
const GLIMPSE: usize = 32;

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
    /// The same elements in a local copy, if they are distant and stored in another order. Each
    /// part of such a view has runs all over the storage, far too many to ask for.
    near: Option<Box<Self>>,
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
        let far = Self { storage, near: None, width, shape, strides };
        let is_scattered = far.strides.iter().find(|&&it| it > 0) < far.strides.iter().max();
        let needs_copy = is_scattered && far.storage.is_worth_a_copy(far.size());
        Some(Self { near: needs_copy.then(|| Box::new(far.over_a_copy())), ..far })
    }

    /// The same view of a local copy, which has only its own elements, in their stored order.
    fn over_a_copy(&self) -> Self {
        let mut axes = Vec::from_iter((0..self.shape.len()).filter(|&it| self.strides[it] > 0));
        axes.sort_by_key(|&axis| Reverse(self.strides[axis]));
        let pick = |values: &Dims| axes.iter().map(|&axis| values[axis]).collect::<Dims>();
        let mut strides = self.strides.clone();
        let packed = row_major_strides(&pick(&self.shape));
        axes.iter().zip(packed).for_each(|(&axis, stride)| strides[axis] = stride);

        let over = |storage, shape, strides| Self {
            storage,
            near: None,
            width: self.width,
            shape,
            strides,
        };
        let mut stored = self.storage.clone();
        if strides != self.strides {
            stored = Region::new("", over(stored, pick(&self.shape), pick(&self.strides)));
        }
        over(stored.copied_near(), self.shape.clone(), strides)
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
        if let Some(near) = &self.near
            && (GLIMPSE * width..self.size() as usize).contains(&out.len())
        {
            return near.read_at(offset, out);
        }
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
                &self.storage,
                start * width,
                width,
                (0..extents.len()).map(axis),
                &mut out[(at - first) * width..],
            )
        })
    }
}
