//! Copying a plane of elements from one strided arrangement to another.

use std::hint::black_box;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use multiversion::multiversion;

pub(crate) const TILE: usize = 16;

/// One axis of a copy: its length, and the bytes between neighbours in the source and the output.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub len: usize,
    pub from: usize,
    pub to: usize,
}

#[multiversion(targets = "simd")]
pub(crate) fn copy_plane(source: &[u8], width: usize, rows: Axis, columns: Axis, out: &mut [u8]) {
    // Each common width gets loops of its own, in which an element is one move.
    match width {
        1 => copy_as::<u8>(source, rows, columns, out),
        2 => copy_as::<u16>(source, rows, columns, out),
        4 => copy_as::<u32>(source, rows, columns, out),
        8 => copy_as::<u64>(source, rows, columns, out),
        _ => copy_lines(source, width, rows, columns, out),
    }
}

#[inline(always)]
fn copy_as<T: Pod>(source: &[u8], rows: Axis, columns: Axis, out: &mut [u8]) {
    let width = size_of::<T>();
    let is_transpose = rows.from == width && columns.to == width && rows.len >= TILE;
    #[cfg(target_arch = "x86_64")]
    if is_transpose && columns.len >= TILE && width == 4 && is_x86_feature_detected!("avx") {
        // SAFETY: the processor has the instructions.
        #[allow(unsafe_code)]
        return unsafe { copy_word_tiles(source, rows, columns, out) };
    }
    match columns.len {
        TILE.. if is_transpose => copy_tiles::<T>(source, rows, columns, out),
        // As of a channels-last filter, whose window is the last axis.
        4.. if is_transpose && rows.to == columns.len * width => {
            copy_narrow_tiles::<T>(source, rows, columns, out)
        }
        // The inner loop should be long, but must not scatter its writes.
        _ if rows.len > columns.len && rows.to < TILE * width => {
            copy_lines(source, width, columns, rows, out)
        }
        _ => copy_lines(source, width, rows, columns, out),
    }
}

/// Copies element by element, along `inner`.
#[inline(always)]
fn copy_lines(source: &[u8], width: usize, outer: Axis, inner: Axis, out: &mut [u8]) {
    // Lines this short stay in the cache until the lines beside them have been copied.
    let longest = if inner.from <= TILE * width { TILE * TILE } else { TILE };
    for first in (0..inner.len).step_by(longest) {
        for line in 0..outer.len {
            let source = &source[line * outer.from + first * inner.from..];
            let out = &mut out[line * outer.to + first * inner.to..];
            for at in 0..longest.min(inner.len - first) {
                out[at * inner.to..][..width].copy_from_slice(&source[at * inner.from..][..width]);
            }
        }
    }
}

/// Where each tile of an axis starts. The last overlaps the one before it.
#[inline(always)]
fn tile_starts(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(TILE).map(move |start| start.min(len - TILE))
}

/// Where each tile of a plane starts, in the source and in the output. A few at a time lie side by
/// side in the output, so that its cache lines are written whole.
#[inline(always)]
fn tiles(rows: Axis, columns: Axis) -> impl Iterator<Item = (usize, usize)> {
    const ABREAST: usize = 4;
    (0..columns.len.div_ceil(TILE)).step_by(ABREAST).flat_map(move |first| {
        tile_starts(rows.len).flat_map(move |row| {
            tile_starts(columns.len).skip(first).take(ABREAST).map(move |column| {
                (row * rows.from + column * columns.from, row * rows.to + column * columns.to)
            })
        })
    })
}

/// Transposes in square tiles, each read and written as contiguous runs.
#[inline(always)]
fn copy_tiles<T: Pod>(source: &[u8], rows: Axis, columns: Axis, out: &mut [u8]) {
    let (mut tile, run) = (Tile::<T>::new(), TILE * size_of::<T>());
    for (from, to) in tiles(rows, columns) {
        let runs = tile.transposed(&source[from..], columns.from, TILE);
        for (step, bytes) in runs.chunks_exact(run).enumerate() {
            out[to + step * rows.to..][..run].copy_from_slice(bytes);
        }
    }
}

/// As [`copy_tiles`], for elements of four bytes, which stay in registers. A load is a fifth faster so.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn copy_word_tiles(source: &[u8], rows: Axis, columns: Axis, out: &mut [u8]) {
    use std::arch::x86_64::{__m256, _mm256_set_m128, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use bytemuck::{bytes_of, pod_read_unaligned};

    let riffle = |a: __m256, b: __m256| [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)];
    for (from, to) in tiles(rows, columns) {
        for half in [0, TILE / 2] {
            let mut runs = [&source[..0]; TILE / 2];
            for (index, run) in runs.iter_mut().enumerate() {
                *run = &source[from + (half + index) * columns.from..][..4 * TILE];
            }
            for row in [0, 4, 8, 12] {
                // Two squares of four by four, one in each half of the vectors.
                let four = |run: usize| pod_read_unaligned(&runs[run][4 * row..][..16]);
                let eight = |run: usize| _mm256_set_m128(four(run + 4), four(run));
                let ([a, b], [c, d]) = (riffle(eight(0), eight(2)), riffle(eight(1), eight(3)));
                for (step, run) in [riffle(a, c), riffle(b, d)].as_flattened().iter().enumerate() {
                    out[to + (row + step) * rows.to + 4 * half..][..32]
                        .copy_from_slice(bytes_of(run));
                }
            }
        }
    }
}

/// As [`copy_tiles`], for rows that are shorter than a tile and follow each other.
#[inline(always)]
fn copy_narrow_tiles<T: Pod>(source: &[u8], rows: Axis, columns: Axis, out: &mut [u8]) {
    let (mut tile, run, out) =
        (Tile::<T>::new(), TILE * size_of::<T>(), &mut out[..rows.len * rows.to]);
    for row in tile_starts(rows.len) {
        let runs = tile.transposed(&source[row * rows.from..], columns.from, columns.len);
        for (step, bytes) in runs.chunks_exact(run).enumerate() {
            // A whole run is one move, and the next row overwrites what is too much of it.
            match &mut out[(row + step) * rows.to..] {
                rest if rest.len() >= run => rest[..run].copy_from_slice(bytes),
                rest => rest[..rows.to].copy_from_slice(&bytes[..rows.to]),
            }
        }
    }
}

#[repr(align(64))]
struct Tile<T>([[T; TILE * TILE]; 2]);

impl<T: Pod> Tile<T> {
    #[inline(always)]
    fn new() -> Self {
        Self([[T::zeroed(); TILE * TILE]; 2])
    }

    /// The transpose of `count` runs that lie `step` bytes apart.
    #[inline(always)]
    fn transposed(&mut self, source: &[u8], step: usize, count: usize) -> &[u8] {
        let ([tile, other], run) = (&mut self.0, TILE * size_of::<T>());
        for (index, slot) in
            cast_slice_mut::<T, u8>(tile).chunks_exact_mut(run).take(count).enumerate()
        {
            slot.copy_from_slice(&source[index * step..][..run]);
        }
        // Each riffle moves one bit of an element's place from its row to its column.
        for _ in 0..TILE.ilog2() / 2 {
            riffle(tile, other);
            riffle(other, tile);
        }
        cast_slice(tile)
    }
}

/// Interleaves the two halves, which vectors do in one instruction.
#[inline(always)]
fn riffle<T: Pod>(cards: &[T; TILE * TILE], out: &mut [T; TILE * TILE]) {
    let (first, second) = cards.split_at(cards.len() / 2);
    for ((pair, &a), &b) in out.as_chunks_mut().0.iter_mut().zip(first).zip(second) {
        *pair = [a, b];
    }
    // Or the compiler sees through all the riffles, and moves the elements one by one.
    black_box(out);
}
