//! Reading whole tensors into new memory.

use std::mem::MaybeUninit;

use crate::pages::Pager;
use crate::tensor::PIECE_LEN;
use crate::{Element, ErrorKind, Result, Tensor};

/// All elements of each tensor as `T`.
///
/// This is faster than a [`to_vec`](Tensor::to_vec) of each: the work is shared among threads by
/// element range across all the tensors, and neighbouring results share huge pages.
///
/// ```
/// use tensorhold_tensor::{Tensor, load_all};
///
/// let (a, b) = (Tensor::from_vec(&[2], vec![1_i8, 2])?, Tensor::from_vec(&[], vec![0.5_f64])?);
/// assert_eq!(load_all::<f32>(&[&a, &b])?, [vec![1.0, 2.0], vec![0.5]]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[allow(unsafe_code)]
pub fn load_all<T: Element>(tensors: &[&Tensor]) -> Result<Vec<Vec<T>>> {
    tensors.iter().try_for_each(|tensor| tensor.check_read::<T>(0, 0))?;
    let reserve =
        |tensor: &&Tensor| reserved::<T>(tensor.len()).map_err(|error| tensor.locate(error));
    let mut results = tensors.iter().map(reserve).collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> = results
        .iter_mut()
        .zip(tensors)
        .map(|(out, it)| &mut out.spare_capacity_mut()[..it.len()])
        .collect();
    let bytes = outputs.iter().map(|out| size_of_val(*out) as u64).sum();
    let pager = Pager::new(outputs.iter().map(|out| &**out), bytes);

    let pieces = tensors.iter().zip(outputs).flat_map(|(tensor, out)| {
        out.chunks_mut(PIECE_LEN)
            .enumerate()
            .map(move |(index, piece)| (tensor, index * PIECE_LEN, piece))
    });
    let threads = tensors.first().map(|tensor| tensor.threads()).unwrap_or_default();
    threads.for_each(pieces, bytes, |(tensor, start, piece)| {
        pager.prepare(piece);
        fill(tensor, start, piece)
    })?;
    for (result, tensor) in results.iter_mut().zip(tensors) {
        // SAFETY: the pieces cover the first `tensor.len()` elements, and each was filled.
        unsafe { result.set_len(tensor.len()) };
    }
    Ok(results)
}

/// Initializes all of `out`. Allocating zeroed memory instead would clear it all on one thread.
#[allow(unsafe_code)]
fn fill<T: Element>(tensor: &Tensor, start: usize, out: &mut [MaybeUninit<T>]) -> Result<()> {
    // Where small reads cost nothing extra, each step is still in the cache when it is overwritten.
    let step = if tensor.as_bytes().is_some() { 1 << 12 } else { PIECE_LEN };
    for (index, out) in out.chunks_mut(step).enumerate() {
        out.fill(MaybeUninit::new(T::zeroed()));
        // SAFETY: every element was just written, and `MaybeUninit<T>` has the layout of `T`.
        let out = unsafe { &mut *(std::ptr::from_mut(out) as *mut [T]) };
        tensor.read_piece(start + index * step, out)?;
    }
    Ok(())
}

/// An empty vector with room for `len` elements, or an error in place of an abort.
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len as u64))?;
    Ok(values)
}

/// A vector of `len` zeros, or an error in place of an abort.
pub(crate) fn zeroed<T: bytemuck::Pod>(len: u64) -> Result<Vec<T>> {
    let values = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    Ok(values.ok_or_else(|| out_of_memory::<T>(len))?)
}

fn out_of_memory<T>(len: u64) -> ErrorKind {
    ErrorKind::OutOfMemory(len.saturating_mul(size_of::<T>() as u64))
}
