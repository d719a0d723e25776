//! Minimum, maximum, mean, spread and odd values, in one pass.

use std::ops::Range;

use tensorhold_tensor::{DType, Element, Progress, Result, Tensor};

use crate::moments::Moments;
use crate::scan::{BLOCK, blocks, bytes_of, fits_f32, job, pieces};

/// What a tensor's values come to. See [`statistics`] for an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// What the finite values come to, if there are any.
    pub finite: Option<Finite>,
    /// How many values are zero, of either sign.
    pub zeros: u64,
    /// How many are NaN.
    pub nans: u64,
    /// How many are infinite.
    pub infs: u64,
}

/// The range and the spread of a tensor's finite values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finite {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation of the population.
    pub std: f64,
}

/// The statistics of a tensor of numbers. The two parts of a complex number count as two values.
///
/// ```
/// let tensor = tensorhold_tensor::Tensor::from_vec(&[3], vec![0.0_f32, 4.0, f32::NAN])?;
/// let found = tensorhold_analyze::statistics(&tensor)?;
/// assert_eq!((found.zeros, found.nans), (1, 1));
/// assert_eq!(found.finite.map(|it| (it.mean, it.std)), Some((2.0, 2.0)));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn statistics(tensor: &Tensor) -> Result<Statistics> {
    statistics_of_each(&[tensor], &|_| ()).swap_remove(0)
}

/// The [`statistics`] of each tensor, with the work shared among threads across all of them.
/// One that cannot be read does not stop the others. `progress` counts tensor bytes.
///
/// ```
/// use tensorhold_tensor::Tensor;
///
/// let (words, ones) = (Tensor::from_strings(&[], ["a"])?, Tensor::from_vec(&[2], vec![1_u8; 2])?);
/// let found = tensorhold_analyze::statistics_of_each(&[&words, &ones], &|_| ());
/// assert!(found[0].is_err() && found[1].is_ok());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn statistics_of_each(tensors: &[&Tensor], progress: Progress<'_>) -> Vec<Result<Statistics>> {
    let finish = |(tensor, moments): (&&Tensor, Result<Moments>)| {
        let mut found = summary(&moments?, 1.0);
        // Squares overflow or vanish near the ends of f64's range, so there the values are scaled first.
        let size = found.finite.map_or(1.0, |it| it.min.abs().max(it.max.abs()));
        if size > 1e130 || (size < 1e-130 && size > 0.0) {
            let scale = 2.0_f64.powi(if size > 1.0 { -600 } else { 600 });
            let scaled = summary(&totals(&[tensor], scale, &|_| ()).swap_remove(0)?, scale);
            found.finite = found
                .finite
                .zip(scaled.finite)
                .map(|(it, Finite { mean, std, .. })| Finite { mean, std, ..it });
        }
        Ok(found)
    };
    tensors.iter().zip(totals(tensors, 1.0, progress)).map(finish).collect()
}

fn summary(moments: &Moments, scale: f64) -> Statistics {
    let Moments { count, min, max, squares, zeros, nans, infs, .. } = *moments;
    let finite = Finite {
        min,
        max,
        mean: moments.mean() / scale,
        std: (squares / count as f64).sqrt() / scale,
    };
    Statistics { finite: (count > 0).then_some(finite), zeros, nans, infs }
}

fn totals(tensors: &[&Tensor], scale: f64, progress: Progress<'_>) -> Vec<Result<Moments>> {
    // One that is known to be unreadable may claim any size, so only its first piece is tried.
    let most_pieces =
        |tensor: &Tensor| if tensor.region().fault().is_some() { 1 } else { usize::MAX };
    let tasks = tensors.iter().enumerate().flat_map(|(index, tensor)| {
        pieces(tensor).take(most_pieces(tensor)).map(move |piece| (index, piece))
    });
    let (threads, bytes) = job(tensors.iter().copied());
    let parts = threads.map(tasks, bytes, |(index, piece)| {
        progress(bytes_of(tensors[index], &piece));
        Ok((index, of_piece(&tensors[index].in_stored_order(), piece, scale)))
    });
    // Merged in order, so that the result is the same on any number of threads.
    let mut totals = vec![Ok(Moments::NONE); tensors.len()];
    for (index, part) in parts.into_iter().flatten() {
        match (&mut totals[index], part) {
            (Ok(total), Ok(part)) => total.merge(&part),
            (total @ Ok(_), error) => *total = error,
            (Err(_), _) => {}
        }
    }
    totals
}

fn of_piece(tensor: &Tensor, piece: Range<usize>, scale: f64) -> Result<Moments> {
    fn scan<T: Element>(
        tensor: &Tensor,
        piece: Range<usize>,
        of_block: impl Fn(&[T]) -> Moments,
    ) -> Result<Moments> {
        let mut total = Moments::NONE;
        blocks(tensor, piece, 2 * BLOCK, |block| total.merge(&of_block(block)))?;
        Ok(total)
    }
    match tensor.dtype() {
        DType::C32 | DType::C64 | DType::C128 => {
            of_piece(&tensor.components(), 2 * piece.start..2 * piece.end, scale)
        }
        DType::I8 => scan::<i8>(tensor, piece, Moments::of_bytes),
        DType::U8 => scan::<u8>(tensor, piece, Moments::of_bytes),
        dtype if fits_f32(dtype) => scan::<f32>(tensor, piece, Moments::of),
        _ if scale == 1.0 => scan::<f64>(tensor, piece, Moments::of),
        _ => scan::<f64>(tensor, piece, |block| {
            Moments::of(&block.iter().map(|value| value * scale).collect::<Vec<_>>())
        }),
    }
}
