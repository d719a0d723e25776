//! How a tensor's values are spread.

use std::ops::RangeInclusive;

use tensorhold_tensor::{Result, Tensor};

use crate::scan::{BLOCK, blocks, pieces};

/// How many values fall into each of `bins` equal parts of `range`. Those outside are not counted.
///
/// ```
/// let tensor = tensorhold_tensor::Tensor::from_vec(&[5], vec![0_i8, 1, 1, 4, 9])?;
/// assert_eq!(tensorhold_analyze::histogram(&tensor, 0.0..=4.0, 2)?, [3, 1]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn histogram(tensor: &Tensor, range: RangeInclusive<f64>, bins: usize) -> Result<Vec<u64>> {
    let (tensor, last) = (tensor.in_stored_order().components(), bins.saturating_sub(1));
    // Halved, because the width of the range could overflow.
    let (start, width) = (range.start() / 2.0, range.end() / 2.0 - range.start() / 2.0);
    let bin = |value: f64| last.min(((value / 2.0 - start) / width * bins as f64) as usize);
    let parts = tensor.threads().map(pieces(&tensor), tensor.byte_len(), |piece| {
        let mut counts = vec![0_u64; last + 1];
        let count = |block: &[f64]| {
            block
                .iter()
                .filter(|value| range.contains(value))
                .for_each(|&value| counts[bin(value)] += 1)
        };
        blocks(&tensor, piece, BLOCK, count).map(|()| counts)
    })?;
    Ok((0..bins).map(|bin| parts.iter().map(|counts| counts[bin]).sum()).collect())
}
