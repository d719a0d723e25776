//! Numbers, counts and strings, all big-endian.

use std::io::Write;

use crate::{Error, Result};

pub(crate) struct Encoder<W>(pub W);

impl<W: Write> Encoder<W> {
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.write_all(bytes)?)
    }

    pub fn byte(&mut self, byte: u8) -> Result<()> {
        self.bytes(&[byte])
    }

    pub fn short(&mut self, number: u16) -> Result<()> {
        self.bytes(&number.to_be_bytes())
    }

    pub fn int(&mut self, number: i32) -> Result<()> {
        self.bytes(&number.to_be_bytes())
    }

    pub fn short_count(&mut self, count: usize, what: &'static str) -> Result<()> {
        self.short(count.try_into().map_err(|_| Error::TooMany { what, count })?)
    }

    pub fn count(&mut self, count: usize, what: &'static str) -> Result<()> {
        self.int(count.try_into().map_err(|_| Error::TooMany { what, count })?)
    }

    pub fn ints(&mut self, numbers: &[i32]) -> Result<()> {
        self.count(numbers.len(), "integers in an array")?;
        numbers.iter().try_for_each(|&number| self.int(number))
    }

    pub fn sized(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.count(bytes.as_ref().len(), "bytes in a string")?;
        self.bytes(bytes.as_ref())
    }
}
