//! Reading a tensor a block at a time.

use std::ops::Range;

use tensorhold_tensor::{DType, Element, Result, Tensor, Threads};

/// The elements that one thread takes at a time.
pub(crate) const PIECE: usize = 1 << 19;
/// Elements that are still in the nearest cache after they have been decoded.
pub(crate) const BLOCK: usize = 1 << 12;
/// Independent sums in a kernel: enough to fill the widest vectors.
pub(crate) const LANES: usize = 16;

/// The type that a kernel reads: `f32` where that is exact, since twice as many fit a vector.
pub(crate) trait Real: Element + PartialOrd + Into<f64> + From<f32> {}

impl Real for f32 {}
impl Real for f64 {}

pub(crate) fn fits_f32(dtype: DType) -> bool {
    !matches!(dtype, DType::U32 | DType::I32 | DType::U64 | DType::I64 | DType::F64)
}

/// `range` in steps of `step`.
pub(crate) fn steps(
    range: Range<usize>,
    step: usize,
) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(step).map(move |start| start..range.end.min(start + step))
}

/// A tensor's pieces. An empty one has one too, so that reading it can fail.
pub(crate) fn pieces(tensor: &Tensor) -> impl Iterator<Item = Range<usize>> + use<> {
    let len = tensor.len();
    steps(0..len.max(1), PIECE).map(move |piece| piece.start..piece.end.min(len))
}

/// How many elements to read at once, as a multiple of `block`. Only a tensor that lies in memory
/// can be read in small steps for free.
pub(crate) fn read_len(tensor: &Tensor, block: usize) -> usize {
    if tensor.as_bytes().is_some() { block } else { PIECE.next_multiple_of(block) }
}

/// Visits `range` in blocks of `block` elements.
pub(crate) fn blocks<T: Element>(
    tensor: &Tensor,
    range: Range<usize>,
    block: usize,
    mut visit: impl FnMut(&[T]),
) -> Result<()> {
    let mut scratch = Vec::new();
    tensor.view::<T>(0..0, &mut scratch)?;
    steps(range, read_len(tensor, block)).try_for_each(|part| {
        tensor.view(part, &mut scratch).map(|it| it.chunks(block).for_each(&mut visit))
    })
}

/// The threads to read these tensors with, and their size.
pub(crate) fn job<'a>(tensors: impl Iterator<Item = &'a Tensor>) -> (Threads, u64) {
    tensors.fold((Threads::default(), 0), |(_, bytes), tensor| {
        (tensor.threads(), tensor.byte_len().saturating_add(bytes))
    })
}

/// The share of a tensor's bytes that some of its elements are.
pub(crate) fn bytes_of(tensor: &Tensor, range: &Range<usize>) -> u64 {
    (u128::from(tensor.byte_len()) * range.len() as u128 / tensor.len().max(1) as u128) as u64
}
