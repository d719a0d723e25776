//! How a tensor's values are spread.

use std::ops::RangeInclusive;

use multiversion::multiversion;
use tensorhold_tensor::{Result, Tensor};

use crate::scan::{BLOCK, blocks, pieces};

const TALLIES: usize = 4;

/// How many values fall into each of `bins` equal parts of `range`. Those outside are not counted.
///
/// ```
/// let tensor = tensorhold_tensor::Tensor::from_vec(&[5], vec![0_i8, 1, 1, 4, 9])?;
/// assert_eq!(tensorhold_analyze::histogram(&tensor, 0.0..=4.0, 2)?, [3, 1]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn histogram(tensor: &Tensor, range: RangeInclusive<f64>, bins: usize) -> Result<Vec<u64>> {
    let tensor = tensor.in_stored_order().components();
    let parts = tensor.threads().map(pieces(&tensor), tensor.byte_len(), |piece| {
        // Neighbours often share a bin, and each would wait for the other's count.
        let (mut counts, mut places) = (vec![[0_u32; TALLIES]; bins + 1], [0; BLOCK]);
        let count = |block: &[f64]| {
            place_each(block, &range, bins, &mut places);
            for (at, &place) in places[..block.len()].iter().enumerate() {
                counts[place as usize][at % TALLIES] += 1;
            }
        };
        blocks(&tensor, piece, BLOCK, count)?;
        Ok(Vec::from_iter(counts.iter().map(|tallies| tallies.iter().sum::<u32>())))
    })?;
    Ok((0..bins).map(|bin| parts.iter().map(|counts| u64::from(counts[bin])).sum()).collect())
}

/// The bin of each value, or `bins` for one outside the range.
#[multiversion(targets = "simd")]
fn place_each(values: &[f64], range: &RangeInclusive<f64>, bins: usize, places: &mut [u32]) {
    /// Added to a whole number, it leaves that in the low bits. A cast would not vectorize.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    let (least, most, bins) = (*range.start(), *range.end(), bins as f64);
    let last = (bins - 1.0).max(0.0);
    // Halved, because the width of the range could overflow.
    let (start, width) = (least / 2.0, most / 2.0 - least / 2.0);
    for (&value, place) in values.iter().zip(places) {
        let bin = ((value / 2.0 - start) / width * bins).max(0.0).min(last).floor();
        let is_inside = (least <= value) & (value <= most);
        *place = (if is_inside { bin } else { bins } + SHIFT).to_bits() as u32;
    }
}
