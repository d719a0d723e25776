//! Many small reads of a region as a few large ones.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use tensorhold_tensor::{Bytes, Region, RegionReader};

/// A buffered reader that, unlike `BufReader`, keeps its buffer across seeks, and copies nothing
/// from a region that is in memory.
pub(crate) struct Windowed {
    region: Region,
    /// Keeps the position.
    cursor: RegionReader,
    window: Bytes,
    window_start: u64,
    window_len: u64,
}

impl Windowed {
    pub fn new(region: &Region, window_len: u64) -> Self {
        let (region, cursor) = (region.clone(), region.reader());
        let window_len = window_len.min(region.len());
        Self { region, cursor, window: Bytes::new(), window_start: 0, window_len }
    }
}

impl BufRead for Windowed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let position = self.cursor.stream_position()?;
        if position >= self.region.len() {
            return Ok(&[]);
        }
        if !(self.window_start..self.window_start + self.window.len() as u64).contains(&position) {
            // A window at the end reaches back: that is where a zip's directory is.
            let start = position.min(self.region.len() - self.window_len);
            self.window = self.region.slice(start, self.window_len)?.to_bytes()?;
            self.window_start = start;
        }
        Ok(&self.window[(position - self.window_start) as usize..])
    }

    fn consume(&mut self, amount: usize) {
        self.cursor.seek_relative(amount as i64).expect("the window lies inside the region");
    }
}

impl Read for Windowed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(out)?;
        self.consume(len);
        Ok(len)
    }
}

impl Seek for Windowed {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.cursor.seek(to)
    }
}
