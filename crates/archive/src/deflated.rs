//! A zip's deflated member, readable by position in bounded memory.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use tensorhold_tensor::{ByteSource, Error, Region, Result, ResultExt, Threads};

use crate::scratch::{Part, Scratch, inflate_error};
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
    /// Whether a read of its start must go on to its end, where the checksum is compared.
    is_to_verify: AtomicBool,
    passes: AtomicUsize,
    scratch: Arc<Scratch>,
    inflated: OnceLock<Result<Part>>,
}

impl Deflated {
    pub fn new(
        path: &str,
        stored: Region,
        size: u64,
        checksum: u32,
        verify: bool,
        scratch: Arc<Scratch>,
    ) -> Self {
        let (is_to_verify, (passes, inflated)) = (verify.into(), Default::default());
        Self { path: path.into(), stored, size, checksum, is_to_verify, passes, scratch, inflated }
    }

    fn stream(&self) -> Verified {
        let inner = CrcReader::new(DeflateDecoder::new(Windowed::new(&self.stored, WINDOW)));
        Verified { inner, left: self.size, checksum: self.checksum }
    }

    fn read_in_one_pass(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let mut stream = self.stream();
        io::copy(&mut stream.by_ref().take(offset), &mut io::sink())?;
        stream.read_exact(out)?;
        if self.is_to_verify.load(Ordering::Relaxed) {
            self.scratch.check_end(self.size)?;
            io::copy(&mut stream, &mut io::sink())?;
            self.is_to_verify.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    fn inflated(&self) -> Result<&Part> {
        let inflate = || {
            let start = self.scratch.reserve(self.size)?;
            self.scratch.fill(start, self.stream(), Threads::new(1))?;
            Ok(Part::new(self.scratch.clone(), start, self.size))
        };
        self.inflated.get_or_init(inflate).as_ref().map_err(Error::clone)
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
        self.scratch.check_end(offset + out.len() as u64).in_member(&self.path)?;
        if offset <= NEAR_START
            && self.inflated.get().is_none()
            && self.passes.fetch_add(1, Ordering::Relaxed) < MOST_PASSES
        {
            return self.read_in_one_pass(offset, out).in_member(&self.path);
        }
        self.inflated().and_then(|part| part.read_at(offset, out)).in_member(&self.path)
    }

    fn read_runs(&self, starts: &[u64], run_len: usize, out: &mut [u8]) -> Result<()> {
        if let &[only] = starts {
            return self.read_at(only, out);
        }
        self.inflated().and_then(|part| part.gather(starts, run_len, out)).in_member(&self.path)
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
