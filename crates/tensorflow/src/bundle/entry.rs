//! What a checkpoint's index says of one tensor, or of one slice of a tensor.

use tensorhold_tensor::{Bytes, Error, Result};
use tensorhold_wire::{Span, Wire};

use crate::fields::bundle_entry_proto::*;
use crate::fields::tensor_slice_proto::{EXTENT, extent};
use crate::{message, types};

/// The length of an extent that is the whole axis.
pub(crate) const WHOLE: i64 = -1;

/// The start and the length on each axis.
pub(crate) type Slice = Vec<(i64, i64)>;

#[derive(Default)]
pub(crate) struct Entry {
    pub dtype: i64,
    pub shape: Vec<usize>,
    pub shard: u64,
    pub offset: u64,
    pub size: u64,
    pub checksum: u32,
    pub slices: Vec<Slice>,
}

impl Entry {
    pub fn read(value: Bytes) -> Result<Self> {
        let (wire, mut entry) = (&mut Wire::new(&value.into())?, Self::default());
        let mut message = wire.whole();
        while let Some(field) = wire.next(&mut message)? {
            let unsigned = || {
                u64::try_from(field.int()?)
                    .map_err(|_| Error::malformed("its shard, offset or size is negative"))
            };
            match field.number {
                DTYPE => entry.dtype = field.int()?,
                SHAPE => entry.shape = types::known_shape(wire, field.span()?)?,
                SHARD_ID => entry.shard = unsigned()?,
                OFFSET => entry.offset = unsigned()?,
                SIZE => entry.size = unsigned()?,
                CRC32C => entry.checksum = field.fixed32()?,
                SLICES => entry.slices.push(slice(wire, field.span()?)?),
                _ => {}
            }
        }
        Ok(entry)
    }
}

fn slice(wire: &mut Wire, slice: Span) -> Result<Slice> {
    let extents = message::all(wire, slice, EXTENT)?.into_iter().map(|it| {
        let length = message::optional_int(wire, it, extent::LENGTH)?;
        Ok((message::int(wire, it, extent::START)?, length.unwrap_or(WHOLE)))
    });
    extents.collect()
}

/// Whether a key is that of a slice, not of a whole tensor.
pub(crate) fn is_slice_key(key: &[u8]) -> bool {
    key.first() == Some(&0)
}

/// The key of one slice of the tensor `name`, in a code that keeps the order of its parts.
pub(crate) fn slice_key(name: &[u8], slice: &Slice) -> Vec<u8> {
    let mut key = vec![0];
    for &byte in name {
        key.push(byte);
        key.extend(matches!(byte, 0 | 0xff).then_some(!byte));
    }
    key.extend([0, 1]);
    match slice.len() {
        0 => key.push(0),
        rank => key.extend([1, rank as u8]),
    }
    for number in slice.iter().flat_map(|&(start, length)| [start, length]) {
        // The fewest bytes that hold it at 7 bits each, with as many top bits inverted.
        let bits = 65 - (number ^ (number >> 63)).leading_zeros();
        let len = bits.div_ceil(7);
        let code = i128::from(number) ^ (((1 << len) - 1) << (7 * len));
        key.extend(&code.to_be_bytes()[16 - len as usize..]);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_keys_take_the_fewest_bytes() {
        let key = slice_key(b"a\xff", &vec![(0, WHOLE), (63, 64), (8192, 1)]);
        assert_eq!(key, b"\0a\xff\0\0\x01\x01\x03\x80\x7f\xbf\xc0\x40\xe0\x20\0\x81");
    }
}
