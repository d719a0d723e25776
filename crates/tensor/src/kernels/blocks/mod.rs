//! GGUF's block types to `f32`.
//!
//! Nearly every block is small integer codes and, for each group of them, a scale. The products are
//! formed in the order that the format's reference uses, so the values match it bit for bit.

mod grid;
mod k;
mod simple;

use crate::DType;

#[inline(always)]
pub(super) fn dequantize(dtype: DType, bytes: &[u8], out: &mut [f32]) {
    macro_rules! by_block {
        ($($dtype:ident => $decode:path,)*) => {
            match dtype {
                $(DType::$dtype => {
                    let blocks = bytes.as_chunks::<{ DType::$dtype.block_bytes() }>().0;
                    for (block, out) in blocks.iter().zip(out.as_chunks_mut::<{ DType::$dtype.block_len() }>().0) {
                        $decode(block, out);
                        // Keeps the compiler from vectorizing across blocks, with gathers, in place of within each.
                        std::hint::black_box(());
                    }
                })*
                _ => unreachable!("{dtype} is not a block type"),
            }
        };
    }
    by_block! {
        Q1_0 => simple::q1_0,
        Q4_0 => simple::q4_0,
        Q4_1 => simple::q4_1,
        Q5_0 => simple::q5_0,
        Q5_1 => simple::q5_1,
        Q8_0 => simple::q8_0,
        Q8_1 => simple::q8_1,
        IQ4_NL => simple::iq4_nl,
        TQ1_0 => simple::tq1_0,
        TQ2_0 => simple::tq2_0,
        MXFP4 => simple::mxfp4,
        NVFP4 => simple::nvfp4,
        Q2_K => k::q2_k,
        Q3_K => k::q3_k,
        Q4_K => k::q4_k,
        Q5_K => k::q5_k,
        Q6_K => k::q6_k,
        Q8_K => k::q8_k,
        IQ4_XS => k::iq4_xs,
        IQ1_S => grid::iq1_s,
        IQ1_M => grid::iq1_m,
        IQ2_XXS => grid::iq2_xxs,
        IQ2_XS => grid::iq2_xs,
        IQ2_S => grid::iq2_s,
        IQ3_XXS => grid::iq3_xxs,
        IQ3_S => grid::iq3_s,
    }
}

/// The uneven steps of `iq4_nl` and `iq4_xs`.
const IQ4_STEPS: [i8; 16] =
    [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];

#[inline(always)]
fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

#[inline(always)]
fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

#[inline(always)]
fn f16_at(bytes: &[u8], at: usize) -> f32 {
    super::halves::widen_one(u16_at(bytes, at))
}

/// Codes of `bits` each, stored in planes: the first `RUN` codes are the lowest bits of `RUN`
/// bytes, the next `RUN` are the bits above those, and so on until those bytes are used up.
///
/// This gives the codes of plane number `plane`.
#[inline(always)]
fn plane<const RUN: usize>(bytes: &[u8], bits: usize, plane: usize) -> [u8; RUN] {
    let per_byte = 8 / bits;
    let (run, shift) = (&bytes.as_chunks::<RUN>().0[plane / per_byte], plane % per_byte * bits);
    each(|at| run[at] >> shift & ((1 << bits) - 1))
}

/// One code of `bits`, where each byte is filled from its low bits before the next.
#[inline(always)]
fn field(bytes: &[u8], bits: usize, index: usize) -> u8 {
    bytes[index * bits / 8] >> (index * bits % 8) & ((1 << bits) - 1)
}

/// As [`std::array::from_fn`], which is not always inlined, and then would lose the vector instructions.
#[inline(always)]
fn each<const N: usize>(code: impl Fn(usize) -> u8) -> [u8; N] {
    let mut codes = [0; N];
    fill(&mut codes, code);
    codes
}

#[inline(always)]
fn fill<T>(out: &mut [T], value: impl Fn(usize) -> T) {
    for (at, slot) in out.iter_mut().enumerate() {
        *slot = value(at);
    }
}

/// The parts of a block's output that have `N` elements each, numbered.
#[inline(always)]
fn groups<const N: usize>(out: &mut [f32]) -> impl Iterator<Item = (usize, &mut [f32; N])> {
    out.as_chunks_mut().0.iter_mut().enumerate()
}

/// A code less the one that stands for zero.
#[inline(always)]
fn centered(code: u8, zero: i32) -> f32 {
    (i32::from(code) - zero) as f32
}
