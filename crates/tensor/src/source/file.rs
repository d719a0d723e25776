//! A local file as a region: mapped, or read by position.

use std::fs::{self, File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use bytes::Bytes;

use super::{ByteSource, Options, Region};
use crate::{Error, ErrorKind, Result, ResultExt};

/// How a file is held.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Mapped,
    Open,
    /// Opened anew for each read, for a model with more files than a process may hold.
    Reopened,
}

/// Enough about a file to tell later whether it has changed.
#[derive(Clone, Debug)]
pub(super) struct Stamp {
    pub path: PathBuf,
    pub len: u64,
    modified: Option<SystemTime>,
    /// The same under every name that the file has, where the system tells.
    pub identity: Option<(u64, u64)>,
}

impl Stamp {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = Some((metadata.dev(), metadata.ino()));
        #[cfg(not(unix))]
        let identity = None;
        Self { path, len: metadata.len(), modified: metadata.modified().ok(), identity }
    }

    fn check(&self, now: io::Result<Metadata>) -> Result<()> {
        let facts = |stamp: &Self| (stamp.len, stamp.modified, stamp.identity);
        match now {
            Ok(now) if facts(&Self::new(PathBuf::new(), &now)) == facts(self) => Ok(()),
            _ => Err(ErrorKind::Changed.into()),
        }
    }

    pub fn check_path(&self) -> Result<()> {
        self.check(fs::metadata(&self.path)).in_file(self.path.display())
    }
}

impl Region {
    /// All of a local file: mapped, or read by position if [`Options::memory_map`] is off.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Region> {
        Ok(open(path.as_ref(), if options.memory_map { Access::Mapped } else { Access::Open })?.0)
    }

    /// As [`open`](Self::open), for a file that is open already and need have no path. Errors call it `name`.
    pub fn from_file(name: &str, file: File, options: &Options) -> Result<Region> {
        let stamp = Stamp::new(name.into(), &file.metadata().in_file(name)?);
        Ok(match options.memory_map.then(|| map(&file)) {
            Some(Ok(map)) => Region::mapped(name, map, Descriptor::keep(file, stamp.len)),
            _ => Region::new(name, Positioned { file: Some(file), stamp }),
        })
    }
}

pub(super) fn open(path: &Path, access: Access) -> Result<(Region, Stamp)> {
    let name = path.to_string_lossy();
    let open = || {
        // Checked first, because opening a pipe waits for its writer.
        if !fs::metadata(path)?.is_file() {
            return Err(Error::unsupported("not a regular file"));
        }
        let file = File::open(path)?;
        let stamp = Stamp::new(std::path::absolute(path)?, &file.metadata()?);
        let positioned = |file| Region::new(&name, Positioned { file, stamp: stamp.clone() });
        let region = match access {
            // Some file systems cannot map, and the address space may be capped.
            Access::Mapped => match map(&file) {
                Ok(map) => Region::mapped(&name, map, Descriptor::keep(file, stamp.len)),
                Err(_) => positioned(Some(file)),
            },
            Access::Open => positioned(Some(file)),
            Access::Reopened => positioned(None),
        };
        Ok((region, stamp))
    };
    open().in_file(&name)
}

#[allow(unsafe_code)]
fn map(file: &File) -> io::Result<Bytes> {
    // SAFETY: the map is read-only, and stays valid while no one shortens or rewrites the file.
    // `Options::memory_map` documents that assumption, and turns maps off where it cannot be made.
    unsafe { memmap2::Mmap::map(file) }.map(Bytes::from_owner)
}

/// A mapped file, kept open. A long copy is faster by position than by faulting the map's pages in
/// and dropping them again, and leaves them out of the process's resident memory.
pub(super) struct Descriptor(File);

static DESCRIPTORS: AtomicUsize = AtomicUsize::new(0);

impl Descriptor {
    /// In the whole process, which may have only 256.
    const MOST: usize = 32;
    const LONG_COPY: usize = 64 << 10;

    fn keep(file: File, len: u64) -> Option<Self> {
        let one_more = |count| (count < Self::MOST).then_some(count + 1);
        let is_kept = len >= 16 * Self::LONG_COPY as u64
            && DESCRIPTORS.try_update(Relaxed, Relaxed, one_more).is_ok();
        is_kept.then(|| Self(file))
    }

    /// Reads, unless the copy is too short to be worth a system call.
    pub fn read_if_long(&self, offset: u64, out: &mut [u8]) -> Option<Result<()>> {
        let explain = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => ErrorKind::Changed.into(),
            _ => error.into(),
        };
        (out.len() >= Self::LONG_COPY).then(|| read_exact_at(&self.0, offset, out).map_err(explain))
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        DESCRIPTORS.fetch_sub(1, Relaxed);
    }
}

struct Positioned {
    file: Option<File>,
    stamp: Stamp,
}

impl ByteSource for Positioned {
    fn size(&self) -> u64 {
        self.stamp.len
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let mut read = |file: &File| {
            let outcome = read_exact_at(file, offset, out);
            self.stamp.check(file.metadata())?;
            Ok(outcome?)
        };
        match &self.file {
            Some(file) => read(file),
            None => read(&File::open(&self.stamp.path)?),
        }
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, out: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, offset: u64, out: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < out.len() {
        match std::os::windows::fs::FileExt::seek_read(
            file,
            &mut out[done..],
            offset + done as u64,
        )? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => done += read,
        }
    }
    Ok(())
}
