//! The sliding windows of convolution and pooling.

use tensorhold_model::Dim;

use super::check;
use crate::Fault;
use crate::error::ensure;
use crate::solver::Solver;

#[derive(Clone, Copy)]
pub enum Padding {
    /// As much as gives one output for each stride.
    Same,
    /// So much before and after.
    Explicit(i64, i64),
}

/// A window on one axis.
pub struct Window {
    /// From the first entry that the window reads to the last.
    reach: Dim,
    stride: i64,
    padding: Padding,
}

impl Window {
    pub fn new(
        kernel: &Dim,
        stride: i64,
        dilation: i64,
        padding: Padding,
    ) -> Result<Window, Fault> {
        ensure!(
            kernel.as_i64().is_none_or(|size| size > 0),
            "a kernel's size must be at least 1 but is {kernel}"
        );
        let reach = (kernel - 1) * check::positive("a dilation", dilation)? + 1;
        Ok(Window { reach, stride: check::positive("a stride", stride)?, padding })
    }

    /// How many whole windows fit.
    pub fn count(&self, length: &Dim) -> Result<Dim, Fault> {
        self.count_with_overhang(length, 0)
    }

    /// How many windows there are if the last may hang over the end, though not start in the padding.
    pub fn count_rounding_up(&self, length: &Dim, solver: &Solver) -> Result<Dim, Fault> {
        let count = self.count_with_overhang(length, self.stride - 1)?;
        let Padding::Explicit(before, _) = self.padding else { return Ok(count) };
        let starting_inside = (length + before).div_ceil(self.stride);
        Ok(solver.min(&count, &solver.max(&starting_inside, &(&count - 1))))
    }

    fn count_with_overhang(&self, length: &Dim, overhang: i64) -> Result<Dim, Fault> {
        let Padding::Explicit(before, after) = self.padding else {
            return Ok(length.div_ceil(self.stride));
        };
        let spare = Dim::from(before) + after + overhang + self.stride - &self.reach;
        let count = (length + spare).div_floor(self.stride);
        ensure!(
            count.as_i64().is_none_or(|count| count >= 0),
            "a window of {} does not fit in size {length}",
            self.reach
        );
        Ok(count)
    }

    /// Whether `length` and its padding are known to be shorter than one window.
    pub fn exceeds(&self, length: &Dim) -> bool {
        matches!(self.padding, Padding::Explicit(before, after) if (length + before + after + 1).is_at_most(&self.reach))
    }

    /// The size that a transposed convolution makes of `length` entries, with `extra` added at the end.
    pub fn transposed(&self, length: &Dim, extra: i64) -> Dim {
        match self.padding {
            // Where this needs negative padding, runtimes depart from the specification.
            Padding::Same if !Dim::from(self.stride).is_at_most(&(&self.reach + extra)) => {
                Dim::unknown()
            }
            Padding::Same => length * self.stride,
            Padding::Explicit(before, after) => {
                length * self.stride + (&self.reach + extra - self.stride - before - after)
            }
        }
    }
}
