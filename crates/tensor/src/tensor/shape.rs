//! Arithmetic on shapes that a file supplied.

use std::fmt::Debug;

use crate::{Error, Result};

pub(crate) type Dims = smallvec::SmallVec<usize, 4>;

/// The most axes in a shape: NumPy's bound, which also keeps recursion over axes shallow.
pub const MAX_RANK: usize = 64;

/// A file's dimensions as a shape, refusing negative ones and those that overflow.
///
/// ```
/// use tensorhold_tensor::checked_shape;
///
/// assert_eq!(checked_shape(&[2_i64, 3])?, [2, 3]);
/// assert!(checked_shape(&[-2_i64, -3]).is_err());
/// assert!(checked_shape(&[1_u64 << 32, 1 << 32]).is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn checked_shape<T: Copy + Debug + Into<i128>>(dims: &[T]) -> Result<Vec<usize>> {
    check_rank(dims.len())?;
    let size = |&dim: &T| match dim.into() {
        ..0 => Err(Error::malformed(format_args!("the shape {dims:?} has a negative dimension"))),
        dim => usize::try_from(dim).map_err(|_| too_large(dims)),
    };
    let shape = dims.iter().map(size).collect::<Result<Vec<_>>>()?;
    element_count(&shape)?;
    Ok(shape)
}

/// The number of elements in a shape of at most 64 axes.
///
/// As in NumPy, the axes that are not zero must have a product that fits an `isize`, so that
/// no product of some of them overflows.
///
/// ```
/// assert_eq!(tensorhold_tensor::element_count(&[2, 3]).ok(), Some(6));
/// assert_eq!(tensorhold_tensor::element_count(&[]).ok(), Some(1));
/// ```
pub fn element_count(shape: &[usize]) -> Result<usize> {
    check_rank(shape.len())?;
    match shape.iter().try_fold(1_usize, |count, &dim| count.checked_mul(dim.max(1))) {
        Some(count) if isize::try_from(count).is_ok() => {
            Ok(if shape.contains(&0) { 0 } else { count })
        }
        _ => Err(too_large(shape)),
    }
}

/// How many elements apart the neighbours along each axis are, in a contiguous tensor.
///
/// ```
/// assert_eq!(tensorhold_tensor::row_major_strides(&[2, 3, 4]), [12, 4, 1]);
/// ```
pub fn row_major_strides(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1_usize; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
    }
    strides
}

fn check_rank(rank: usize) -> Result<()> {
    if rank > MAX_RANK {
        return Err(Error::unsupported(format_args!(
            "a shape of {rank} axes exceeds the limit of {MAX_RANK}"
        )));
    }
    Ok(())
}

pub(super) fn too_large(shape: &[impl Debug]) -> Error {
    Error::malformed(format_args!("the shape {shape:?} is too large: its size overflows"))
}
