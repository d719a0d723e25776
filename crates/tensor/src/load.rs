//! Reading whole tensors into new memory.

use std::iter;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::element::check_converts;
use crate::pages::{Pager, before_huge_page};
use crate::source::{Stretch, for_each_in_stretches};
use crate::tensor::PIECE_LEN;
use crate::{DType, Element, ErrorKind, Result, Tensor, Threads};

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
pub fn load_all<T: Element>(tensors: &[&Tensor]) -> Result<Vec<Vec<T>>> {
    tensors.iter().try_for_each(|tensor| tensor.check_read::<T>(0, 0))?;
    let reserve = |tensor: &&Tensor| {
        Output::new(tensor.len(), piece_len(tensor)).map_err(|error| tensor.locate(error))
    };
    let threads = tensors.first().map(|tensor| tensor.threads()).unwrap_or_default();
    let stretch = |index: usize, range: Range<usize>| {
        let [start, end] = [range.start, range.end].map(|at| tensors[index].dtype().size_of(at));
        tensors[index].region().stretch(start as u64..end as u64)
    };
    let is_distant = tensors.iter().any(|tensor| tensor.region().is_distant());
    let outputs = tensors.iter().map(reserve).collect::<Result<_>>()?;
    fill_all(outputs, threads, is_distant.then_some(&stretch), |index, start, piece| {
        let tensor = tensors[index];
        let read = |at, out: &mut [T]| tensor.read_piece(start + at, out);
        match tensor.as_bytes() {
            Some(_) if tensor.dtype() == T::DTYPE => piece.fill(COPY_STEP / size_of::<T>(), read),
            Some(bytes) => {
                piece.decode(tensor.dtype(), bytes, start).map_err(|error| tensor.locate(error))
            }
            None => piece.fill(usize::MAX, read),
        }
    })
}

/// As [`Tensor::to_vec`], for canonical bytes that are only borrowed.
///
/// ```
/// use tensorhold_tensor::{DType, decode_bytes};
///
/// assert_eq!(decode_bytes::<f32>(DType::I8, &[2], &[3, 0xff])?, [3.0, -1.0]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn decode_bytes<T: Element>(dtype: DType, shape: &[usize], bytes: &[u8]) -> Result<Vec<T>> {
    check_converts(dtype, T::DTYPE)?;
    Tensor::check_size(dtype, shape, bytes.len() as u64)?;
    let len = shape.iter().product();
    let mut filled = fill_all(
        vec![Output::new(len, PIECE_LEN)?],
        Threads::default(),
        None,
        |_, start, piece| piece.decode(dtype, bytes, start),
    )?;
    Ok(filled.swap_remove(0))
}

/// Bytes that are still in the nearest cache when they are overwritten. As elements of any type, they
/// are a whole number of blocks.
const DECODE_STEP: usize = 2 << 10;

/// Bytes that are worth a system call, and still in a cache when they are overwritten.
const COPY_STEP: usize = 128 << 10;

/// The most elements in a block of any type.
const LARGEST_BLOCK: usize = 256;

/// The elements that one thread should take at a time.
fn piece_len(tensor: &Tensor) -> usize {
    match tensor.region() {
        bytes if bytes.is_stream() => usize::MAX,
        // The more rows of a transpose are made at once, the longer are the runs that it reads.
        _ if tensor.is_view() => {
            let rows = tensor.shape()[0];
            (tensor.len() / rows * (rows / 4).min(192)).clamp(8 * PIECE_LEN, 32 * PIECE_LEN)
        }
        _ => PIECE_LEN,
    }
}

/// An empty vector with room for `len` elements.
struct Output<T> {
    vector: Vec<T>,
    len: usize,
    piece_len: usize,
}

impl<T> Output<T> {
    fn new(len: usize, piece_len: usize) -> Result<Self> {
        Ok(Self { vector: reserved(len)?, len, piece_len })
    }
}

/// A part of a result that is not yet initialized.
struct Piece<'a, T>(&'a mut [MaybeUninit<T>]);

/// Proof that a [`Piece`] has been initialized.
struct Filled;

impl<T: Element> Piece<'_, T> {
    /// Zeroes `step` elements at a time and has `read` overwrite them. Allocating zeroed memory
    /// instead would often clear it all on one thread.
    #[allow(unsafe_code)]
    fn fill(
        self,
        step: usize,
        mut read: impl FnMut(usize, &mut [T]) -> Result<()>,
    ) -> Result<Filled> {
        for (index, out) in self.0.chunks_mut(step).enumerate() {
            out.fill(MaybeUninit::new(T::zeroed()));
            // SAFETY: every element was just written.
            read(index * step, unsafe { out.assume_init_mut() })?;
        }
        Ok(Filled)
    }

    /// Converts the elements of `bytes` from `start` on, which is the start of a block.
    fn decode(self, dtype: DType, bytes: &[u8], start: usize) -> Result<Filled> {
        let step = DECODE_STEP / size_of::<T>();
        let bytes = &bytes[dtype.size_of(start)..][..dtype.size_of(self.0.len())];
        let mut steps = bytes.chunks(dtype.size_of(step));
        self.fill(step, |_, out| T::decode(dtype, steps.next().unwrap_or_default(), out))
    }
}

/// Where a range of the elements of the vector with this index lies in a distant source.
type StretchOf<'f, 's> = dyn Fn(usize, Range<usize>) -> Option<Stretch<'s>> + 'f;

/// Brings each empty vector to its length. `fill` gets the vector's index and each piece's start.
#[allow(unsafe_code)]
fn fill_all<T: Element>(
    mut vectors: Vec<Output<T>>,
    threads: Threads,
    stretch: Option<&StretchOf<'_, '_>>,
    fill: impl Fn(usize, usize, Piece<'_, T>) -> Result<Filled> + Sync,
) -> Result<Vec<Vec<T>>> {
    let outputs =
        vectors.iter_mut().map(|it| (&mut it.vector.spare_capacity_mut()[..it.len], it.piece_len));
    let outputs: Vec<_> = outputs.collect();
    let bytes = outputs.iter().map(|(out, _)| size_of_val(*out) as u64).sum();
    let pager = Pager::new(outputs.iter().map(|(out, _)| &**out), bytes);
    let pieces = outputs.into_iter().enumerate().flat_map(|(index, (out, piece_len))| {
        // Pieces start where huge pages do, so that no two threads fault in the same one.
        let head = if out.len() > piece_len {
            before_huge_page(out) / LARGEST_BLOCK * LARGEST_BLOCK
        } else {
            0
        };
        let (head, rest) = out.split_at_mut(head);
        let pieces =
            [head].into_iter().filter(|head| !head.is_empty()).chain(rest.chunks_mut(piece_len));
        pieces.scan(0, move |end, piece| {
            Some((index, std::mem::replace(end, *end + piece.len()), piece))
        })
    });
    let work = |(index, start, out): (usize, usize, &mut [MaybeUninit<T>])| {
        pager.prepare(out);
        fill(index, start, Piece(out)).map(drop)
    };
    match stretch {
        Some(stretch) => {
            let pieces = pieces.map(|it| (stretch(it.0, it.1..it.1 + it.2.len()), it));
            for_each_in_stretches(threads, pieces, bytes, work)?
        }
        None => {
            let batches = batches(pieces, |(_, _, out)| size_of_val(*out));
            // The first thread runs ahead of the others.
            threads.for_each(
                iter::chain([None], batches.map(Some)),
                bytes,
                |batch| match batch {
                    Some(batch) => batch.into_iter().try_for_each(work),
                    None => {
                        pager.collapse_all();
                        Ok(())
                    }
                },
            )?
        }
    }
    let finish = |Output { mut vector, len, .. }: Output<T>| {
        // SAFETY: the pieces cover the first `len` elements, and each was `Filled`.
        unsafe { vector.set_len(len) };
        vector
    };
    Ok(vectors.into_iter().map(finish).collect())
}

/// Puts small tasks together, so that threads do not queue for each.
fn batches<T>(
    mut tasks: impl Iterator<Item = T>,
    bytes_of: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < COPY_STEP
            && let Some(task) = tasks.next()
        {
            bytes += bytes_of(&task);
            batch.push(task);
        }
        (!batch.is_empty()).then_some(batch)
    })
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
