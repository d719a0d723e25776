//! Slicing and gathering.

use tensorhold_model::Dim;

use super::{Known, check};
use crate::element::Element;
use crate::error::ensure;
use crate::shape::{extent, size};
use crate::solver::Solver;
use crate::{Fact, Fault};

/// Exporters write "to the end" as the largest `i32` or `i64`.
const OPEN_END: i64 = i32::MAX as i64;

/// The elements of shape `to` whose position on each axis is `source(axis, position)` in shape `from`.
pub fn select(
    values: &[Element],
    from: &[usize],
    to: &[usize],
    source: impl Fn(usize, usize) -> usize,
) -> Option<Vec<Element>> {
    let element = |mut index: usize| {
        let (mut offset, mut stride) = (0, 1);
        for axis in (0..to.len()).rev() {
            offset += stride
                * Some(source(axis, index % to[axis])).filter(|&position| position < from[axis])?;
            stride *= from[axis];
            index /= to[axis];
        }
        values.get(offset).cloned()
    };
    (0..to.iter().product()).map(element).collect()
}

/// The entries that a slice takes from one axis.
#[derive(Clone)]
pub struct Span {
    pub first: Option<i64>,
    pub step: i64,
    pub count: Dim,
}

/// What a backward slice does with a start that lies before the first entry.
#[derive(Clone, Copy, PartialEq)]
pub enum EarlyStart {
    /// ONNX starts at the first entry.
    Clamps,
    /// Python and TensorFlow take nothing.
    IsEmpty,
}

impl Span {
    pub fn whole(length: &Dim) -> Span {
        Span { first: Some(0), step: 1, count: length.clone() }
    }

    pub fn unknown() -> Span {
        Span { first: None, step: 1, count: Dim::unknown() }
    }

    /// `start:end:step` on an axis of `length` entries. Negative bounds count from the end, and all are clamped.
    pub fn new(
        length: &Dim,
        [start, end]: [&Dim; 2],
        step: i64,
        early: EarlyStart,
        solver: &Solver,
    ) -> Result<Span, Fault> {
        ensure!(step != 0, "the step of a slice must not be 0");
        let (start, end) = (position(start, length, solver), position(end, length, solver));
        let zero = Dim::from(0);
        let (first, highs, lows) = if step > 0 {
            (start.as_i64().map(|start| start.max(0)), [end, length.clone()], [start, zero.clone()])
        } else {
            let start = if early == EarlyStart::Clamps { solver.max(&start, &zero) } else { start };
            let last = length - 1;
            (
                start.as_i64().zip(last.as_i64()).map(|(a, b)| a.min(b)),
                [start, last],
                [end, (-1).into()],
            )
        };
        // The least difference is min(highs) - max(lows), in a form that does not depend on which clamps.
        let differences = highs.iter().flat_map(|high| lows.iter().map(move |low| high - low));
        let distance = differences.reduce(|least, other| solver.min(&least, &other)).known()?;
        let count = solver.max(&distance, &zero);
        let count = match count.as_i64() {
            Some(count) => size(count.unsigned_abs().div_ceil(step.unsigned_abs()) as usize),
            None => count.div_ceil(step.saturating_abs().min(OPEN_END)),
        };
        Ok(Span { first, step, count: if count == *length { length.clone() } else { count } })
    }
}

/// A bound counted from the start of the axis, not yet clamped.
fn position(bound: &Dim, length: &Dim, solver: &Solver) -> Dim {
    match bound.as_i64() {
        Some(OPEN_END..) if length.as_i64().is_none() => length.clone(),
        Some(number) if number <= -OPEN_END && length.as_i64().is_none() => (-1).into(),
        Some(number) if length.as_i64().is_some() => {
            let length = length.as_i64().unwrap_or(0);
            if number < 0 { number.saturating_add(length).max(-1) } else { number.min(length) }
                .into()
        }
        _ if solver.is_non_negative(bound) => bound.clone(),
        _ => {
            let is_negative = solver.min(&solver.max(&(bound * -1), &0.into()), &1.into());
            bound + length * is_negative
        }
    }
}

/// One span from each axis of `data`.
pub fn slice(data: &Fact, spans: &[Span]) -> Fact {
    let result = Fact::from(spans.iter().map(|span| span.count.clone()).collect::<crate::Shape>());
    let shape = result.shape.clone();
    result.with_values(|_| {
        let values = data.values()?;
        let firsts: Vec<i64> = spans.iter().map(|span| span.first).collect::<Option<_>>()?;
        let source = |axis: usize, index: usize| {
            firsts[axis].wrapping_add(spans[axis].step.wrapping_mul(index as i64)) as usize
        };
        select(values, &data.shape.extents()?, &shape.extents()?, source)
    })
}

/// Requires that an axis of `length` entries has one at `index`, which may count from the end.
pub fn require_entry(index: i64, length: &Dim, solver: &Solver) -> Result<(), Fault> {
    let needed = if index < 0 { index.saturating_neg() } else { index.saturating_add(1) };
    ensure!(
        length.as_i64().is_none_or(|length| needed <= length),
        "index {index} is out of range for size {length}"
    );
    solver.assume_at_least(length, needed);
    Ok(())
}

/// Takes the entries at `indices` along `axis`. The first `batch` axes of both inputs go together.
pub fn gather(
    data: &Fact,
    indices: &Fact,
    axis: i64,
    batch: usize,
    solver: &Solver,
) -> Result<Fact, Fault> {
    let (dims, index_dims) = (data.shape.dims().known()?, indices.shape.dims().known()?);
    let axis = check::axis(axis, dims.len())?;
    ensure!(
        batch <= axis && batch <= index_dims.len(),
        "batch_dims {batch} is more than the axis or the indices' rank"
    );
    for index in indices.values().unwrap_or_default().iter().filter_map(Element::to_i64) {
        require_entry(index, &dims[axis], solver)?;
    }
    let shape: crate::Shape =
        dims[..axis].iter().chain(&index_dims[batch..]).chain(&dims[axis + 1..]).cloned().collect();
    Ok(Fact::from(shape).with_values(|count| {
        let (values, indices) = (data.values().filter(|_| batch == 0)?, indices.values()?);
        let length = extent(&dims[axis])?;
        let inner: usize = dims[axis + 1..].iter().map(extent).product::<Option<_>>()?;
        let element = |at: usize| {
            let index =
                indices[at / inner % indices.len()].to_i64()?.rem_euclid(length as i64) as usize;
            values.get((at / inner / indices.len() * length + index) * inner + at % inner).cloned()
        };
        Some((0..count).map(|at| element(at).into()).collect())
    }))
}

/// The last axis of `indices` holds positions in the leading axes of `data`, after `batch` shared ones.
pub fn gather_nd(data: &[Dim], indices: &[Dim], batch: i64) -> Result<Vec<Dim>, Fault> {
    let (outer, [depth]) = check::trailing(indices)?;
    let used = depth.as_i64().known()?.saturating_add(batch);
    ensure!(
        batch >= 0 && (0..=data.len() as i64).contains(&used),
        "indices address {used} axes of {}",
        data.len()
    );
    Ok([outer, &data[used as usize..]].concat())
}
