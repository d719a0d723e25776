//! Copying a box of elements from one strided arrangement to another.

use std::ops::Range;

use smallvec::SmallVec;

pub(super) use crate::kernels::Axis;
use crate::kernels::{TILE, copy_plane};
use crate::{Region, Result};

/// About how many bytes [`copy_staged`] reads at a time.
const STAGE: usize = 256 << 10;

/// A range of each axis.
pub(super) type Extents = SmallVec<Range<usize>, 4>;

/// Splits a row-major range of elements into boxes, in order: at most two for each axis.
///
/// `visit` gets each box with the position of its first element.
pub(super) fn for_each_box(
    shape: &[usize],
    strides: &[usize],
    range: Range<usize>,
    mut visit: impl FnMut(&Extents, usize) -> Result<()>,
) -> Result<()> {
    let mut at = range.start;
    while at < range.end {
        let left = range.end - at;
        let mut extents: Extents = shape.iter().map(|&dim| 0..dim).collect();
        let mut len = 1;
        for (axis, &stride) in strides.iter().enumerate() {
            let index = at / stride % shape[axis];
            let whole = if at.is_multiple_of(stride) {
                (left / stride).min(shape[axis] - index)
            } else {
                0
            };
            extents[axis] = index..index + whole.max(1);
            if whole > 0 {
                len = whole * stride;
                break;
            }
        }
        visit(&extents, at)?;
        at += len;
    }
    Ok(())
}

/// Copies a box of `width`-byte elements, the first of which is at `start` in `source`.
pub(super) fn gather(
    source: &Region,
    start: usize,
    mut width: usize,
    axes: impl Iterator<Item = Axis>,
    out: &mut [u8],
) -> Result<()> {
    let mut axes = merged(axes);
    // A contiguous last axis is one wide element.
    if let Some(row) = axes.pop_if(|axis| axis.from == width && axis.to == width) {
        width *= row.len;
    }
    if axes.is_empty() {
        return source.read_at(start as u64, &mut out[..width]);
    }
    match (source.as_slice(), axis_to_stage(width, &axes)) {
        (Some(_), Some(outer)) => copy_staged(source, start, width, &axes, outer, out)?,
        (Some(bytes), None) => copy(&bytes[start..], width, &mut axes, out),
        (None, _) => copy(&fetch(source, start, width, &mut axes)?, width, &mut axes, out),
    }
    Ok(())
}

/// The axis that is outermost in the source, if the box is all of one long run there.
fn axis_to_stage(width: usize, axes: &[Axis]) -> Option<usize> {
    let mut order: SmallVec<usize, 4> = (0..axes.len()).collect();
    order.sort_by_key(|&axis| axes[axis].from);
    let follows = |run, &axis: &usize| (axes[axis].from == run).then(|| run * axes[axis].len);
    let run = order.iter().try_fold(width, follows)?;
    order.pop().filter(|&outer| run > STAGE && axes[outer].from * TILE <= 2 * STAGE)
}

/// Reads the source from front to back, into a buffer that stays in the cache. Rearranging straight
/// from memory would wait for each of many short runs.
fn copy_staged(
    source: &Region,
    start: usize,
    width: usize,
    axes: &[Axis],
    outer: usize,
    out: &mut [u8],
) -> Result<()> {
    let Axis { len, from, to } = axes[outer];
    let step = STAGE.div_ceil(from).next_multiple_of(TILE);
    let mut stage = vec![0; step * from];
    for first in (0..len).step_by(step) {
        let mut part = axes.to_vec();
        part[outer].len = step.min(len - first);
        let stage = &mut stage[..part[outer].len * from];
        source.read_at((start + first * from) as u64, stage)?;
        copy(stage, width, &mut part, &mut out[first * to..]);
    }
    Ok(())
}

/// Drops the axes of length 1, and joins neighbours that step as one axis would.
fn merged(axes: impl Iterator<Item = Axis>) -> Vec<Axis> {
    let mut merged: Vec<Axis> = Vec::new();
    for axis in axes.filter(|axis| axis.len > 1) {
        match merged.last_mut() {
            Some(outer) if outer.from == axis.from * axis.len && outer.to == axis.to * axis.len => {
                *outer = Axis { len: outer.len * axis.len, ..axis };
            }
            _ => merged.push(axis),
        }
    }
    merged
}

/// Reads the runs of bytes that the box needs into one buffer, and makes `axes` step through that.
fn fetch(source: &Region, start: usize, width: usize, axes: &mut [Axis]) -> Result<Vec<u8>> {
    let mut by_step: Vec<&mut Axis> = axes.iter_mut().collect();
    by_step.sort_by_key(|axis| axis.from);
    let (mut run, mut starts) = (width, vec![start as u64]);
    for axis in by_step {
        if starts.len() == 1 && axis.from <= run {
            run += (axis.len - 1) * axis.from;
        } else {
            let steps = (0..axis.len).map(|index| (index * axis.from) as u64);
            let repeated =
                steps.flat_map(|step| starts.iter().map(move |start| start + step)).collect();
            axis.from = starts.len() * run;
            starts = repeated;
        }
    }
    let mut bytes = vec![0; starts.len() * run];
    source.read_runs(starts, run, &mut bytes)?;
    Ok(bytes)
}

fn copy(source: &[u8], width: usize, axes: &mut [Axis], out: &mut [u8]) {
    // The two innermost loops run over the axes that are nearest in the source and in the output.
    if let [outer @ .., _] = axes
        && let Some(nearest) = (0..outer.len()).min_by_key(|&axis| outer[axis].from)
    {
        outer[nearest..].rotate_left(1);
    }
    copy_nested(source, width, axes, out);
}

fn copy_nested(source: &[u8], width: usize, axes: &[Axis], out: &mut [u8]) {
    const ONCE: Axis = Axis { len: 1, from: 0, to: 0 };
    let (rows, columns) = match *axes {
        [] => (ONCE, ONCE),
        [columns] => (ONCE, columns),
        [rows, columns] => (rows, columns),
        [outer, ref inner @ ..] => {
            for index in 0..outer.len {
                copy_nested(
                    &source[index * outer.from..],
                    width,
                    inner,
                    &mut out[index * outer.to..],
                );
            }
            return;
        }
    };
    copy_plane(source, width, rows, columns, out);
}

#[cfg(test)]
mod tests {
    use crate::Tensor;

    #[test]
    fn a_transpose_larger_than_a_tile() {
        let (rows, columns) = (37, 50);
        let matrix = Tensor::from_vec(&[rows, columns], (0..1850_u16).collect()).unwrap();
        let expected = (0..1850).map(|at| (at % rows * columns + at / rows) as u16);
        let transposed = matrix.permute(&[1, 0]).unwrap();
        assert_eq!(transposed.to_vec::<u16>().unwrap(), Vec::from_iter(expected));
    }

    #[test]
    fn every_order_of_axes_larger_than_the_stage() {
        let (shape, strides) = ([97, 9, 101], [909, 101, 1]);
        let stored = Tensor::from_vec(&shape, (0..97 * 909_u32).collect()).unwrap();
        for axes in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let [a, b, c] =
                axes.map(|axis| (0..shape[axis] as u32).map(move |at| at * strides[axis]));
            let pairs = a.flat_map(|a| b.clone().map(move |b| a + b));
            let expected = pairs.flat_map(|ab| c.clone().map(move |c| ab + c));
            assert!(
                expected.eq(stored.permute(&axes).unwrap().to_vec::<u32>().unwrap()),
                "{axes:?}"
            );
        }
    }
}
