//! A repeated number field as an array of fixed width, decoded a range at a time.

use std::sync::OnceLock;

use tensorhold_tensor::{ByteSource, Error, Region, Result};

use crate::field::malformed;
use crate::wire::decode_run;
use crate::{Encoding, Span, Wire};

/// The most encoded bytes that are looked at in one step.
const CHUNK: u64 = 4 << 10;
/// About how many numbers lie between two places where decoding can start.
const CHECKPOINT_EVERY: u64 = 4 << 10;
/// A field this small is decoded at once, which costs less than putting it off.
const SMALL: u64 = 256;

/// All the numbers of one repeated field: packed, unpacked, or in several runs.
///
/// ```
/// use tensorhold_tensor::Error;
/// use tensorhold_wire::{Encoding, Numbers, Wire};
///
/// // Field 1 holds 5, and then the packed run 6, 300.
/// let mut wire = Wire::new(&b"\x08\x05\x0a\x03\x06\xac\x02".to_vec().into())?;
/// let message = wire.whole();
/// let numbers = Numbers::find(&mut wire, message, 1, Encoding::Varint)?;
/// assert_eq!(numbers.count(&mut wire)?, 3);
///
/// let as_u16 = numbers.into_region(&mut wire, 3, 2, |found| Error::malformed(found))?;
/// assert_eq!(as_u16.to_bytes()?, [5, 0, 6, 0, 44, 1][..]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    field: u32,
    encoding: Encoding,
    start: Cursor,
    /// The size of all runs together.
    payload: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    /// What is left of the current run, and of the message after it.
    run: Span,
    message: Span,
}

impl Numbers {
    /// The numbers of `field` in `message`. None of them is read.
    pub fn find(
        wire: &mut Wire,
        mut message: Span,
        field: u32,
        encoding: Encoding,
    ) -> Result<Self> {
        let mut numbers = Self { field, encoding, start: Cursor::default(), payload: 0 };
        while let Some(found) = wire.next(&mut message)? {
            if found.number == field {
                let run = found.run(encoding)?;
                if numbers.payload == 0 {
                    numbers.start = Cursor { run, message };
                }
                numbers.start.message.end = run.end;
                numbers.payload += run.len();
            }
        }
        Ok(numbers)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.payload == 0
    }

    /// How many there are. Varints are read to count them.
    pub fn count(&self, wire: &mut Wire) -> Result<u64> {
        match self.encoding.width() {
            Some(width) => Ok(self.payload / width),
            None => Ok(self.index(wire)?.0),
        }
    }

    /// The numbers as a little-endian array, each cut to `width` bytes: 1, 2, 4 or 8.
    ///
    /// If there are not exactly `count`, `mismatch` makes the error from how many there are. For
    /// a long run of varints, that may show only on reading.
    pub fn into_region(
        self,
        wire: &mut Wire,
        count: u64,
        width: usize,
        mismatch: impl Fn(u64) -> Error + Send + Sync + 'static,
    ) -> Result<Region> {
        let is_plausible = (count..=count.saturating_mul(10)).contains(&self.payload);
        if self.encoding != Encoding::Varint || self.payload <= SMALL || !is_plausible {
            let found = self.count(wire)?;
            if found != count {
                return Err(mismatch(found));
            }
        }
        if self.encoding.width() == Some(width as u64) && self.start.run.len() == self.payload {
            return wire.region(self.start.run);
        }
        if self.payload <= SMALL {
            let mut bytes = vec![0; count as usize * width];
            self.decode(wire, self.start, 0, width, &mut bytes)?;
            return Ok(bytes.into());
        }
        let file = wire.region(wire.whole())?;
        Ok(Region::new(
            "",
            Decoded { file, numbers: self, count, width, mismatch, checkpoints: OnceLock::new() },
        ))
    }

    /// The next few whole numbers, still encoded.
    fn next_chunk<'w>(&self, wire: &'w mut Wire, cursor: &mut Cursor) -> Result<Option<&'w [u8]>> {
        while cursor.run.is_empty() {
            match wire.next(&mut cursor.message)? {
                Some(field) if field.number == self.field => {
                    cursor.run = field.run(self.encoding)?
                }
                Some(_) => {}
                None => return Ok(None),
            }
        }
        let start = cursor.run.start;
        let mut chunk = wire.bytes(Span { start, end: cursor.run.end.min(start + CHUNK) })?;
        if self.encoding == Encoding::Varint {
            let last = chunk
                .iter()
                .rposition(|&byte| byte < 0x80)
                .ok_or_else(|| malformed(start, "a varint has no end"))?;
            chunk = &chunk[..=last];
        }
        cursor.run.start += chunk.len() as u64;
        Ok(Some(chunk))
    }

    /// The count, and places to start decoding at, each with the index of its first number.
    fn index(&self, wire: &mut Wire) -> Result<(u64, Vec<(u64, Cursor)>)> {
        let (mut count, mut cursor) = (0, self.start);
        let (mut checkpoints, mut last) = (vec![(0, cursor)], 0);
        while let Some(chunk) = self.next_chunk(wire, &mut cursor)? {
            count += match self.encoding.width() {
                Some(width) => chunk.len() as u64 / width,
                // Summed in narrow lanes, which a chunk cannot overflow.
                None => chunk.iter().map(|&byte| u16::from(byte < 0x80)).sum::<u16>().into(),
            };
            if count - last >= CHECKPOINT_EVERY {
                checkpoints.push((count, cursor));
                last = count;
            }
        }
        Ok((count, checkpoints))
    }

    /// Fills `out` with the numbers that follow the first `skip` after `cursor`.
    fn decode(
        &self,
        wire: &mut Wire,
        cursor: Cursor,
        skip: usize,
        width: usize,
        out: &mut [u8],
    ) -> Result<()> {
        match width {
            1 => self.decode_as::<1>(wire, cursor, skip, out),
            2 => self.decode_as::<2>(wire, cursor, skip, out),
            4 => self.decode_as::<4>(wire, cursor, skip, out),
            _ => self.decode_as::<8>(wire, cursor, skip, out),
        }
    }

    fn decode_as<const N: usize>(
        &self,
        wire: &mut Wire,
        mut cursor: Cursor,
        skip: usize,
        out: &mut [u8],
    ) -> Result<()> {
        let slots = out.as_chunks_mut::<N>().0;
        let mut seen = 0_usize;
        while seen < skip + slots.len() {
            let at = cursor.run.start;
            let chunk = self
                .next_chunk(wire, &mut cursor)?
                .ok_or_else(|| malformed(at, "the numbers end early"))?;
            let store = |value: u64| {
                if let Some(slot) = slots.get_mut(seen.wrapping_sub(skip)) {
                    slot.copy_from_slice(&value.to_le_bytes()[..N]);
                }
                seen += 1;
            };
            decode_run(chunk, self.encoding, store).map_err(|error| malformed(at, error))?;
        }
        Ok(())
    }
}

struct Decoded<F> {
    file: Region,
    numbers: Numbers,
    count: u64,
    width: usize,
    mismatch: F,
    checkpoints: OnceLock<Result<Vec<(u64, Cursor)>>>,
}

impl<F: Fn(u64) -> Error + Send + Sync + 'static> ByteSource for Decoded<F> {
    fn size(&self) -> u64 {
        self.count * self.width as u64
    }

    fn unit(&self) -> usize {
        self.width
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let mut wire = Wire::new(&self.file)?;
        let index = || match self.numbers.index(&mut wire)? {
            (found, checkpoints) if found == self.count => Ok(checkpoints),
            (found, _) => Err((self.mismatch)(found)),
        };
        let checkpoints = self.checkpoints.get_or_init(index).as_ref().map_err(Error::clone)?;
        let first = offset / self.width as u64;
        let (reached, cursor) =
            checkpoints[checkpoints.partition_point(|&(index, _)| index <= first) - 1];
        self.numbers.decode(&mut wire, cursor, (first - reached) as usize, self.width, out)
    }
}
