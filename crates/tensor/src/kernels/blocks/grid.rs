//! The blocks in which each eight elements are picked from a constant grid.

use half::f16;

use super::{f16_at, field, fill, groups, u16_at, u32_at};

/// The grids end to end, as rows of signed bytes. `scripts/make_iq_grids.py` writes the file.
static GRIDS: &[u8; 33_792] = include_bytes!("grids.bin");

// Where each grid starts. The two 3-bit ones have rows of four, and the others of eight.
const IQ2_XXS: usize = 0;
const IQ2_XS: usize = IQ2_XXS + 256 * 8;
const IQ2_S: usize = IQ2_XS + 512 * 8;
const IQ3_XXS: usize = IQ2_S + 1024 * 8;
const IQ3_S: usize = IQ3_XXS + 256 * 4;
const IQ1: usize = IQ3_S + 512 * 4;

#[inline(always)]
fn row<const N: usize>(grid: usize, low: u8, high: u8) -> [u8; N] {
    GRIDS[grid..].as_chunks().0[usize::from(u16::from_le_bytes([low, high]))]
}

#[inline(always)]
fn both(first: [u8; 4], second: [u8; 4]) -> [u8; 8] {
    bytemuck::cast([first, second])
}

/// Fills each eight elements from a scale, eight magnitudes, and a sign bit for each.
#[inline(always)]
fn signed_rows(out: &mut [f32; 256], parts: impl Fn(usize) -> (f32, [u8; 8], u8)) {
    for (index, out) in groups::<8>(out) {
        let (scale, magnitudes, signs) = parts(index);
        fill(out, |at| {
            f32::from_bits(
                (scale * f32::from(magnitudes[at])).to_bits() ^ (u32::from(signs) >> at) << 31,
            )
        });
        std::hint::black_box(());
    }
}

/// Eight signs from the low seven bits: the last makes the number of negative ones even.
#[inline(always)]
fn even_signs(bits: u32) -> u8 {
    // Read from a table, so that the compiler does not work the parity into each element.
    static SIGNS: [u8; 128] = {
        let (mut signs, mut seven) = ([0; 128], 0_u8);
        while seven < 128 {
            signs[seven as usize] = seven | (seven.count_ones() as u8 & 1) << 7;
            seven += 1;
        }
        signs
    };
    SIGNS[bits as usize & 127]
}

/// The scale of a group of the 2-bit types, from its 4-bit code.
#[inline(always)]
fn quarter_scale(scale: f32, code: u8) -> f32 {
    scale * (0.5 + f32::from(code)) * 0.25
}

#[inline(always)]
pub(super) fn iq2_xxs(block: &[u8; 66], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    signed_rows(out, |index| {
        let (group, within) = (2 + index / 4 * 8, index % 4);
        let word = u32_at(block, group + 4);
        (
            quarter_scale(scale, (word >> 28) as u8),
            row(IQ2_XXS, block[group + within], 0),
            even_signs(word >> (7 * within)),
        )
    });
}

#[inline(always)]
pub(super) fn iq2_xs(block: &[u8; 74], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    signed_rows(out, |index| {
        let (low, high) = (block[2 + 2 * index], block[3 + 2 * index]);
        (
            quarter_scale(scale, field(&block[66..], 4, index / 2)),
            row(IQ2_XS, low, high & 1),
            even_signs((high >> 1).into()),
        )
    });
}

#[inline(always)]
pub(super) fn iq2_s(block: &[u8; 82], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    signed_rows(out, |index| {
        let magnitudes = row(IQ2_S, block[2 + index], field(&block[66..], 2, index));
        (quarter_scale(scale, field(&block[74..], 4, index / 2)), magnitudes, block[34 + index])
    });
}

#[inline(always)]
pub(super) fn iq3_xxs(block: &[u8; 98], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    signed_rows(out, |index| {
        let word = u32_at(block, 66 + index / 4 * 4);
        let half = |half: usize| row(IQ3_XXS, block[2 + 2 * index + half], 0);
        (
            scale * (0.5 + (word >> 28) as f32) * 0.5,
            both(half(0), half(1)),
            even_signs(word >> (7 * (index % 4))),
        )
    });
}

#[inline(always)]
pub(super) fn iq3_s(block: &[u8; 110], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    signed_rows(out, |index| {
        let half = |half: usize| {
            row(IQ3_S, block[2 + 2 * index + half], field(&block[66..], 1, 2 * index + half))
        };
        (
            odd_scale(scale, field(&block[106..], 4, index / 4).into()),
            both(half(0), half(1)),
            block[74 + index],
        )
    });
}

#[inline(always)]
fn odd_scale(scale: f32, code: u16) -> f32 {
    scale * f32::from(2 * code + 1)
}

/// Fills each eight elements from a scale, a row of -1, 0 and 1, and whether to shift that down or up.
#[inline(always)]
fn shifted_rows(out: &mut [f32; 256], parts: impl Fn(usize) -> (f32, [u8; 8], bool)) {
    for (index, out) in groups::<8>(out) {
        let (scale, digits, is_down) = parts(index);
        fill(out, |at| {
            scale * (f32::from(digits[at] as i8) + if is_down { -0.125 } else { 0.125 })
        });
        std::hint::black_box(());
    }
}

#[inline(always)]
pub(super) fn iq1_s(block: &[u8; 50], out: &mut [f32; 256]) {
    let scale = f16_at(block, 0);
    shifted_rows(out, |index| {
        let word = u16_at(block, 34 + index / 4 * 2);
        (
            odd_scale(scale, word >> 12 & 7),
            row(IQ1, block[2 + index], (word >> (3 * (index % 4)) & 7) as u8),
            word >> 15 == 1,
        )
    });
}

#[inline(always)]
pub(super) fn iq1_m(block: &[u8; 56], out: &mut [f32; 256]) {
    // The block's scale is spread over the top nibbles of the four words that hold the groups' scales.
    let word = |index: usize| u16_at(block, 48 + 2 * index);
    let scale =
        f16::from_bits((0..4).fold(0, |bits, index| bits | word(index) >> 12 << (4 * index)))
            .to_f32();
    shifted_rows(out, |index| {
        let nibble = field(&block[32..], 4, index);
        (
            odd_scale(scale, word(index / 8) >> (3 * (index / 2 % 4)) & 7),
            row(IQ1, block[index], nibble & 7),
            nibble >= 8,
        )
    });
}
