//! TensorFlow's masked CRC-32C, and regions that are verified before any of their bytes is given out.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crc_fast::{CrcAlgorithm, Digest};
use tensorhold_tensor::{Error, Region, Result, Threads};

use crate::tensor::JoinedStrings;

/// The bytes that one thread sums at a time.
const BLOCK: u64 = 512 << 10;
/// In the reflected form, where the highest bit is the constant term.
const POLYNOMIAL: u32 = 0x82f6_3b78;

/// What a sum is multiplied by when a block follows it: x to the number of bits in a block.
const BLOCK_SHIFT: u32 = {
    let (mut power, mut exponent) = (1 << 30, 1);
    while exponent < BLOCK * 8 {
        (power, exponent) = (multiply(power, power), exponent * 2);
    }
    power
};

const fn multiply(mut left: u32, mut right: u32) -> u32 {
    let mut product = 0;
    while left != 0 {
        product ^= right * (left >> 31);
        (left, right) = (left << 1, (right >> 1) ^ (POLYNOMIAL * (right & 1)));
    }
    product
}

pub(crate) fn crc32c(bytes: &[u8]) -> u32 {
    crc_fast::crc32_iscsi(bytes)
}

pub(crate) fn mask(crc: u32) -> u32 {
    crc.rotate_right(15).wrapping_add(0xa282_ead8)
}

/// Fails unless a sum is the masked one that the file has.
pub(crate) fn compare(crc: u32, expected: u32) -> Result<()> {
    match mask(crc) {
        found if found == expected => Ok(()),
        found => Err(Error::malformed(format_args!(
            "the data is damaged: its checksum is {found:08x}, and should be {expected:08x}"
        ))),
    }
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
    let (next, sums, outcome) = Default::default();
    let check = Check { bytes: bytes.clone(), expected, threads, next, sums, outcome };
    bytes.guarded(move || check.run())
}

/// One verification. Every thread that comes to read takes blocks to sum, so that none waits idle.
struct Check {
    bytes: Region,
    expected: u32,
    threads: Threads,
    next: AtomicUsize,
    sums: OnceLock<Vec<OnceLock<Result<u32>>>>,
    outcome: OnceLock<Result<()>>,
}

impl Check {
    fn run(&self) -> Result<()> {
        if let Some(outcome) = self.outcome.get() {
            return outcome.clone();
        }
        let count = self.bytes.len().div_ceil(BLOCK) as usize;
        let sums = self.sums.get_or_init(|| vec![OnceLock::new(); count]);
        let sum = |index: usize| sums[index].get_or_init(|| self.sum(count - 1 - index)).clone();
        let claim = || Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&it| it < count);
        let unclaimed = std::iter::from_fn(claim);
        self.threads.for_each(unclaimed, self.bytes.len(), |index| sum(index).map(drop))?;

        let total = || {
            let append = |crc, index| Ok::<_, Error>(multiply(crc, BLOCK_SHIFT) ^ sum(index)?);
            compare((0..count).try_fold(0, append)?, self.expected)
                .map_err(|error| error.in_file(self.bytes.name()))
        };
        self.outcome.get_or_init(total).clone()
    }

    /// Blocks are counted from the end, so that only the first can be short.
    fn sum(&self, blocks_after: usize) -> Result<u32> {
        let end = self.bytes.len() - blocks_after as u64 * BLOCK;
        let start = end.saturating_sub(BLOCK);
        Ok(crc32c(self.bytes.view(start, (end - start) as usize, &mut Vec::new())?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_in_any_block_fails_a_read_of_any_other() -> Result<()> {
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
