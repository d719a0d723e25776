//! Copying a box of elements from one strided arrangement to another.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Region, Result};

/// A range of each axis.
pub(super) type Extents = SmallVec<[Range<usize>; 4]>;

/// One axis of a copy: its length, and the bytes between neighbours in the source and the output.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub len: usize,
    pub from: usize,
    pub to: usize,
}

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
    match source.as_slice() {
        Some(bytes) => copy(&bytes[start..], width, &mut axes, out),
        None => copy(&fetch(source, start, width, &mut axes)?, width, &mut axes, out),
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
    // Each common width gets a loop of its own, in which an element is one move.
    match width {
        1 => copy_tiles::<1>(source, rows, columns, out),
        2 => copy_tiles::<2>(source, rows, columns, out),
        4 => copy_tiles::<4>(source, rows, columns, out),
        8 => copy_tiles::<8>(source, rows, columns, out),
        _ => copy_plane(source, width, rows, columns, out),
    }
}

/// Transposes in square tiles, each read and written as contiguous runs.
fn copy_tiles<const WIDTH: usize>(source: &[u8], rows: Axis, columns: Axis, out: &mut [u8]) {
    const TILE: usize = 16;
    if rows.from != WIDTH || columns.to != WIDTH || rows.len <= TILE || columns.len <= TILE {
        return copy_plane(source, WIDTH, rows, columns, out);
    }
    // The last tile of each axis overlaps the one before it.
    let starts = |len: usize| (0..len).step_by(TILE).map(move |start| start.min(len - TILE));
    let mut tile = [[[0; WIDTH]; TILE]; TILE];
    for column in starts(columns.len) {
        for row in starts(rows.len) {
            for (step, run) in tile.iter_mut().enumerate() {
                let from = (column + step) * columns.from + row * WIDTH;
                run.as_flattened_mut().copy_from_slice(&source[from..][..TILE * WIDTH]);
            }
            for step in 0..TILE {
                let run = tile.each_ref().map(|run| run[step]);
                let to = (row + step) * rows.to + column * WIDTH;
                out[to..][..TILE * WIDTH].copy_from_slice(run.as_flattened());
            }
        }
    }
}

#[inline(always)]
fn copy_plane(source: &[u8], width: usize, rows: Axis, columns: Axis, out: &mut [u8]) {
    /// A strip's columns stay in the cache while all its rows are copied.
    const STRIP: usize = 16;
    for first in (0..columns.len).step_by(STRIP) {
        let strip = STRIP.min(columns.len - first);
        for row in 0..rows.len {
            let source = &source[row * rows.from + first * columns.from..];
            let out = &mut out[row * rows.to + first * columns.to..];
            for column in 0..strip {
                out[column * columns.to..][..width]
                    .copy_from_slice(&source[column * columns.from..][..width]);
            }
        }
    }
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
}
