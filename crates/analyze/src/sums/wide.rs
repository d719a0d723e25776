//! Column sums that neither overflow nor drift.

use std::ops::{AddAssign, Range};

use multiversion::multiversion;
use tensorhold_tensor::{DType, Element, HalfWidener, Result, Tensor, f16};

use super::{Valid, region};
use crate::scan::{BLOCK, LANES, PIECE, blocks, steps};

/// Short rows are summed side by side, as one row of at least this many.
const SHORTEST_ROW: usize = 256;
/// Longer rows are summed a strip of this many columns at a time.
const LONGEST_ROW: usize = 4 * BLOCK;
/// A band of this many rows of bytes has sums that fit 32 bits.
const LONGEST_BAND: usize = 1 << 23;
/// The sums are loaded and stored once for this many rows.
const ROWS_AT_ONCE: usize = 8;
/// Bounds the partial sums that are held at once.
const MOST_TASKS: usize = 16;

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
        DType::F16 => ColumnSums::Floats(matrix.sums::<f16, _>()?),
        DType::F64 => ColumnSums::Floats(matrix.sums::<f64, _>()?),
        dtype if dtype.is_float() => ColumnSums::Floats(matrix.sums::<f32, _>()?),
        DType::U8 => ColumnSums::Integers(matrix.sums::<u8, _>()?),
        DType::I16 => ColumnSums::Integers(matrix.sums::<i16, _>()?),
        DType::I32 => ColumnSums::Integers(matrix.sums::<i32, _>()?),
        DType::U64 => ColumnSums::Integers(matrix.sums::<u64, _>()?),
        DType::I64 | DType::U32 | DType::U16 => ColumnSums::Integers(matrix.sums::<i64, _>()?),
        _ => ColumnSums::Integers(matrix.sums::<i8, _>()?),
    })
}

/// A type that the rows are read as.
trait Term: Element {
    /// The narrowest type that holds the sum of [`LONGEST_BAND`] rows.
    type Sum: From<Self> + AddAssign + Default + Copy + Send;

    #[inline(always)]
    fn add_to(sums: &mut [Self::Sum; LANES], terms: &[Self; LANES], _: HalfWidener) {
        sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term.into());
    }
}

macro_rules! terms {
    ($($term:ty => $sum:ty),*) => {$(
        impl Term for $term {
            type Sum = $sum;
        }
    )*};
}

terms!(f32 => f64, f64 => f64, i8 => i32, u8 => i32, i16 => i64, i32 => i64, i64 => i128, u64 => i128);

impl Term for f16 {
    type Sum = f64;

    #[inline(always)]
    fn add_to(sums: &mut [f64; LANES], terms: &[Self; LANES], widener: HalfWidener) {
        f32::add_to(sums, &widener.widen(bytemuck::cast(*terms)), widener);
    }
}

struct Matrix<'a> {
    tensor: &'a Tensor,
    width: usize,
    valid: Valid,
}

impl Matrix<'_> {
    fn sums<T: Term, S: From<T::Sum> + AddAssign + Default + Copy>(&self) -> Result<Vec<S>> {
        let Valid { rows, columns } = self.valid;
        let strips = steps(0..columns, LONGEST_ROW);
        let bands = (MOST_TASKS / strips.clone().count().max(1)).max(1);
        let band = rows.div_ceil(bands).max(PIECE / self.width.max(1)).clamp(1, LONGEST_BAND);
        let tasks =
            strips.flat_map(|strip| steps(0..rows, band).map(move |band| (band, strip.clone())));
        let part =
            |(band, strip): (_, Range<usize>)| Ok((strip.start, self.part::<T>(band, strip)?));
        let mut sums = vec![S::default(); columns];
        for (start, part) in self.tensor.threads().map(tasks, self.tensor.byte_len(), part)? {
            sums[start..].iter_mut().zip(part).for_each(|(sum, part)| *sum += part.into());
        }
        Ok(sums)
    }

    fn part<T: Term>(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Vec<T::Sum>> {
        let width = self.width;
        if width > LONGEST_ROW {
            let (mut sums, mut scratch) = (vec![T::Sum::default(); columns.len()], Vec::new());
            for start in rows.map(|row| row * width + columns.start) {
                add_rows(
                    &mut sums,
                    self.tensor.view::<T>(start..start + columns.len(), &mut scratch)?,
                );
            }
            return Ok(sums);
        }
        // Whole rows are read in one run; the sums of their padding are dropped.
        let mut sums = vec![T::Sum::default(); SHORTEST_ROW.next_multiple_of(width)];
        let block = BLOCK.next_multiple_of(ROWS_AT_ONCE * sums.len());
        blocks::<T>(self.tensor, rows.start * width..rows.end * width, block, |block| {
            add_rows(&mut sums, block)
        })?;
        let mut folded = vec![T::Sum::default(); columns.len()];
        sums.chunks(width)
            .for_each(|row| folded.iter_mut().zip(row).for_each(|(sum, &part)| *sum += part));
        Ok(folded)
    }
}

/// Adds rows as long as `sums`, of which the last may be shorter.
#[multiversion(targets = "simd")]
fn add_rows<T: Term>(sums: &mut [T::Sum], values: &[T]) {
    let mut groups = values.chunks_exact(ROWS_AT_ONCE * sums.len());
    for rows in &mut groups {
        add_group::<T, ROWS_AT_ONCE>(sums, rows);
    }
    for row in groups.remainder().chunks(sums.len()) {
        add_group::<T, 1>(&mut sums[..row.len()], row);
    }
}

#[inline(always)]
fn add_group<T: Term, const ROWS: usize>(sums: &mut [T::Sum], values: &[T]) {
    let (len, widener) = (sums.len(), HalfWidener::detect());
    let rows: [_; ROWS] =
        std::array::from_fn(|row| values[row * len..][..len].as_chunks::<LANES>());
    let (whole, rest) = sums.as_chunks_mut::<LANES>();
    for (at, slot) in whole.iter_mut().enumerate() {
        let mut sums = *slot;
        for (row, _) in &rows {
            T::add_to(&mut sums, &row[at], widener);
        }
        *slot = sums;
        // Keeps the compiler from vectorizing across these steps, with gathers, in place of within each.
        std::hint::black_box(());
    }
    for (_, terms) in rows {
        rest.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term.into());
    }
}
