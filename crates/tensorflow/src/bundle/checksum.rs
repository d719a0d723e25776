//! TensorFlow's masked CRC-32C, and regions that are verified before any of their bytes is given out.

use crc_fast::{CrcAlgorithm, Digest};
use tensorhold_tensor::{Crc, Region, Result, Threads};

use crate::tensor::JoinedStrings;

const CRC32C: Crc = Crc::new(0x82f6_3b78, crc32c);
const MASK: u32 = 0xa282_ead8;

pub(crate) fn crc32c(bytes: &[u8]) -> u32 {
    crc_fast::crc32_iscsi(bytes)
}

#[cfg(test)]
pub(crate) fn mask(crc: u32) -> u32 {
    crc.rotate_right(15).wrapping_add(MASK)
}

fn unmask(masked: u32) -> u32 {
    masked.wrapping_sub(MASK).rotate_left(15)
}

/// Fails unless a sum is the masked one that the file has.
pub(crate) fn compare(crc: u32, expected: u32) -> Result<()> {
    Crc::compare(crc, unmask(expected))
}

/// The sum of strings takes their lengths at a fixed width, not as they are stored.
pub(crate) fn verify_strings(strings: &JoinedStrings, expected: u32) -> Result<()> {
    let mut digest = Digest::new(CrcAlgorithm::Crc32Iscsi);
    for &len in &strings.lengths {
        let width = if u32::try_from(len).is_ok() { 4 } else { 8 };
        digest.update(&len.to_le_bytes()[..width]);
    }
    digest.update(&strings.rest.to_bytes()?);
    compare(digest.finalize() as u32, expected).map_err(|error| error.in_file(strings.rest.name()))
}

/// The same bytes, of which none can be read unless all of them have the `expected` sum.
pub(crate) fn verified(bytes: Region, expected: u32, threads: Threads) -> Region {
    CRC32C.verified(&bytes, unmask(expected), threads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_in_any_block_fails_a_read_of_any_other() -> Result<()> {
        const BLOCK: u64 = 512 << 10;
        let bytes: Vec<u8> = (0..5 * BLOCK + 123).map(|at| (at % 251) as u8).collect();
        let expected = mask(crc32c(&bytes));
        let first_byte =
            |bytes: Vec<u8>| verified(bytes.into(), expected, Threads::new(2)).read_array::<1>(1);
        assert_eq!(first_byte(bytes.clone())?, [1]);
        for at in [0, 3 * BLOCK as usize, bytes.len() - 1] {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert!(first_byte(damaged).unwrap_err().to_string().contains("checksum"));
        }
        Ok(())
    }
}
