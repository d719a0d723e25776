//! The loops over elements. Each is written once, in plain Rust; `multiversion` compiles it for
//! each vector instruction set and picks one at run time. Input may have any alignment.

mod arithmetic;
mod blocks;
mod floats;
mod halves;
mod integers;
mod minifloat;
mod packed;
mod transpose;

pub(crate) use arithmetic::{add, any, conjugate, negate, swap_bytes};
pub(crate) use floats::{to_bf16, to_f16, to_f32, to_f64};
pub use halves::HalfWidener;
pub(crate) use integers::to_integers;
pub(crate) use packed::{pack, unpack};
pub(crate) use transpose::{Axis, TILE, copy_plane};

use crate::DType;

/// Elements in a step through a buffer on the stack: a whole number of blocks of every type.
const STEP: usize = 1024;

/// Converts each element of `N` bytes.
#[inline(always)]
fn map<const N: usize, T>(bytes: &[u8], out: &mut [T], convert: impl Fn([u8; N]) -> T) {
    for (element, slot) in bytes.as_chunks::<N>().0.iter().zip(out) {
        *slot = convert(*element);
    }
}

/// Converts in two stages, through a small buffer of `M`.
#[inline(always)]
fn staged<M: bytemuck::Pod, T>(
    dtype: DType,
    bytes: &[u8],
    out: &mut [T],
    first: impl Fn(&[u8], &mut [M]),
    mut second: impl FnMut(&[M], &mut [T]),
) {
    let mut buffer = [M::zeroed(); STEP];
    for (bytes, out) in bytes.chunks(dtype.size_of(STEP)).zip(out.chunks_mut(STEP)) {
        let buffer = &mut buffer[..out.len()];
        first(bytes, buffer);
        second(buffer, out);
    }
}
