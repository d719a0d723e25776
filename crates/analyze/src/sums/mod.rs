//! The sum of each column of a matrix. A tensor of any other rank is taken as rows of its last axis.

mod device;
mod wide;

pub use device::{Order, device_column_sums};
use tensorhold_tensor::{Error, Result, Tensor};
pub use wide::{ColumnSums, column_sums};

/// The top left part of a matrix that holds data; the rest is padding, which enters no sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Valid {
    /// How many rows.
    pub rows: usize,
    /// How many columns.
    pub columns: usize,
}

/// The matrix's width, and its valid part: all of it unless one is given.
fn region(tensor: &Tensor, valid: Option<Valid>) -> Result<(usize, Valid)> {
    let (&columns, outer) = tensor.shape().split_last().unwrap_or((&1, &[]));
    let whole = Valid { rows: outer.iter().product(), columns };
    let valid = valid.unwrap_or(whole);
    if let Some(fault) = tensor.fault() {
        return Err(fault);
    }
    let error = if !tensor.dtype().is_real() {
        Error::invalid_request(format_args!(
            "a tensor of type {} has no column sums",
            tensor.dtype()
        ))
    } else if valid.rows > whole.rows || valid.columns > whole.columns {
        let [valid, whole] = [valid, whole].map(|it| format!("{}x{}", it.rows, it.columns));
        Error::invalid_request(format_args!(
            "the valid region {valid} is larger than the matrix, which is {whole}"
        ))
    } else {
        return check_width(tensor, valid.columns).map(|()| (columns, valid));
    };
    Err(tensor.locate(error))
}

fn check_width(tensor: &Tensor, columns: usize) -> Result<()> {
    if columns > MOST_COLUMNS {
        return Err(tensor.locate(Error::unsupported(format_args!(
            "a row of {columns} columns exceeds the limit of {MOST_COLUMNS}"
        ))));
    }
    Ok(())
}

/// The sums are held in memory. The largest vocabularies have an eighth of this.
const MOST_COLUMNS: usize = 1 << 21;
