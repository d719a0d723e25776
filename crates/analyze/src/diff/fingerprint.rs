//! A few numbers that stand for a tensor's content.
//!
//! The tensor is cut into sections, and each gives one of its values and a sum of all of them with
//! random signs. A cast moves each of these a little, a spoiled value moves only one or two, and
//! tensors that differ anywhere differ in a sum.

use std::sync::LazyLock;

use multiversion::multiversion;
use tensorhold_tensor::{DType, Result, Tensor};

use crate::scan::{BLOCK, LANES, PIECE, read_len, steps};

const SECTIONS: usize = 32;
/// Two numbers are close if their difference is less than this share of their sizes together.
const CLOSE: f64 = 0.25;

static SIGNS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..BLOCK).map(|at| if scrambled(at) & 1 == 0 { 1.0 } else { -1.0 }).collect()
});

pub(super) fn scrambled(number: usize) -> usize {
    let mixed = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize
}

/// Tensors of one shape have fingerprints of one length.
pub(super) struct Fingerprint(pub Vec<f32>);

impl Fingerprint {
    pub fn of(tensor: &Tensor) -> Result<Self> {
        let tensor = match tensor.dtype() {
            DType::String => {
                Tensor::dense(DType::U8, &[tensor.byte_len() as usize], tensor.region().clone())?
            }
            _ => tensor.components(),
        };
        let (mut numbers, mut scratch) = (Vec::new(), Vec::new());
        for (index, section) in
            steps(0..tensor.len(), tensor.len().div_ceil(SECTIONS).max(1)).enumerate()
        {
            let (sample, mut sum) =
                (section.start + scrambled(index) % section.len().min(PIECE), 0.0);
            let has_more = section.len() > 1;
            for part in steps(section, read_len(&tensor, BLOCK)) {
                let values = tensor.view::<f32>(part.clone(), &mut scratch)?;
                numbers.extend(part.contains(&sample).then(|| tamed(values[sample - part.start])));
                values.chunks(BLOCK).for_each(|block| sum += signed_sum(block, &SIGNS));
            }
            numbers.extend(has_more.then_some(sum));
        }
        Ok(Self(numbers))
    }

    /// Lower for a closer tensor; `None` for one that has nothing to do with this.
    ///
    /// It is a sum of logarithms, so that agreeing closely in many numbers outweighs a few spoiled ones.
    pub fn distance(&self, other: &Self) -> Option<f64> {
        let (mut product, mut close) = (1e300, 0);
        for (&a, &b) in self.0.iter().zip(&other.0) {
            let (a, b) = (f64::from(a), f64::from(b));
            let apart = (a - b).abs() / (a.abs() + b.abs() + f64::MIN_POSITIVE);
            product *= apart + 1e-9;
            close += usize::from(apart < CLOSE);
        }
        (close * 5 >= self.0.len() * 3 && self.0.len() == other.0.len()).then(|| product.ln())
    }
}

/// A number that can be summed. The most negative float in a mask is infinite after a cast, so both give the same.
#[inline(always)]
fn tamed(value: f32) -> f32 {
    const LARGEST: f32 = 1e18;
    if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) }
}

#[multiversion(targets = "simd")]
fn signed_sum(values: &[f32], signs: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    let (whole, rest) = values.as_chunks::<LANES>();
    for (values, signs) in whole.iter().zip(signs.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += tamed(values[lane]) * signs[lane];
        }
    }
    sums.iter()
        .copied()
        .chain(rest.iter().zip(signs).map(|(&value, sign)| tamed(value) * sign))
        .sum()
}
