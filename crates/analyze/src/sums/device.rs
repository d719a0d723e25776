//! Column sums as an accelerator computes them: in the element's own type, in a fixed order.

use std::marker::PhantomData;
use std::ops::Range;

use tensorhold_tensor::{DType, Element, Error, Result, Tensor, bf16, f16};

use super::{Valid, region};
use crate::scan::{BLOCK, steps};

/// The order in which a device adds the rows `r0`, `r1`, ….
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// `((r0 + r1) + r2) + …`
    Sequential,
    /// `(r0 + (r1 + r2)) + (r3 + r4) + …`, with a leftover row last.
    TwoAtATime,
    /// Rows `2k` and `2k + 1` are added until one is left. A leftover row is added to the last pair's sum.
    Binary,
    /// As [`Binary`](Self::Binary), but a leftover row is added to the first pair's sum.
    BinaryFirst,
}

/// The column sums in the matrix's own type, as one row of its full width with zeros past the
/// valid columns. Floats round at each addition, and integers wrap.
///
/// ```
/// use tensorhold_analyze::{Order, device_column_sums};
/// use tensorhold_tensor::{Tensor, f16};
///
/// let column = Tensor::from_vec(&[4, 1], [2048.0, 1.0, 1.0, 1.0].map(f16::from_f32).to_vec())?;
/// assert_eq!(device_column_sums(&column, None, Order::Sequential)?.to_f32()?, [2048.0]);
/// assert_eq!(device_column_sums(&column, None, Order::Binary)?.to_f32()?, [2050.0]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn device_column_sums(tensor: &Tensor, valid: Option<Valid>, order: Order) -> Result<Tensor> {
    let (width, valid) = region(tensor, valid)?;
    super::check_width(tensor, width)?;
    macro_rules! by_type {
        ($($dtype:ident => $add:expr,)*) => {
            match tensor.dtype() {
                $(DType::$dtype => sums(tensor, width, valid, order, $add),)*
                dtype => Err(tensor.locate(Error::invalid_request(format_args!("no device adds in the type {dtype}")))),
            }
        };
    }
    by_type! {
        F16 => |a: f16, b| a + b,
        BF16 => |a: bf16, b| a + b,
        F32 => |a: f32, b| a + b,
        F64 => |a: f64, b| a + b,
        I8 => i8::wrapping_add,
        I16 => i16::wrapping_add,
        I32 => i32::wrapping_add,
        I64 => i64::wrapping_add,
        U8 => u8::wrapping_add,
        U16 => u16::wrapping_add,
        U32 => u32::wrapping_add,
        U64 => u64::wrapping_add,
    }
}

fn sums<T: Element>(
    tensor: &Tensor,
    width: usize,
    valid: Valid,
    order: Order,
    add: impl Fn(T, T) -> T + Sync,
) -> Result<Tensor> {
    let mut row = vec![T::zeroed(); width];
    if valid.rows > 0 {
        let tasks = steps(0..valid.columns, BLOCK / 2).zip(row.chunks_mut(BLOCK / 2));
        tensor.threads().for_each(tasks, tensor.byte_len(), |(columns, out)| {
            let sums =
                Strip { tensor, width, rows: valid.rows, columns, add: &add, element: PhantomData }
                    .sum(order)?;
            out[..sums.len()].copy_from_slice(&sums);
            Ok(())
        })?;
    }
    Tensor::from_vec(&[width], row)
}

struct Strip<'a, T, F> {
    tensor: &'a Tensor,
    width: usize,
    rows: usize,
    columns: Range<usize>,
    add: F,
    element: PhantomData<T>,
}

impl<T: Element, F: Fn(T, T) -> T> Strip<'_, T, F> {
    fn sum(&self, order: Order) -> Result<Vec<T>> {
        let group = match order {
            Order::Binary | Order::BinaryFirst => return self.tree(self.rows.ilog2(), 0, order),
            Order::Sequential => 1,
            Order::TwoAtATime => 2,
        };
        let in_turn = |rows: Range<usize>| {
            rows.clone().skip(1).try_fold(self.row(rows.start)?, |sum, row| {
                self.row(row).map(|it| self.plus(sum, it))
            })
        };
        steps(1..self.rows, group)
            .try_fold(self.row(0)?, |sum, rows| Ok(self.plus(sum, in_turn(rows)?)))
    }

    /// Row `index` of those that are left after `level` rounds of pairing.
    fn tree(&self, level: u32, index: usize, order: Order) -> Result<Vec<T>> {
        let Some(below) = level.checked_sub(1) else { return self.row(index) };
        let pair =
            self.plus(self.tree(below, 2 * index, order)?, self.tree(below, 2 * index + 1, order)?);
        let count = self.rows >> below;
        let takes_leftover =
            count % 2 == 1 && index == if order == Order::Binary { count / 2 - 1 } else { 0 };
        Ok(if takes_leftover { self.plus(pair, self.tree(below, count - 1, order)?) } else { pair })
    }

    fn row(&self, index: usize) -> Result<Vec<T>> {
        let mut row = vec![T::zeroed(); self.columns.len()];
        self.tensor.read_into(index * self.width + self.columns.start, &mut row)?;
        Ok(row)
    }

    fn plus(&self, mut sums: Vec<T>, terms: Vec<T>) -> Vec<T> {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = (self.add)(*sum, term));
        sums
    }
}
