//! Comparing two tensors of one shape, value by value.

use std::ops::Range;

use multiversion::multiversion;
use tensorhold_tensor::{DType, Progress, Result, Tensor, row_major_strides};

use super::number::float_distance;
use super::{GoldenSummary, Number, Tolerance};
use crate::scan::{BLOCK, Real, bytes_of, fits_f32, job, pieces, read_len, steps};

const MOST_KEPT: usize = 5;

/// How the values of two tensors compare. The two parts of a complex number count as two values.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The largest `|a - b|` among the finite values.
    pub max_abs_diff: f64,
    /// The largest `|a - b| / |b|` among the finite values where `b` is not zero.
    pub max_rel_diff: f64,
    /// How many values are not within the tolerance.
    pub mismatches: u64,
    /// The first few of them. Two views that are stored alike are searched in their stored order.
    pub first: Vec<Mismatch>,
    /// The figures of the golden rule, if that was the tolerance.
    pub golden: Option<GoldenSummary>,
}

/// A place at which two tensors differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// Its index in the first tensor.
    pub index: Vec<usize>,
    /// The two values, unless they are strings.
    pub values: Option<(Number, Number)>,
}

impl Comparison {
    /// Whether the two are the same within the tolerance, or pass the golden rule.
    pub fn agrees(&self) -> bool {
        self.golden.as_ref().map_or(self.mismatches == 0, GoldenSummary::passes)
    }

    pub(super) fn measure(&mut self, errors: Errors) {
        self.max_abs_diff = self.max_abs_diff.max(errors.absolute);
        self.max_rel_diff = self.max_rel_diff.max(errors.relative);
    }

    pub(super) fn mismatch(
        &mut self,
        shape: &[usize],
        at: usize,
        values: Option<(Number, Number)>,
    ) {
        self.mismatches += 1;
        if self.first.len() < MOST_KEPT {
            let index = row_major_strides(shape)
                .iter()
                .zip(shape)
                .map(|(stride, dim)| at / stride % dim)
                .collect();
            self.first.push(Mismatch { index, values });
        }
    }

    /// Takes the indices of tensors that were permuted by `axes` back to the tensors as given.
    fn unpermute(&mut self, axes: &[usize]) {
        for Mismatch { index, .. } in &mut self.first {
            axes.iter().zip(index.clone()).for_each(|(&axis, at)| index[axis] = at);
        }
        self.first.sort_by(|a, b| a.index.cmp(&b.index));
    }

    fn merge(&mut self, later: Self) {
        self.measure(Errors { absolute: later.max_abs_diff, relative: later.max_rel_diff });
        self.mismatches += later.mismatches;
        self.first.extend(later.first.into_iter().take(MOST_KEPT - self.first.len()));
        self.golden = later.golden;
    }
}

/// What a distance adds to the largest errors: nothing where it, or its ratio, is not finite.
#[derive(Clone, Copy)]
pub(super) struct Errors {
    absolute: f64,
    relative: f64,
}

impl Errors {
    #[inline(always)]
    pub fn new(distance: f64, b: f64) -> Self {
        let finite = |error: f64| if error < f64::INFINITY { error } else { 0.0 };
        Self { absolute: finite(distance), relative: finite(distance / b.abs()) }
    }
}

#[derive(Clone, Copy)]
struct Allowed {
    absolute: f64,
    relative: f64,
}

impl Allowed {
    #[inline(always)]
    fn covers(self, distance: f64, b: f64) -> bool {
        (distance == 0.0)
            | ((distance < f64::INFINITY) & (distance <= self.absolute + self.relative * b.abs()))
    }
}

pub(super) fn compare_each(
    pairs: &[(&Tensor, Tensor)],
    tolerance: Tolerance,
    progress: Progress<'_>,
) -> Result<Vec<Comparison>> {
    // Strings have no fixed places, and the golden rule depends on what came before.
    let is_whole = |tensor: &Tensor| {
        tensor.dtype() == DType::String || matches!(tolerance, Tolerance::Golden(_))
    };
    let shared_axes = |(a, b): &(&Tensor, Tensor)| {
        a.stored_axes().filter(|axes| !is_whole(a) && b.stored_axes().as_ref() == Some(axes))
    };
    let orders: Vec<_> = pairs.iter().map(shared_axes).collect();
    let to_read = |((a, b), order): (&(&Tensor, Tensor), &Option<_>)| match order {
        Some(_) => (a.in_stored_order().components(), b.in_stored_order().components()),
        None => (a.components(), b.components()),
    };
    let pairs: Vec<_> = pairs.iter().zip(&orders).map(to_read).collect();
    let tasks = pairs.iter().enumerate().flat_map(|(index, (a, _))| {
        let pieces = pieces(a).take(if is_whole(a) { 1 } else { usize::MAX });
        pieces.map(move |piece| (index, piece))
    });
    let (threads, bytes) = job(pairs.iter().map(|(a, _)| a));
    let parts = threads.map(tasks, bytes, |(index, piece)| {
        let (a, b) = &pairs[index];
        progress(if is_whole(a) { a.byte_len() } else { bytes_of(a, &piece) });
        let part = match tolerance {
            _ if a.dtype() == DType::String => strings(a, b),
            Tolerance::Golden(rule) => rule.compare(a, b),
            Tolerance::Within { absolute, relative } => {
                numbers(a, b, piece, Allowed { absolute, relative })
            }
        };
        Ok((index, part?))
    })?;
    let mut comparisons = vec![Comparison::default(); pairs.len()];
    parts.into_iter().for_each(|(index, part)| comparisons[index].merge(part));
    for (comparison, order) in comparisons.iter_mut().zip(&orders) {
        order.iter().for_each(|axes| comparison.unpermute(axes));
    }
    Ok(comparisons)
}

fn strings(a: &Tensor, b: &Tensor) -> Result<Comparison> {
    let mut found = Comparison::default();
    let (ours, theirs) = (a.to_strings()?, b.to_strings()?);
    (0..ours.len())
        .filter(|&at| ours[at] != theirs[at])
        .for_each(|at| found.mismatch(a.shape(), at, None));
    Ok(found)
}

fn numbers(
    a: &Tensor,
    b: &Tensor,
    piece: Range<usize>,
    mut allowed: Allowed,
) -> Result<Comparison> {
    let dtypes = [a.dtype(), b.dtype()];
    let mut found = Comparison::default();
    if dtypes[0] == dtypes[1] && have_same_bytes(a, b, &piece) {
        return Ok(found);
    }
    if dtypes.iter().all(|dtype| dtype.is_integer()) {
        allowed = Allowed { absolute: 0.0, relative: 0.0 };
    }
    if dtypes.into_iter().all(fits_f32) {
        screened::<f32>(a, b, piece, allowed, &mut found)?;
    } else if !dtypes.iter().any(|dtype| matches!(dtype, DType::I64 | DType::U64)) {
        screened::<f64>(a, b, piece, allowed, &mut found)?;
    } else {
        steps(piece, 16 * BLOCK)
            .try_for_each(|part| one_by_one(a, b, part, allowed, &mut found))?;
    }
    Ok(found)
}

/// Asked only where that is much cheaper than the values: of bytes that lie in memory, or that each
/// hold several. What cannot be read is left for the values to report.
fn have_same_bytes(a: &Tensor, b: &Tensor, piece: &Range<usize>) -> bool {
    let is_cheap = |it: &Tensor| it.as_bytes().is_some() || it.dtype().packed_bits().is_some();
    let [Some(start), Some(end)] = [piece.start, piece.end].map(|at| a.dtype().bytes_for(at))
    else {
        return false;
    };
    let bytes = |it: &Tensor| it.region().slice(start, end - start).ok()?.to_bytes().ok();
    is_cheap(a) && is_cheap(b) && bytes(a).is_some_and(|ours| Some(ours) == bytes(b))
}

/// Measures with vector instructions, and looks at single values only until the first few mismatches are known.
fn screened<T: Real>(
    a: &Tensor,
    b: &Tensor,
    piece: Range<usize>,
    allowed: Allowed,
    found: &mut Comparison,
) -> Result<()> {
    let (mut scratch_a, mut scratch_b) = (Vec::new(), Vec::new());
    for part in steps(piece, read_len(a, BLOCK).max(read_len(b, BLOCK))) {
        let (ours, theirs) = (
            a.view::<T>(part.clone(), &mut scratch_a)?,
            b.view::<T>(part.clone(), &mut scratch_b)?,
        );
        for (block, (ours, theirs)) in
            steps(part, BLOCK).zip(ours.chunks(BLOCK).zip(theirs.chunks(BLOCK)))
        {
            match measure(ours, theirs, allowed) {
                (_, 1..) if found.first.len() < MOST_KEPT => {
                    one_by_one(a, b, block, allowed, found)?
                }
                (errors, mismatches) => {
                    found.measure(errors);
                    found.mismatches += mismatches;
                }
            }
        }
    }
    Ok(())
}

#[multiversion(targets = "simd")]
fn measure<T: Real>(a: &[T], b: &[T], allowed: Allowed) -> (Errors, u64) {
    // Floats that are not negative have the order of their bits, and a maximum of integers vectorizes.
    let (mut absolute, mut relative, mut mismatches) = (0_i64, 0_i64, 0);
    for (&a, &b) in a.iter().zip(b) {
        let distance = float_distance(a.into(), b.into());
        let errors = Errors::new(distance, b.into());
        absolute = absolute.max(errors.absolute.to_bits() as i64);
        relative = relative.max(errors.relative.to_bits() as i64);
        mismatches += u64::from(!allowed.covers(distance, b.into()));
    }
    (
        Errors {
            absolute: f64::from_bits(absolute as u64),
            relative: f64::from_bits(relative as u64),
        },
        mismatches,
    )
}

fn one_by_one(
    a: &Tensor,
    b: &Tensor,
    range: Range<usize>,
    allowed: Allowed,
    found: &mut Comparison,
) -> Result<()> {
    let values = Number::read(a, range.clone())?.into_iter().zip(Number::read(b, range.clone())?);
    for (at, (ours, theirs)) in range.zip(values) {
        let distance = ours.distance(theirs);
        found.measure(Errors::new(distance, theirs.to_f64()));
        if !allowed.covers(distance, theirs.to_f64()) {
            found.mismatch(a.shape(), at, Some((ours, theirs)));
        }
    }
    Ok(())
}
