//! Many small reads of a region as a few larger ones.

use bytes::Bytes;

use super::Region;
use crate::Result;

const READ_AHEAD: u64 = 32 << 10;

/// Lends a parser the bytes of a region: all of them if they are in memory or in a map, and else
/// those that were last read, with a little more.
///
/// ```
/// use tensorhold_tensor::Window;
///
/// let mut window = Window::new(&b"header".to_vec().into())?;
/// assert_eq!(window.bytes(2, 3)?, b"ade");
/// assert!(window.bytes(2, 5).is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Debug)]
pub struct Window {
    region: Region,
    held: Bytes,
    start: u64,
}

impl Window {
    /// A window on a region.
    pub fn new(region: &Region) -> Result<Self> {
        let held = if region.as_slice().is_some() { region.to_bytes()? } else { Bytes::new() };
        Ok(Self { region: region.clone(), held, start: 0 })
    }

    /// The whole region.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The `len` bytes at `offset`, if they need no read.
    #[inline(always)]
    pub fn peek(&self, offset: u64, len: u64) -> Option<&[u8]> {
        let start = usize::try_from(offset.wrapping_sub(self.start)).ok()?;
        self.held.get(start..)?.get(..usize::try_from(len).ok()?)
    }

    /// The `len` bytes at `offset`.
    #[inline(always)]
    pub fn bytes(&mut self, offset: u64, len: u64) -> Result<&[u8]> {
        if self.peek(offset, len).is_none() {
            return self.move_to(offset, len);
        }
        Ok(&self.held[(offset - self.start) as usize..][..len as usize])
    }

    #[cold]
    fn move_to(&mut self, offset: u64, len: u64) -> Result<&[u8]> {
        if len > 0 {
            let ahead = READ_AHEAD.min(self.region.len().saturating_sub(offset));
            self.held = self.region.slice(offset, len.max(ahead))?.to_bytes()?;
            self.start = offset;
        }
        Ok(&self.held[..len as usize])
    }
}
