//! Column sums that neither overflow nor drift.

use std::ops::{AddAssign, Range};

use multiversion::multiversion;
use tensorhold_tensor::{DType, Element, Result, Tensor};

use super::{Valid, region};
use crate::scan::{BLOCK, PIECE, blocks, fits_f32, steps};

/// Short rows are summed side by side, as one row of at least this many.
const SHORTEST_ROW: usize = 256;
/// Longer rows are summed a strip of this many columns at a time.
const LONGEST_ROW: usize = 4 * BLOCK;
/// Bounds the partial sums that are held at once.
const MOST_TASKS: usize = 64;

/// One sum for each valid column.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnSums {
    /// Of a float or quantized matrix, added up in `f64`.
    Floats(Vec<f64>),
    /// Of an integer or `bool` matrix, exactly.
    Integers(Vec<i128>),
}

/// The sum of each valid column over the valid rows.
///
/// ```
/// use tensorhold_analyze::{ColumnSums, Valid, column_sums};
///
/// let tile = tensorhold_tensor::Tensor::from_vec(&[3, 2], vec![100_i8, 1, 100, 2, 9, 9])?;
/// let sums = column_sums(&tile, Some(Valid { rows: 2, columns: 1 }))?;
/// assert_eq!(sums, ColumnSums::Integers(vec![200]));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn column_sums(tensor: &Tensor, valid: Option<Valid>) -> Result<ColumnSums> {
    let (width, valid) = region(tensor, valid)?;
    let matrix = Matrix { tensor, width, valid };
    Ok(match tensor.dtype() {
        DType::F64 => ColumnSums::Floats(matrix.sums::<f64, f64>()?),
        dtype if dtype.is_float() => ColumnSums::Floats(matrix.sums::<f32, f64>()?),
        // Integers of 16 bits stay exact in an f64 for 2^37 rows.
        dtype if fits_f32(dtype) && (valid.rows as u64) < 1 << 37 => ColumnSums::Integers(
            matrix.sums::<f32, f64>()?.into_iter().map(|sum| sum as i128).collect(),
        ),
        DType::U64 => ColumnSums::Integers(matrix.sums::<u64, i128>()?),
        _ => ColumnSums::Integers(matrix.sums::<i64, i128>()?),
    })
}

struct Matrix<'a> {
    tensor: &'a Tensor,
    width: usize,
    valid: Valid,
}

trait Sum<T>: From<T> + AddAssign + Default + Copy + Send {}

impl<T, S: From<T> + AddAssign + Default + Copy + Send> Sum<T> for S {}

impl Matrix<'_> {
    fn sums<T: Element, S: Sum<T>>(&self) -> Result<Vec<S>> {
        let Valid { rows, columns } = self.valid;
        let strips = steps(0..columns, LONGEST_ROW);
        let bands = (MOST_TASKS / strips.clone().count().max(1)).max(1);
        let band = rows.div_ceil(bands).max(PIECE / self.width.max(1)).max(1);
        let tasks =
            strips.flat_map(|strip| steps(0..rows, band).map(move |band| (band, strip.clone())));
        let part =
            |(band, strip): (_, Range<usize>)| Ok((strip.start, self.part::<T, S>(band, strip)?));
        let mut sums = vec![S::default(); columns];
        for (start, part) in self.tensor.threads().map(tasks, self.tensor.byte_len(), part)? {
            sums[start..].iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        Ok(sums)
    }

    fn part<T: Element, S: Sum<T>>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<S>> {
        let width = self.width;
        if width > LONGEST_ROW {
            let (mut sums, mut scratch) = (vec![S::default(); columns.len()], Vec::new());
            for start in rows.map(|row| row * width + columns.start) {
                add_rows(
                    &mut sums,
                    self.tensor.view::<T>(start..start + columns.len(), &mut scratch)?,
                );
            }
            return Ok(sums);
        }
        // Whole rows are read in one run; the sums of their padding are dropped.
        let mut sums = vec![S::default(); SHORTEST_ROW.next_multiple_of(width)];
        let block = BLOCK.next_multiple_of(4 * sums.len());
        blocks::<T>(self.tensor, rows.start * width..rows.end * width, block, |block| {
            add_rows(&mut sums, block)
        })?;
        let mut folded = vec![S::default(); columns.len()];
        sums.chunks(width)
            .for_each(|row| folded.iter_mut().zip(row).for_each(|(sum, &part)| *sum += part));
        Ok(folded)
    }
}

/// Adds rows as long as `sums`, of which the last may be shorter.
#[multiversion(targets = "simd")]
fn add_rows<T: Element, S: Sum<T>>(sums: &mut [S], values: &[T]) {
    let len = sums.len();
    // Four at a time, so that the sums are loaded and stored a quarter as often.
    let mut fours = values.chunks_exact(4 * len);
    for four in &mut fours {
        let (a, b, c, d) =
            (&four[..len], &four[len..][..len], &four[2 * len..][..len], &four[3 * len..][..len]);
        for at in 0..len {
            let mut sum = sums[at];
            sum += a[at].into();
            sum += b[at].into();
            sum += c[at].into();
            sum += d[at].into();
            sums[at] = sum;
        }
    }
    for row in fours.remainder().chunks(len) {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value.into());
    }
}
