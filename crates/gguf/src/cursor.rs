//! Reading a header's numbers and strings in the file's byte order.

use tensorhold_tensor::{Error, Region, Result, Window};

pub(crate) struct Cursor {
    window: Window,
    pub position: u64,
    pub is_big_endian: bool,
}

impl Cursor {
    pub fn new(region: &Region, is_big_endian: bool) -> Result<Self> {
        Ok(Self { window: Window::new(region)?, position: 0, is_big_endian })
    }

    /// The bytes of a number, in little-endian order.
    #[inline]
    pub fn number<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.window.bytes(self.position, N as u64)?);
        self.position += N as u64;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.number().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64> {
        self.number().map(u64::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<String> {
        let len = self.u64()?;
        self.skip(len)?;
        Ok(String::from_utf8_lossy(self.window.bytes(self.position - len, len)?).into())
    }

    #[inline]
    pub fn skip(&mut self, len: u64) -> Result<()> {
        self.check_room(len, 1)?;
        self.position += len;
        Ok(())
    }

    /// Fails unless the rest of the file could hold `count` things of `size` bytes.
    #[inline]
    pub fn check_room(&self, count: u64, size: u64) -> Result<()> {
        let (end, len) =
            (count.saturating_mul(size).saturating_add(self.position), self.window.region().len());
        if end <= len { Ok(()) } else { Err(Error::truncated(end, len)) }
    }

    /// What has been passed over since `start`.
    pub fn since(&self, start: u64) -> Result<Region> {
        self.window.region().slice(start, self.position - start)
    }
}
