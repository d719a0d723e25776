//! The blocks with one scale, and the 4-bit floats.

use super::{IQ4_STEPS, centered, f16_at, field, fill, groups, plane, u32_at};
use crate::DType;
use crate::kernels::minifloat::{power_of_two, values};

/// The values of `f4e2m1`, doubled, and with no negative zero.
const DOUBLED_FP4: [i8; 16] = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];

/// Fills `out` from the low nibbles of `RUN` bytes, and then the high ones. `value` gets each one's index too.
#[inline(always)]
pub(super) fn nibbles<const RUN: usize>(
    bytes: &[u8],
    out: &mut [f32],
    value: impl Fn(u8, usize) -> f32,
) {
    for (half, out) in groups::<RUN>(out) {
        let codes = plane::<RUN>(bytes, 4, half);
        fill(out, |at| value(codes[at], half * RUN + at));
    }
}

#[inline(always)]
pub(super) fn signed_bytes(scale: f32, codes: &[u8], out: &mut [f32]) {
    fill(out, |at| scale * f32::from(codes[at] as i8));
}

#[inline(always)]
pub(super) fn q1_0(block: &[u8; 18], out: &mut [f32; 128]) {
    let scale = f16_at(block, 0);
    fill(out, |at| if field(&block[2..], 1, at) == 1 { scale } else { -scale });
}

#[inline(always)]
pub(super) fn q4_0(block: &[u8; 18], out: &mut [f32; 32]) {
    let scale = f16_at(block, 0);
    nibbles::<16>(&block[2..], out, |code, _| scale * centered(code, 8));
}

#[inline(always)]
pub(super) fn q4_1(block: &[u8; 20], out: &mut [f32; 32]) {
    let (scale, offset) = (f16_at(block, 0), f16_at(block, 2));
    nibbles::<16>(&block[4..], out, |code, _| scale * f32::from(code) + offset);
}

#[inline(always)]
fn with_fifth_bit(code: u8, fifth_bits: u32, at: usize) -> u8 {
    code | if fifth_bits & 1 << at == 0 { 0 } else { 16 }
}

#[inline(always)]
pub(super) fn q5_0(block: &[u8; 22], out: &mut [f32; 32]) {
    let (scale, fifth_bits) = (f16_at(block, 0), u32_at(block, 2));
    nibbles::<16>(&block[6..], out, |code, at| {
        scale * centered(with_fifth_bit(code, fifth_bits, at), 16)
    });
}

#[inline(always)]
pub(super) fn q5_1(block: &[u8; 24], out: &mut [f32; 32]) {
    let (scale, offset, fifth_bits) = (f16_at(block, 0), f16_at(block, 2), u32_at(block, 4));
    nibbles::<16>(&block[8..], out, |code, at| {
        scale * f32::from(with_fifth_bit(code, fifth_bits, at)) + offset
    });
}

#[inline(always)]
pub(super) fn q8_0(block: &[u8; 34], out: &mut [f32; 32]) {
    signed_bytes(f16_at(block, 0), &block[2..], out);
}

/// The second half float is the sum of the values, which only dot products need.
#[inline(always)]
pub(super) fn q8_1(block: &[u8; 36], out: &mut [f32; 32]) {
    signed_bytes(f16_at(block, 0), &block[4..], out);
}

/// Fills `out` with `scale` times the step that each nibble picks.
#[inline(always)]
pub(super) fn stepped<const RUN: usize>(
    scale: f32,
    steps: &[i8; 16],
    bytes: &[u8],
    out: &mut [f32],
) {
    let mut scaled = [0.0; 16];
    fill(&mut scaled, |code| scale * f32::from(steps[code]));
    nibbles::<RUN>(bytes, out, |code, _| scaled[usize::from(code)]);
}

#[inline(always)]
pub(super) fn iq4_nl(block: &[u8; 18], out: &mut [f32; 32]) {
    stepped::<16>(f16_at(block, 0), &IQ4_STEPS, &block[2..], out);
}

#[inline(always)]
pub(super) fn mxfp4(block: &[u8; 17], out: &mut [f32; 32]) {
    stepped::<16>(power_of_two(i32::from(block[0]) - 128), &DOUBLED_FP4, &block[1..], out);
}

#[inline(always)]
pub(super) fn nvfp4(block: &[u8; 36], out: &mut [f32; 64]) {
    for (group, out) in groups::<16>(out) {
        // An `f8e4m3fn` without its sign and its NaN: that code is zero, or 480 with the top bit set.
        let scale = match block[group] {
            0x7f => 0.0,
            0xff => 480.0,
            code => values(DType::F8E4M3FN)[usize::from(code & 0x7f)],
        };
        stepped::<8>(scale * 0.5, &DOUBLED_FP4, &block[4 + 8 * group..], out);
    }
}

/// Each byte is a fraction whose base-3 digits are the codes, stored in planes of 32, 16 and 4.
#[inline(always)]
pub(super) fn tq1_0(block: &[u8; 54], out: &mut [f32; 256]) {
    let scale = f16_at(block, 52);
    for (bytes, place) in
        [(&block[..32], 0..160), (&block[32..48], 160..240), (&block[48..52], 240..256)]
    {
        for (out, power) in out[place].chunks_exact_mut(bytes.len()).zip([1, 3, 9, 27, 81]) {
            fill(out, |at| {
                scale * centered(((u16::from(bytes[at].wrapping_mul(power)) * 3) >> 8) as u8, 1)
            });
        }
    }
}

#[inline(always)]
pub(super) fn tq2_0(block: &[u8; 66], out: &mut [f32; 256]) {
    let scale = f16_at(block, 64);
    for (group, out) in groups::<32>(out) {
        let codes = plane::<32>(block, 2, group);
        fill(out, |at| scale * centered(codes[at], 1));
    }
}
