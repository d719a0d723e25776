//! A region as a stream.

use std::io::{self, Read, Seek, SeekFrom};

use super::Region;

/// Reads a [`Region`] in sequence; made by [`Region::reader`]. It has no buffer of its own.
///
/// ```
/// use tensorhold_tensor::Region;
///
/// let text = std::io::read_to_string(Region::from(b"text".to_vec()).reader())?;
/// assert_eq!(text, "text");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RegionReader {
    region: Region,
    position: u64,
}

impl RegionReader {
    pub(super) fn new(region: Region) -> Self {
        Self { region, position: 0 }
    }
}

impl Read for RegionReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let start = self.position.min(self.region.len());
        let len = (self.region.len() - start).min(out.len() as u64) as usize;
        self.region.read_at(start, &mut out[..len])?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for RegionReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.region.len().checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
