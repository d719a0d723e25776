//! The rule by which accelerator kernels are checked against golden output.

use tensorhold_tensor::{Result, Tensor};

use super::compare::Errors;
use super::{Comparison, Number};
use crate::scan::{BLOCK, steps};

/// A value this small counts as zero.
const NEAR_ZERO: f64 = 1e-6;

/// A value is an error if both its distance from the golden one and the ratio of that to the
/// golden one are above `eps`. Some errors are allowed, and so are some zeros where there should be none.
///
/// A NaN or an infinity against a number is an error that no budget covers.
///
/// ```
/// use tensorhold_analyze::{GoldenRule, Tolerance, diff};
/// use tensorhold_tensor::Tensor;
///
/// let golden = Tensor::from_vec(&[2], vec![1000.0_f32, 0.0])?;
/// let output = Tensor::from_vec(&[2], vec![1000.5_f32, 0.0005])?;
/// let rule = Tolerance::Golden(GoldenRule::new(0.001));
/// assert!(diff(&[("x", &golden)], &[("x", &output)], rule, &|_| ())?.is_same());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GoldenRule {
    /// The bound on both the distance and the ratio.
    pub eps: f64,
    /// How many errors are allowed; by default, the number of values times `eps`, rounded down.
    pub max_errors: Option<u64>,
    /// How many values may be zero where the golden one is not. Past that, every further value is an error.
    pub max_zeros: u64,
}

/// The figures of one comparison under a [`GoldenRule`].
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct GoldenSummary {
    /// The rule's `eps`.
    pub eps: f64,
    /// The largest ratio of a distance to its golden value; infinite if only that is zero.
    pub max_ratio: f64,
    /// How many values there are.
    pub count: u64,
    /// How many are errors.
    pub errors: u64,
    /// How many errors are allowed.
    pub max_errors: u64,
    /// How many of the errors have a NaN or an infinity on one side.
    pub not_finite: u64,
    /// How many values are zero where the golden one is not.
    pub zeros: u64,
    /// How many of those are allowed.
    pub max_zeros: u64,
}

impl GoldenSummary {
    /// Whether the output is good enough.
    pub fn passes(&self) -> bool {
        self.errors <= self.max_errors && self.zeros <= self.max_zeros && self.not_finite == 0
    }
}

impl GoldenRule {
    /// The rule with this `eps`, the default error budget, and up to 1000 zeros.
    pub fn new(eps: f64) -> Self {
        Self { eps, max_errors: None, max_zeros: 1000 }
    }

    pub(super) fn compare(self, golden: &Tensor, output: &Tensor) -> Result<Comparison> {
        let (Self { eps, max_zeros, .. }, count) = (self, golden.len() as u64);
        let max_errors = self.max_errors.unwrap_or((count as f64 * eps) as u64);
        let mut summary =
            GoldenSummary { eps, count, max_errors, max_zeros, ..GoldenSummary::default() };
        let mut found = Comparison::default();
        for part in steps(0..golden.len(), 16 * BLOCK) {
            let values = Number::read(golden, part.clone())?
                .into_iter()
                .zip(Number::read(output, part.clone())?);
            for (at, (expected, actual)) in part.zip(values) {
                let distance = expected.distance(actual);
                let ratio = distance / expected.to_f64().abs();
                found.measure(Errors::new(distance, actual.to_f64()));
                summary.max_ratio = summary.max_ratio.max(ratio);
                summary.not_finite += u64::from(!distance.is_finite());
                summary.zeros += u64::from(
                    actual.to_f64().abs() <= NEAR_ZERO && expected.to_f64().abs() > NEAR_ZERO,
                );
                if (distance > eps && ratio > eps)
                    || !distance.is_finite()
                    || summary.zeros > max_zeros
                {
                    found.mismatch(golden.shape(), at, Some((expected, actual)));
                }
            }
        }
        Ok(Comparison {
            golden: Some(GoldenSummary { errors: found.mismatches, ..summary }),
            ..found
        })
    }
}
