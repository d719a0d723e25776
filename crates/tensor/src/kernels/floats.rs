//! Any real type to `f32`, `f64`, `f16` and `bf16`, rounding once.

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use multiversion::multiversion;

use super::blocks::dequantize;
use super::{halves, map, minifloat, staged, unpack};
use crate::{Class, DType};

#[multiversion(targets = "simd")]
pub(crate) fn to_f32(dtype: DType, bytes: &[u8], out: &mut [f32]) {
    plain_to_f32(dtype, bytes, out);
}

#[inline(always)]
fn plain_to_f32(dtype: DType, bytes: &[u8], out: &mut [f32]) {
    match dtype {
        DType::Bool => map(bytes, out, |[byte]| f32::from(byte != 0)),
        DType::U8 => map(bytes, out, |it| u8::from_le_bytes(it).into()),
        DType::I8 => map(bytes, out, |it| i8::from_le_bytes(it).into()),
        DType::U16 => map(bytes, out, |it| u16::from_le_bytes(it).into()),
        DType::I16 => map(bytes, out, |it| i16::from_le_bytes(it).into()),
        DType::U32 => map(bytes, out, |it| u32::from_le_bytes(it) as f32),
        DType::I32 => map(bytes, out, |it| i32::from_le_bytes(it) as f32),
        DType::U64 => map(bytes, out, |it| u64::from_le_bytes(it) as f32),
        DType::I64 => map(bytes, out, |it| i64::from_le_bytes(it) as f32),
        DType::F16 => halves::widen_all(bytes, out),
        DType::BF16 => {
            map(bytes, out, |it| f32::from_bits(u32::from(u16::from_le_bytes(it)) << 16))
        }
        DType::F32 => map(bytes, out, f32::from_le_bytes),
        DType::F64 => map(bytes, out, |it| f64::from_le_bytes(it) as f32),
        _ if dtype.class() == Class::Quantized => dequantize(dtype, bytes, out),
        _ => {
            let values = minifloat::values(dtype);
            let look_up =
                |codes: &[u8], out: &mut [f32]| map(codes, out, |[code]| values[usize::from(code)]);
            match dtype.packed_bits() {
                Some(_) => {
                    staged(dtype, bytes, out, |bytes, codes| unpack(dtype, bytes, codes), look_up)
                }
                None => look_up(bytes, out),
            }
        }
    }
}

#[multiversion(targets = "simd")]
pub(crate) fn to_f64(dtype: DType, bytes: &[u8], out: &mut [f64]) {
    match dtype {
        DType::U32 => map(bytes, out, |it| u32::from_le_bytes(it).into()),
        DType::I32 => map(bytes, out, |it| i32::from_le_bytes(it).into()),
        DType::U64 => map(bytes, out, |it| u64::from_le_bytes(it) as f64),
        DType::I64 => map(bytes, out, |it| i64::from_le_bytes(it) as f64),
        DType::F32 => map(bytes, out, |it| f32::from_le_bytes(it).into()),
        DType::F64 => map(bytes, out, f64::from_le_bytes),
        _ => staged(dtype, bytes, out, |bytes, out| to_f32(dtype, bytes, out), widen_f32),
    }
}

#[multiversion(targets = "simd")]
fn widen_f32(values: &[f32], out: &mut [f64]) {
    values.iter().zip(out).for_each(|(&value, slot)| *slot = value.into());
}

pub(crate) fn to_f16(dtype: DType, bytes: &[u8], out: &mut [f16]) {
    staged(
        dtype,
        bytes,
        out,
        |bytes, out| to_odd_f32(dtype, bytes, out),
        |values, out| out.convert_from_f32_slice(values),
    );
}

pub(crate) fn to_bf16(dtype: DType, bytes: &[u8], out: &mut [bf16]) {
    staged(dtype, bytes, out, |bytes, out| to_odd_f32(dtype, bytes, out), narrow_to_bf16);
}

#[multiversion(targets = "simd")]
fn narrow_to_bf16(values: &[f32], out: &mut [bf16]) {
    for (value, slot) in values.iter().zip(out) {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
        let quiet = bits | 0x40_0000;
        *slot = bf16::from_bits((if value.is_nan() { quiet } else { rounded } >> 16) as u16);
    }
}

/// To `f32`, rounding to odd: the last bit records that something was cut off, so that rounding
/// on to a narrower type gives what rounding straight to it would.
#[multiversion(targets = "simd")]
fn to_odd_f32(dtype: DType, bytes: &[u8], out: &mut [f32]) {
    match dtype {
        DType::U32 => map(bytes, out, |it| round_to_odd(u32::from_le_bytes(it).into())),
        DType::I32 => map(bytes, out, |it| round_to_odd(i32::from_le_bytes(it).into())),
        DType::U64 => map(bytes, out, |it| round_integer_to_odd(u64::from_le_bytes(it))),
        DType::I64 => map(bytes, out, |it| {
            let value = i64::from_le_bytes(it);
            round_integer_to_odd(value.unsigned_abs()).copysign(value as f32)
        }),
        DType::F64 => map(bytes, out, |it| round_to_odd(f64::from_le_bytes(it))),
        _ => to_f32(dtype, bytes, out),
    }
}

#[inline(always)]
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | u32::from(f64::from(nearest) != value))
}

#[inline(always)]
fn round_integer_to_odd(value: u64) -> f32 {
    // Past 53 bits, the low ones are folded into one, so that the step to f64 is exact.
    let folded = (value & !0x7ff) | u64::from(value & 0x7ff != 0) << 11;
    round_to_odd(if value >> 53 == 0 { value } else { folded } as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_path_gives_the_bits_of_the_plain_one() {
        let bytes: Vec<u8> =
            (0..1_u32 << 17).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        for &dtype in DType::ALL.iter().filter(|dtype| dtype.is_real()) {
            for (skip, blocks) in [(0, 256), (1, 255), (3, 67), (5, 1)] {
                let count = blocks * dtype.block_len();
                let input = &bytes[skip..][..dtype.size_of(count)];
                let (mut vector, mut plain) = (vec![0.0; count], vec![0.0; count]);
                to_f32(dtype, input, &mut vector);
                for (block, out) in
                    input.chunks(dtype.block_bytes()).zip(plain.chunks_mut(dtype.block_len()))
                {
                    plain_to_f32(dtype, block, out);
                }
                let same =
                    |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
                assert!(vector.iter().zip(&plain).all(same), "{dtype}");
            }
        }
    }
}
