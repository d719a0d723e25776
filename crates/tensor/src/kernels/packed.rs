//! Elements under 8 bits, which fill each byte from its low bits.

use multiversion::multiversion;

use crate::DType;

/// Gives each code a byte of its own.
#[multiversion(targets = "simd")]
pub(crate) fn unpack(dtype: DType, bytes: &[u8], codes: &mut [u8]) {
    match dtype.packed_bits() {
        Some(2) => regroup::<1, 4>(bytes, 8, codes, 2),
        Some(4) => regroup::<1, 2>(bytes, 8, codes, 4),
        _ => regroup::<3, 4>(bytes, 8, codes, 6),
    }
}

/// Packs the low bits of each code. Spare bits in the last byte are zero.
#[multiversion(targets = "simd")]
pub(crate) fn pack(dtype: DType, codes: &[u8], bytes: &mut [u8]) {
    match dtype.packed_bits() {
        Some(2) => regroup::<4, 1>(codes, 2, bytes, 8),
        Some(4) => regroup::<2, 1>(codes, 4, bytes, 8),
        _ => regroup::<4, 3>(codes, 6, bytes, 8),
    }
}

/// Reads groups of `FROM` fields and writes the same bits as `TO` fields. The last group may be short.
#[inline(always)]
fn regroup<const FROM: usize, const TO: usize>(
    input: &[u8],
    from_bits: usize,
    out: &mut [u8],
    to_bits: usize,
) {
    let convert = |group: &[u8]| -> [u8; TO] {
        let word = group
            .iter()
            .rev()
            .fold(0, |word, &field| word << from_bits | u32::from(field) & ((1 << from_bits) - 1));
        std::array::from_fn(|index| (word >> (index * to_bits) & ((1 << to_bits) - 1)) as u8)
    };
    let whole = (input.len() / FROM).min(out.len() / TO);
    let ((input, short_input), (out, short_out)) =
        (input.split_at(whole * FROM), out.split_at_mut(whole * TO));
    for (group, slot) in input.as_chunks::<FROM>().0.iter().zip(out.as_chunks_mut::<TO>().0) {
        *slot = convert(group);
    }
    short_out.copy_from_slice(&convert(short_input)[..short_out.len()]);
}
