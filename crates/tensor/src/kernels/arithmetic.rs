//! Changes to elements in their stored form.

use half::{bf16, f16};
use multiversion::multiversion;

use crate::{Class, DType, Error, Result};

#[multiversion(targets = "simd")]
pub(crate) fn swap_bytes(dtype: DType, bytes: &mut [u8]) {
    match dtype.component().block_bytes() {
        2 => update(bytes, |it| u16::from_be_bytes(it).to_le_bytes()),
        4 => update(bytes, |it| u32::from_be_bytes(it).to_le_bytes()),
        _ => update(bytes, |it| u64::from_be_bytes(it).to_le_bytes()),
    }
}

#[inline(always)]
fn update<const N: usize>(bytes: &mut [u8], change: impl Fn([u8; N]) -> [u8; N]) {
    bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|element| *element = change(*element));
}

pub(crate) fn negate(dtype: DType, bytes: &mut [u8]) {
    let width = dtype.component().block_bytes();
    if !dtype.is_integer() {
        return flip_signs(width, bytes);
    }
    for element in bytes.chunks_exact_mut(width) {
        let negated = widen(element).wrapping_neg();
        element.copy_from_slice(&negated.to_le_bytes()[..width]);
    }
}

pub(crate) fn conjugate(dtype: DType, bytes: &mut [u8]) {
    flip_signs(dtype.block_bytes(), bytes);
}

/// Flips the top bit of every `width` bytes.
fn flip_signs(width: usize, bytes: &mut [u8]) {
    bytes.chunks_exact_mut(width).for_each(|element| element[width - 1] ^= 0x80);
}

fn widen(integer: &[u8]) -> u64 {
    integer.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Adds `terms` to `sums` in their own type. Integers wrap.
pub(crate) fn add(dtype: DType, sums: &mut [u8], terms: &[u8]) -> Result<()> {
    macro_rules! as_floats {
        ($type:ty) => {
            for (sum, term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
                *sum = (<$type>::from_le_bytes(*sum) + <$type>::from_le_bytes(*term)).to_le_bytes();
            }
        };
    }
    let width = dtype.block_bytes();
    match dtype.component() {
        DType::F16 => as_floats!(f16),
        DType::BF16 => as_floats!(bf16),
        DType::F32 => as_floats!(f32),
        DType::F64 => as_floats!(f64),
        DType::Bool => sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum |= term),
        _ if matches!(dtype.class(), Class::Signed | Class::Unsigned) => {
            for (sum, term) in sums.chunks_exact_mut(width).zip(terms.chunks_exact(width)) {
                let total = widen(sum).wrapping_add(widen(term));
                sum.copy_from_slice(&total.to_le_bytes()[..width]);
            }
        }
        _ => {
            return Err(Error::unsupported(format_args!(
                "{dtype} values at a repeated index cannot be added"
            )));
        }
    }
    Ok(())
}

/// As [`Iterator::any`], but without stopping early, which would keep it from vectorizing.
#[multiversion(targets = "simd")]
pub(crate) fn any<T: Copy, F: Fn(T) -> bool>(values: &[T], test: F) -> bool {
    values.iter().fold(false, |found, &value| found | test(value))
}
