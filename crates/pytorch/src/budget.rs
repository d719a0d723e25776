//! A bound on the work that following a pickle's references may take.

use std::cell::Cell;

use tensorhold_tensor::{Error, Limits, Result};

use crate::pickle::Pickle;

/// About what a listed tensor takes in memory, beside its name.
pub(crate) const TENSOR_COST: usize = 256;

/// A pickle can refer to one value many times over, so a small one can describe a vast tree. Each
/// step through it is charged the bytes that it touches or keeps.
pub(crate) struct Budget {
    left: Cell<u64>,
    max_header_bytes: u64,
}

impl Budget {
    /// With the default limits: 64 MiB, and 64 times the pickle's size, up to 1 GiB in all.
    pub fn new(pickle: &Pickle, limits: &Limits) -> Self {
        let max_header_bytes = limits.max_header_bytes;
        let allowed = max_header_bytes / 4 + 64 * pickle.data.len() as u64;
        Self { left: Cell::new(allowed.min(max_header_bytes.saturating_mul(4))), max_header_bytes }
    }

    pub fn charge(&self, bytes: usize) -> Result<()> {
        let left = self.left.get().checked_sub(bytes as u64);
        self.left.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            let what = "the work of following the pickle's shared and cyclic references";
            Error::limit(what, self.max_header_bytes, "max_header_bytes")
        })
    }
}
