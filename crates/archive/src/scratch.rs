//! Room on disk for inflated bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tensorhold_tensor::{ByteSource, Error, Options, Region, Result, ResultExt, Threads};

const PIECE_LEN: u64 = 1 << 20;

/// A temporary file with no name, made on first use. The system frees it when it is closed.
pub(crate) struct Scratch {
    limit: u64,
    file: Mutex<Option<File>>,
    reserved: Mutex<u64>,
}

impl Scratch {
    /// A scratch file that may grow to `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self { limit, file: Mutex::new(None), reserved: Mutex::new(0) }
    }

    /// Sets `len` bytes aside, and says where they start.
    pub fn reserve(&self, len: u64) -> Result<u64> {
        let mut reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        let end = self.check_end(reserved.saturating_add(len))?;
        Ok(std::mem::replace(&mut reserved, end))
    }

    /// Copies all of `stream` to `start` and on. One thread writes a piece while another reads the next.
    pub fn fill(&self, start: u64, mut stream: impl Read + Send, threads: Threads) -> Result<()> {
        let (mut end, mut failed) = (start, false);
        let pieces = std::iter::from_fn(|| {
            let mut piece = Vec::with_capacity(PIECE_LEN as usize);
            let read =
                (!failed).then(|| stream.by_ref().take(PIECE_LEN).read_to_end(&mut piece))?;
            failed = read.is_err();
            end += piece.len() as u64;
            (failed || !piece.is_empty()).then(|| read.map(|len| (end - len as u64, piece)))
        });
        // Reading is serial, so there is work for two threads however long the stream is.
        threads.for_each(pieces, 2 * PIECE_LEN, |piece| {
            let (offset, piece) = piece?;
            self.check_end(offset + piece.len() as u64)?;
            self.at(offset, |file| file.write_all(&piece))
        })
    }

    /// All that was written so far. No one else can reach the file, so it is always safe to map.
    pub fn contents(&self, name: &str) -> Result<Region> {
        Region::from_file(name, self.at(0, |file| file.try_clone())?, &Options::default())
    }

    /// Refuses an end past the limit.
    pub fn check_end(&self, end: u64) -> Result<u64> {
        if end > self.limit {
            return Err(Error::limit(
                "the archive's inflated size",
                self.limit,
                "max_expansion_bytes",
            ));
        }
        Ok(end)
    }

    fn at<T>(&self, offset: u64, act: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut slot = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = slot.take().map_or_else(tempfile::tempfile, Ok).and_then(|file| {
            let file = slot.insert(file);
            file.seek(SeekFrom::Start(offset))?;
            act(file)
        });
        outcome.in_member(format_args!("a scratch file in {}", std::env::temp_dir().display()))
    }
}

/// The part of a scratch file that holds one member.
pub(crate) struct Part {
    scratch: Arc<Scratch>,
    start: u64,
    size: u64,
    mapped: OnceLock<Option<Region>>,
}

impl Part {
    pub fn new(scratch: Arc<Scratch>, start: u64, size: u64) -> Self {
        Self { scratch, start, size, mapped: OnceLock::new() }
    }

    /// As `read_runs`. Each piece of a transposed tensor has runs all over the member, which for a
    /// large one would be a system call for every few bytes, so that is mapped.
    pub fn gather(&self, starts: &[u64], run_len: usize, out: &mut [u8]) -> Result<()> {
        const WORTH_A_MAP: u64 = 2 << 20;
        let map = || self.scratch.contents("").ok().filter(|it| it.as_slice().is_some());
        let mapped = self.mapped.get_or_init(|| (self.size >= WORTH_A_MAP).then(map).flatten());
        let Some(bytes) = mapped.as_ref().and_then(Region::as_slice) else {
            return self.read_runs(starts, run_len, out);
        };
        for (start, run) in starts.iter().zip(out.chunks_exact_mut(run_len)) {
            run.copy_from_slice(&bytes[(self.start + start) as usize..][..run_len]);
        }
        Ok(())
    }
}

impl ByteSource for Part {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.scratch.at(self.start + offset, |file| file.read_exact(out))
    }
}

/// Says what an inflater's error means for the file. Errors of the bytes under it pass through.
pub(crate) fn inflate_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::malformed("the compressed data is truncated"),
        _ => Error::malformed(format_args!("the compressed data is damaged: {error}")),
    })
}
