//! Any integer type to any other, exactly.

use super::{staged, to_f32};
use crate::{DType, Element, ErrorKind, Result};

pub(crate) fn to_integers<T: Element + TryFrom<i128>>(
    dtype: DType,
    bytes: &[u8],
    out: &mut [T],
) -> Result<()> {
    match dtype {
        DType::Bool => convert(bytes, out, |[byte]| (byte != 0).into()),
        DType::U8 => convert(bytes, out, |it| u8::from_le_bytes(it).into()),
        DType::I8 => convert(bytes, out, |it| i8::from_le_bytes(it).into()),
        DType::U16 => convert(bytes, out, |it| u16::from_le_bytes(it).into()),
        DType::I16 => convert(bytes, out, |it| i16::from_le_bytes(it).into()),
        DType::U32 => convert(bytes, out, |it| u32::from_le_bytes(it).into()),
        DType::I32 => convert(bytes, out, |it| i32::from_le_bytes(it).into()),
        DType::U64 => convert(bytes, out, |it| u64::from_le_bytes(it).into()),
        DType::I64 => convert(bytes, out, |it| i64::from_le_bytes(it).into()),
        // The types under 8 bits, all of whose values an f32 holds.
        _ => {
            let mut outcome = Ok(());
            let finish = |values: &[f32], out: &mut [T]| {
                if outcome.is_ok() {
                    outcome = convert(bytemuck::cast_slice(values), out, |it| {
                        (f32::from_le_bytes(it) as i32).into()
                    });
                }
            };
            staged(dtype, bytes, out, |bytes, out| to_f32(dtype, bytes, out), finish);
            outcome
        }
    }
}

#[inline(always)]
fn convert<const N: usize, T>(
    bytes: &[u8],
    out: &mut [T],
    read: impl Fn([u8; N]) -> i128,
) -> Result<()>
where
    T: Element + TryFrom<i128>,
{
    for (&element, slot) in bytes.as_chunks::<N>().0.iter().zip(out) {
        let value = read(element);
        *slot = value
            .try_into()
            .map_err(|_| ErrorKind::OutOfRange { value: value as f64, to: T::DTYPE })?;
    }
    Ok(())
}
