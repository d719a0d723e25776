//! A zip's deflated member, readable by position in bounded memory.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use tensorhold_tensor::{ByteSource, Error, Region, Result, ResultExt, Threads};

use crate::scratch::{Scratch, inflate_error};
use crate::windowed::Windowed;

const WINDOW: u64 = 64 << 10;
/// A read that starts this early, such as one of a header or of all the rest, inflates straight
/// into its buffer.
const NEAR_START: u64 = 64 << 10;
/// After this many such reads the member is evidently read in pieces, and is inflated for good.
const MOST_PASSES: usize = 8;

pub(crate) struct Deflated {
    path: Box<str>,
    stored: Region,
    size: u64,
    checksum: u32,
    passes: AtomicUsize,
    scratch: Arc<Scratch>,
    /// Where the inflated bytes start in the scratch file.
    inflated_at: OnceLock<Result<u64>>,
}

impl Deflated {
    pub fn new(
        path: &str,
        stored: Region,
        size: u64,
        checksum: u32,
        scratch: Arc<Scratch>,
    ) -> Self {
        let (passes, inflated_at) = Default::default();
        Self { path: path.into(), stored, size, checksum, passes, scratch, inflated_at }
    }

    fn stream(&self) -> Verified {
        let inner = CrcReader::new(DeflateDecoder::new(Windowed::new(&self.stored, WINDOW)));
        Verified { inner, left: self.size, checksum: self.checksum }
    }

    fn read_in_one_pass(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        let mut stream = self.stream();
        io::copy(&mut stream.by_ref().take(offset), &mut io::sink())?;
        stream.read_exact(out)
    }

    fn inflate(&self) -> Result<u64> {
        let start = self.scratch.reserve(self.size)?;
        self.scratch.fill(start, self.stream(), Threads::new(1))?;
        Ok(start)
    }
}

impl ByteSource for Deflated {
    fn size(&self) -> u64 {
        self.size
    }

    fn is_stream(&self) -> bool {
        true
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        if offset <= NEAR_START
            && self.inflated_at.get().is_none()
            && self.passes.fetch_add(1, Ordering::Relaxed) < MOST_PASSES
        {
            return self.read_in_one_pass(offset, out).in_member(&self.path);
        }
        let start = self.inflated_at.get_or_init(|| self.inflate()).clone();
        start.and_then(|start| self.scratch.read_at(start + offset, out)).in_member(&self.path)
    }
}

/// Gives exactly the member's stated size, and checks its CRC with the last byte.
struct Verified {
    inner: CrcReader<DeflateDecoder<Windowed>>,
    left: u64,
    checksum: u32,
}

impl Read for Verified {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.min(out.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let len = self.inner.read(&mut out[..wanted]).map_err(inflate_error)?;
        self.left -= len as u64;
        if len == 0 {
            return Err(inflate_error(io::ErrorKind::UnexpectedEof.into()).into());
        }
        if self.left == 0 && self.inner.crc().sum() != self.checksum {
            return Err(Error::malformed("the member is damaged: its checksum is wrong").into());
        }
        Ok(len)
    }
}
