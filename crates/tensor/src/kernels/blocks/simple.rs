//! The blocks with one scale, and the 4-bit floats.

use super::{IQ4_STEPS, centered, each, f16_at, field, fill, groups, plane};
use crate::DType;
use crate::kernels::minifloat::{power_of_two, values};

/// The values of `f4e2m1`, doubled, and with no negative zero.
const DOUBLED_FP4: [i8; 16] = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];

/// Fills `out` from the low nibbles of `RUN` bytes, and then the high ones.
#[inline(always)]
pub(super) fn nibbles<const RUN: usize>(bytes: &[u8], out: &mut [f32], value: impl Fn(u8) -> f32) {
    for (half, out) in groups::<RUN>(out) {
        let codes = plane::<RUN>(bytes, 4, half);
        fill(out, |at| value(codes[at]));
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
    nibbles::<16>(&block[2..], out, |code| scale * centered(code, 8));
}

#[inline(always)]
pub(super) fn q4_1(block: &[u8; 20], out: &mut [f32; 32]) {
    let (scale, offset) = (f16_at(block, 0), f16_at(block, 2));
    nibbles::<16>(&block[4..], out, |code| scale * f32::from(code) + offset);
}

/// Fills `out` from codes whose fifth bits are in one word, and whose others follow that as nibbles.
#[inline(always)]
fn five_bits(bytes: &[u8], out: &mut [f32; 32], value: impl Fn(i32) -> f32) {
    for (half, out) in groups::<16>(out) {
        let high: [u8; 16] =
            bytemuck::cast([0, 1].map(|byte| FIFTH_BITS[usize::from(bytes[2 * half + byte])]));
        let low = plane::<16>(&bytes[4..], 4, half);
        // Opaque, or the compiler takes the codes apart one by one.
        let codes = std::hint::black_box(each::<16>(|at| low[at] | high[at]));
        fill(out, |at| value(codes[at].into()));
    }
}

/// Each bit of a byte, as the fifth bit of a byte of its own.
static FIFTH_BITS: [[u8; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = ((at / 8) >> (at % 8) & 1) as u8 * 16;
        at += 1;
    }
    table
};

#[inline(always)]
pub(super) fn q5_0(block: &[u8; 22], out: &mut [f32; 32]) {
    let scale = f16_at(block, 0);
    five_bits(&block[2..], out, |code| scale * (code - 16) as f32);
}

#[inline(always)]
pub(super) fn q5_1(block: &[u8; 24], out: &mut [f32; 32]) {
    let (scale, offset) = (f16_at(block, 0), f16_at(block, 2));
    five_bits(&block[4..], out, |code| scale * code as f32 + offset);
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
    nibbles::<RUN>(bytes, out, |code| scaled[usize::from(code)]);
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
