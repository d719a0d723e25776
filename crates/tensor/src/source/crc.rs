//! Regions that are verified by a CRC before any of their bytes is given out.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Region;
use crate::{Error, Result, ResultExt, Threads};

/// The bytes that one thread sums at a time.
const BLOCK: u64 = 512 << 10;

/// A 32-bit CRC of the usual, reflected kind. Its parts can be summed apart, and so in parallel.
///
/// ```
/// use tensorhold_tensor::{Crc, Region, Threads};
///
/// fn bitwise(bytes: &[u8]) -> u32 {
///     let shift = |crc: u32, _| crc >> 1 ^ 0xedb8_8320 * (crc & 1);
///     !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
/// }
///
/// let crc = Crc::new(0xedb8_8320, bitwise);
/// let bytes = Region::from(b"123456789".to_vec());
/// assert!(crc.verified(&bytes, 0xcbf4_3926, Threads::default()).to_bytes().is_ok());
/// assert!(crc.verified(&bytes, 0, Threads::default()).head(1).to_bytes().is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Crc {
    polynomial: u32,
    /// What a sum is multiplied by when a block follows it: x to the number of bits in a block.
    block_shift: u32,
    sum: fn(&[u8]) -> u32,
}

impl Crc {
    /// The CRC with this reflected polynomial, which `sum` computes.
    pub const fn new(polynomial: u32, sum: fn(&[u8]) -> u32) -> Self {
        let (mut crc, mut exponent) = (Self { polynomial, block_shift: 1 << 30, sum }, 1);
        while exponent < BLOCK * 8 {
            (crc.block_shift, exponent) = (crc.shifted(crc.block_shift), exponent * 2);
        }
        crc
    }

    const fn shifted(&self, mut left: u32) -> u32 {
        let (mut product, mut right) = (0, self.block_shift);
        while left != 0 {
            product ^= right * (left >> 31);
            (left, right) = (left << 1, (right >> 1) ^ (self.polynomial * (right & 1)));
        }
        product
    }

    /// The same bytes, of which none can be read unless all of them have the `expected` sum.
    pub fn verified(self, bytes: &Region, expected: u32, threads: Threads) -> Region {
        let is_far = bytes.is_worth_a_copy(bytes.len());
        let bytes = if is_far { bytes.clone().copied_near() } else { bytes.clone() };
        let (next, sums, outcome) = Default::default();
        let check =
            Check { crc: self, bytes: bytes.clone(), expected, threads, next, sums, outcome };
        bytes.guarded(move || check.run())
    }

    /// Fails unless a sum is the one that the file has.
    pub fn compare(found: u32, expected: u32) -> Result<()> {
        if found != expected {
            return Err(Error::malformed(format_args!(
                "the data is damaged: its checksum is {found:08x}, and should be {expected:08x}"
            )));
        }
        Ok(())
    }
}

/// One verification. Every thread that comes to read takes blocks to sum, so that none waits idle.
struct Check {
    crc: Crc,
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
        // Only bytes that can be read have a length to be believed.
        if let Some(fault) = self.bytes.fault() {
            return Err(fault.clone());
        }
        let count = self.bytes.len().div_ceil(BLOCK) as usize;
        let sums = self.sums.get_or_init(|| vec![OnceLock::new(); count]);
        let sum = |index: usize| sums[index].get_or_init(|| self.sum(count - 1 - index)).clone();
        let claim = || Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&it| it < count);
        self.threads
            .for_each(std::iter::from_fn(claim), self.bytes.len(), |index| sum(index).map(drop))?;

        let total = || {
            let append = |crc, index| Ok::<_, Error>(self.crc.shifted(crc) ^ sum(index)?);
            Crc::compare((0..count).try_fold(0, append)?, self.expected).in_file(self.bytes.name())
        };
        self.outcome.get_or_init(total).clone()
    }

    /// Blocks are counted from the end, so that only the first can be short.
    fn sum(&self, blocks_after: usize) -> Result<u32> {
        let end = self.bytes.len() - blocks_after as u64 * BLOCK;
        let start = end.saturating_sub(BLOCK);
        Ok((self.crc.sum)(self.bytes.view(start, (end - start) as usize, &mut Vec::new())?))
    }
}
