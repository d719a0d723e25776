//! Are these the same weights, and are they sane?
//!
//! Everything here reads tensors a range at a time, on all threads, so memory does not grow with
//! their size. Results do not depend on the number of threads.
//!
//! - [`statistics`] and [`histogram`]
//! - [`column_sums`], and [`device_column_sums`] as an accelerator computes them
//! - [`diff`], which pairs tensors by name and then by content, and [`GoldenRule`]
//!
//! ```
//! use tensorhold_analyze::{Tolerance, diff, statistics};
//! use tensorhold_tensor::Tensor;
//!
//! let weight = Tensor::from_vec(&[2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! assert_eq!(statistics(&weight)?.finite.unwrap().mean, 3.5);
//!
//! let exported = weight.permute(&[1, 0])?;
//! let report = diff(&[("fc.weight", &weight)], &[("MatMul_7", &exported)], Tolerance::EXACT, &|_| ())?;
//! assert!(report.is_same() && report.pairs[0].transposed.is_some());
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod diff;
mod histogram;
mod moments;
mod scan;
mod stats;
mod sums;

pub use diff::{
    Comparison, Diff, GoldenRule, GoldenSummary, Mismatch, Number, Outcome, Pair, Tolerance, diff,
};
pub use histogram::histogram;
pub use stats::{Finite, Statistics, statistics, statistics_of_each};
pub use sums::{ColumnSums, Order, Valid, column_sums, device_column_sums};
