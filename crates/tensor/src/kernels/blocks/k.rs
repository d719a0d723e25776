//! The blocks of 256 elements, in groups whose scales are quantized in turn.

use super::simple::{signed_bytes, stepped};
use super::{IQ4_STEPS, centered, each, f16_at, field, fill, groups, plane, u32_at};

/// Fills `out` in groups of 16, from the codes of each 32 elements and each group's own formula.
#[inline(always)]
fn in_sixteens<F: Fn(u8) -> f32>(
    out: &mut [f32; 256],
    codes: impl Fn(usize) -> [u8; 32],
    formula: impl Fn(usize) -> F,
) {
    for (pair, out) in groups::<32>(out) {
        let codes = codes(pair);
        for (half, out) in groups::<16>(out) {
            let value = formula(2 * pair + half);
            fill(out, |at| value(codes[16 * half + at]));
        }
    }
}

#[inline(always)]
fn joined(low: [u8; 32], high: [u8; 32], low_bits: usize) -> [u8; 32] {
    each(|at| low[at] | high[at] << low_bits)
}

#[inline(always)]
pub(super) fn q2_k(block: &[u8; 84], out: &mut [f32; 256]) {
    let (scale, offset) = (f16_at(block, 80), f16_at(block, 82));
    in_sixteens(
        out,
        |pair| plane(&block[16..], 2, pair),
        |group| {
            let (scale, offset) =
                (scale * f32::from(block[group] & 15), offset * f32::from(block[group] >> 4));
            move |code| scale * f32::from(code) - offset
        },
    );
}

#[inline(always)]
pub(super) fn q3_k(block: &[u8; 110], out: &mut [f32; 256]) {
    let scale = f16_at(block, 108);
    in_sixteens(
        out,
        |pair| joined(plane(&block[32..], 2, pair), plane(block, 1, pair), 2),
        |group| {
            let (low, high) = (
                block[96 + group % 8] >> (group / 8 * 4) & 15,
                block[104 + group % 4] >> (group / 4 * 2) & 3,
            );
            let scale = scale * centered(low | high << 4, 32);
            move |code| scale * centered(code, 4)
        },
    );
}

/// What `q4_k` and `q5_k` share: eight groups, whose 6-bit scales and offsets are in twelve bytes.
#[inline(always)]
fn with_offsets(block: &[u8], out: &mut [f32; 256], codes: impl Fn(usize) -> [u8; 32]) {
    let (scale, offset, packed) = (f16_at(block, 0), f16_at(block, 2), &block[4..16]);
    for (group, out) in groups::<32>(out) {
        let six_bits = |which: usize| match group {
            ..4 => packed[4 * which + group] & 63,
            _ => packed[4 + group] >> (4 * which) & 15 | packed[4 * which + group - 4] >> 6 << 4,
        };
        let (scale, offset, codes) =
            (scale * f32::from(six_bits(0)), offset * f32::from(six_bits(1)), codes(group));
        fill(out, |at| scale * f32::from(codes[at]) - offset);
    }
}

#[inline(always)]
pub(super) fn q4_k(block: &[u8; 144], out: &mut [f32; 256]) {
    with_offsets(block, out, |group| plane(&block[16..], 4, group));
}

#[inline(always)]
pub(super) fn q5_k(block: &[u8; 176], out: &mut [f32; 256]) {
    with_offsets(block, out, |group| {
        joined(plane(&block[48..], 4, group), plane(&block[16..], 1, group), 4)
    });
}

#[inline(always)]
pub(super) fn q6_k(block: &[u8; 210], out: &mut [f32; 256]) {
    let scale = f16_at(block, 208);
    in_sixteens(
        out,
        // The low bits are in planes of 64, which is two pairs of groups.
        |pair| {
            joined(
                plane(&block[pair / 4 * 64 + pair % 2 * 32..], 4, pair / 2 % 2),
                plane(&block[128..], 2, pair),
                4,
            )
        },
        |group| {
            let scale = scale * f32::from(block[192 + group] as i8);
            move |code| scale * centered(code, 32)
        },
    );
}

/// After the codes come the sums of each 16, which only dot products need.
#[inline(always)]
pub(super) fn q8_k(block: &[u8; 292], out: &mut [f32; 256]) {
    signed_bytes(f32::from_bits(u32_at(block, 0)), &block[4..], out);
}

#[inline(always)]
pub(super) fn iq4_xs(block: &[u8; 136], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    for (group, out) in groups::<32>(out) {
        let code = field(&block[4..], 4, group) | field(&block[2..], 2, group) << 4;
        stepped::<16>(scale * centered(code, 32), &IQ4_STEPS, &block[8 + 16 * group..], out);
    }
}
