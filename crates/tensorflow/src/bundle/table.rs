//! The sorted table that a checkpoint's index is, in LevelDB's layout.

use prost::encoding::decode_varint;
use tensorhold_tensor::{Bytes, Error, Limits, Region, Result};

use super::checksum;

const MAGIC: [u8; 8] = *b"\x57\xfb\x80\x8b\x24\x75\x47\xdb";
const FOOTER: u64 = 48;
/// After each block: how it is compressed, in a byte, and its checksum.
const TRAILER: u64 = 5;

/// Whether the file ends as a table does.
pub(crate) fn is_table(file: &Region) -> Result<bool> {
    Ok(file.len() >= FOOTER && file.read_array(file.len() - MAGIC.len() as u64)? == MAGIC)
}

/// Visits every key with its value, in order.
pub(crate) fn for_each(
    file: &Region,
    limits: &Limits,
    mut visit: impl FnMut(&[u8], Bytes) -> Result<()>,
) -> Result<()> {
    if !is_table(file)? {
        return Err(Error::malformed("the checkpoint's index has no footer: it may be truncated"));
    }
    let mut footer = file.slice(file.len() - FOOTER, FOOTER)?.to_bytes()?;
    let (_meta_index, index) = (handle(&mut footer)?, handle(&mut footer)?);

    // Compression, shared key prefixes and repeated handles can each make a small file a large table.
    let unpacked = std::cell::Cell::new(0_u64);
    let spend = |bytes: usize| {
        unpacked.set(unpacked.get().saturating_add(bytes as u64));
        limits.check_header("a checkpoint's index", unpacked.get())
    };
    entries(block(file, index, &spend)?, &spend, |_, mut place| {
        entries(block(file, handle(&mut place)?, &spend)?, &spend, &mut visit)
    })
}

fn damaged() -> Error {
    Error::malformed("a block of the checkpoint's index is malformed")
}

fn varint(bytes: &mut Bytes) -> Result<u64> {
    decode_varint(bytes).map_err(|_| damaged())
}

/// A block's offset and size.
fn handle(bytes: &mut Bytes) -> Result<(u64, u64)> {
    Ok((varint(bytes)?, varint(bytes)?))
}

fn block(
    file: &Region,
    (offset, size): (u64, u64),
    spend: &impl Fn(usize) -> Result<()>,
) -> Result<Bytes> {
    let stored = file.slice(offset, size.saturating_add(TRAILER))?;
    spend(stored.len() as usize)?;
    let expected = u32::from_le_bytes(stored.read_array(size + 1)?);
    let mut block = stored.head(size + 1).to_bytes()?;
    checksum::compare(checksum::crc32c(&block), expected)?;
    match block.split_off(size as usize)[0] {
        0 => Ok(block),
        1 => {
            spend(snap::raw::decompress_len(&block).map_err(Error::malformed)?)?;
            Ok(snap::raw::Decoder::new().decompress_vec(&block).map_err(Error::malformed)?.into())
        }
        other => {
            Err(Error::unsupported(format_args!("the index has the unknown compression {other}")))
        }
    }
}

fn entries(
    mut block: Bytes,
    spend: &impl Fn(usize) -> Result<()>,
    mut visit: impl FnMut(&[u8], Bytes) -> Result<()>,
) -> Result<()> {
    // The block ends in offsets for searching it, and their count.
    let restarts = u32::from_le_bytes(*block.last_chunk().ok_or_else(damaged)?);
    let end = (block.len() as u64).checked_sub(4 * (u64::from(restarts) + 1));
    block.truncate(end.ok_or_else(damaged)? as usize);

    let mut key = Vec::new();
    while !block.is_empty() {
        let (shared, new, value) = (varint(&mut block)?, varint(&mut block)?, varint(&mut block)?);
        if shared > key.len() as u64 || new.saturating_add(value) > block.len() as u64 {
            return Err(damaged());
        }
        spend(shared as usize)?;
        key.truncate(shared as usize);
        key.extend_from_slice(&block.split_to(new as usize));
        visit(&key, block.split_to(value as usize))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Appends a block of one entry, and gives its handle.
    fn push_block(file: &mut Vec<u8>, key: &[u8], value: &[u8]) -> [u8; 2] {
        let head = [0, key.len() as u8, value.len() as u8];
        let plain = [&head, key, value, &[0, 0, 0, 0, 1, 0, 0, 0]].concat();
        let mut block = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
        let handle = [file.len() as u8, block.len() as u8];
        block.push(1);
        file.extend(&block);
        file.extend(checksum::mask(checksum::crc32c(&block)).to_le_bytes());
        handle
    }

    #[test]
    fn snappy_blocks_are_unpacked() -> Result<()> {
        let mut file = Vec::new();
        let data = push_block(&mut file, b"key", b"value");
        let index = push_block(&mut file, b"l", &data);
        file.extend([&[0, 0][..], &index, &[0; 36], &MAGIC].concat());

        let mut found = Vec::new();
        for_each(&file.into(), &Limits::default(), |key, value| {
            found.push((key.to_vec(), value));
            Ok(())
        })?;
        assert_eq!(found, [(b"key".to_vec(), Bytes::from("value"))]);
        Ok(())
    }
}
