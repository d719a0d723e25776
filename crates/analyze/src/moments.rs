//! The running totals behind the statistics.

use multiversion::multiversion;

use crate::scan::{LANES, Real};

/// What some values come to. Totals of parts merge into the total of the whole without losing precision.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    /// Of the finite values, as are the next four.
    pub count: u64,
    pub min: f64,
    pub max: f64,
    /// The mean is `pivot + offset`. One `f64` would round away the differences between close means.
    pivot: f64,
    offset: f64,
    /// The sum of the squared distances from the mean.
    pub squares: f64,
    pub zeros: u64,
    pub nans: u64,
    pub infs: u64,
}

impl Moments {
    pub const NONE: Self = Self {
        count: 0,
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
        pivot: 0.0,
        offset: 0.0,
        squares: 0.0,
        zeros: 0,
        nans: 0,
        infs: 0,
    };

    pub fn of<T: Real>(values: &[T]) -> Self {
        let hopeful = of_finite(values);
        if hopeful.offset.is_finite() {
            return hopeful;
        }
        let finite: Vec<T> =
            values.iter().copied().filter(|&value| value.into().is_finite()).collect();
        let nans = values.iter().filter(|&&value| value.into().is_nan()).count() as u64;
        Self { nans, infs: (values.len() - finite.len()) as u64 - nans, ..of_finite(&finite) }
    }

    /// Of at most 2^15 integers of one byte, whose sums are exact.
    pub fn of_bytes<T: Byte>(values: &[T]) -> Self {
        let Some(&first) = values.first() else { return Self::NONE };
        let (count, ByteSums { min, max, sum, squares, zeros }) =
            (values.len() as i64, sum_bytes(values, first));
        Self {
            count: count as u64,
            min: min.into().into(),
            max: max.into().into(),
            offset: f64::from(sum) / count as f64,
            squares: (count * i64::from(squares) - i64::from(sum).pow(2)) as f64 / count as f64,
            zeros: zeros.into(),
            ..Self::NONE
        }
    }

    pub fn mean(&self) -> f64 {
        self.pivot + self.offset
    }

    pub fn merge(&mut self, other: &Self) {
        if self.count == 0 {
            (self.pivot, self.offset, self.squares) = (other.pivot, other.offset, other.squares);
        } else if other.count > 0 {
            let apart = (other.pivot - self.pivot) + (other.offset - self.offset);
            let share = other.count as f64 / (self.count + other.count) as f64;
            self.offset += apart * share;
            self.squares += other.squares + apart * apart * share * self.count as f64;
        }
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
        self.count += other.count;
        self.zeros += other.zeros;
        self.nans += other.nans;
        self.infs += other.infs;
    }
}

/// `i8` or `u8`.
pub(crate) trait Byte: Copy + Ord + Default + Into<i16> {}

impl Byte for i8 {}
impl Byte for u8 {}

struct ByteSums<T> {
    min: T,
    max: T,
    sum: i32,
    squares: i32,
    zeros: u16,
}

/// One loop for each width of total, so that each fills its vectors.
#[multiversion(targets = "simd")]
fn sum_bytes<T: Byte>(values: &[T], first: T) -> ByteSums<T> {
    let (mut min, mut max, mut zeros, mut sum, mut squares) = (first, first, 0, 0, 0);
    for &value in values {
        (min, max) = (min.min(value), max.max(value));
    }
    for &value in values {
        zeros += u16::from(value == T::default());
    }
    for &value in values {
        let value = i32::from(value.into());
        (sum, squares) = (sum + value, squares + value * value);
    }
    ByteSums { min, max, sum, squares, zeros }
}

/// If a value is not finite after all, neither is the mean, and the rest means nothing.
#[multiversion(targets = "simd")]
fn of_finite<T: Real>(values: &[T]) -> Moments {
    let Some(&first) = values.first() else { return Moments::NONE };
    // Distances from one of the values stay small even where the mean is far from zero.
    let pivot: f64 = first.into();
    let (whole, rest) = values.as_chunks::<LANES>();
    // The pivot adds nothing to any sum, so it can fill up the last lanes.
    let mut last = [first; LANES];
    last[..rest.len()].copy_from_slice(rest);

    let (mut min, mut max, mut sums, mut squares) =
        ([first; LANES], [first; LANES], [0.0; LANES], [0.0; LANES]);
    for chunks in [whole, &[last]] {
        for chunk in chunks {
            for lane in 0..LANES {
                min[lane] = if min[lane] < chunk[lane] { min[lane] } else { chunk[lane] };
                max[lane] = if max[lane] > chunk[lane] { max[lane] } else { chunk[lane] };
                let distance = chunk[lane].into() - pivot;
                sums[lane] += distance;
                squares[lane] += distance * distance;
            }
        }
    }
    let (count, sum) = (values.len() as f64, sums.iter().sum::<f64>());
    Moments {
        count: values.len() as u64,
        min: min.iter().fold(pivot, |least, &lane| least.min(lane.into())),
        max: max.iter().fold(pivot, |most, &lane| most.max(lane.into())),
        pivot,
        offset: sum / count,
        squares: (squares.iter().sum::<f64>() - sum * sum / count).max(0.0),
        zeros: values.iter().map(|&value| u32::from(value == T::from(0.0))).sum::<u32>().into(),
        ..Moments::NONE
    }
}
