//! A range of bytes, wherever they are.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::{ByteSource, RegionReader};
use crate::{Error, Result, ResultExt, load};

/// A cheap handle to a range of bytes: in a map, in memory, or behind a [`ByteSource`].
///
/// ```
/// use tensorhold_tensor::Region;
///
/// let region = Region::from(b"hello, world".to_vec());
/// let word = region.slice(7, 5)?;
/// assert_eq!(word.as_slice(), Some(&b"world"[..]));
/// assert!(region.slice(7, 6).is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Region {
    source: Arc<Source>,
    offset: u64,
    len: u64,
}

struct Source {
    name: Box<str>,
    backing: Backing,
    is_distant: bool,
}

enum Backing {
    Memory(Bytes),
    Positioned(Box<dyn ByteSource>),
    Lazy(OnceLock<Result<Region>>, Box<dyn Fn() -> Result<Region> + Send + Sync>),
    Guarded(Region, Box<dyn Fn() -> Result<()> + Send + Sync>),
}

/// What a region comes down to once every lazy step is taken.
enum Resolved<'a> {
    Memory(&'a Bytes),
    Positioned(&'a dyn ByteSource, &'a str),
}

impl Region {
    fn whole(name: &str, len: u64, backing: Backing) -> Self {
        let is_distant = match &backing {
            Backing::Positioned(source) => source.is_distant(),
            Backing::Guarded(inner, _) => inner.is_distant(),
            _ => false,
        };
        Self { source: Arc::new(Source { name: name.into(), backing, is_distant }), offset: 0, len }
    }

    /// All of a source. Its errors are said to be in the file `name`, unless that is empty.
    pub fn new(name: &str, source: impl ByteSource) -> Self {
        Self::whole(name, source.size(), Backing::Positioned(Box::new(source)))
    }

    /// Bytes in memory, under the name of the file that they are.
    pub fn in_memory(name: &str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self::whole(name, bytes.len() as u64, Backing::Memory(bytes))
    }

    /// A region of `len` bytes that `find` locates or makes when it is first read. The outcome is kept.
    pub fn lazy(len: u64, find: impl Fn() -> Result<Region> + Send + Sync + 'static) -> Self {
        Self::whole(
            "",
            len,
            Backing::Lazy(OnceLock::new(), Box::new(move || find()?.slice(0, len))),
        )
    }

    /// As [`lazy`](Self::lazy), for a part of this region, which `find` is given.
    pub fn lazy_part(
        &self,
        len: u64,
        find: impl Fn(&Region) -> Result<Region> + Send + Sync + 'static,
    ) -> Self {
        let whole = self.clone();
        let mut part = Self::lazy(len, move || find(&whole));
        if let Some(source) = Arc::get_mut(&mut part.source) {
            source.is_distant = self.is_distant();
        }
        part
    }

    /// The same bytes, given out only if `check` passes. It is called before every access, on the
    /// reading thread, so it should remember its outcome.
    pub fn guarded(&self, check: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        Self::whole(self.name(), self.len, Backing::Guarded(self.clone(), Box::new(check)))
    }

    /// A region of `len` bytes that gives `error` whenever it is read.
    pub fn failing(len: u64, error: Error) -> Self {
        Self::whole(
            "",
            len,
            Backing::Lazy(Err(error).into(), Box::new(|| unreachable!("the outcome is set"))),
        )
    }

    /// The name of the file that holds the bytes, or an empty string.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The length in bytes.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The error that reading is already known to give. This reads nothing.
    pub fn fault(&self) -> Option<&Error> {
        match &self.source.backing {
            Backing::Lazy(outcome, _) => outcome.get()?.as_ref().map_or_else(Some, Region::fault),
            Backing::Guarded(inner, _) => inner.fault(),
            _ => None,
        }
    }

    /// See [`ByteSource::is_stream`]. This reads nothing.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(&self.source.backing, Backing::Positioned(source) if source.is_stream())
    }

    /// See [`ByteSource::is_distant`].
    pub(crate) fn is_distant(&self) -> bool {
        self.source.is_distant
    }

    /// A part of this region, or a [`Truncated`](crate::ErrorKind::Truncated) error.
    pub fn slice(&self, offset: u64, len: u64) -> Result<Region> {
        self.check_range(offset, len)?;
        Ok(Self { source: self.source.clone(), offset: self.offset + offset, len })
    }

    /// The first `len` bytes, or all of them if there are fewer.
    pub fn head(&self, len: u64) -> Region {
        Self { len: len.min(self.len), ..self.clone() }
    }

    /// The bytes, if they are in memory or in a map.
    pub fn as_slice(&self) -> Option<&[u8]> {
        match self.resolve().ok()? {
            (Resolved::Memory(bytes), offset) => {
                Some(&bytes[offset as usize..][..self.len as usize])
            }
            (Resolved::Positioned(..), _) => None,
        }
    }

    /// The bytes: shared if they are in memory or in a map, else read into a new buffer.
    pub fn to_bytes(&self) -> Result<Bytes> {
        if let (Resolved::Memory(bytes), offset) = self.resolve()? {
            return Ok(bytes.slice(offset as usize..(offset + self.len) as usize));
        }
        let mut bytes = load::zeroed(self.len)?;
        self.read_at(0, &mut bytes)?;
        Ok(bytes.into())
    }

    /// The `len` bytes at `offset`: borrowed if they are in memory or in a map, else read into `scratch`.
    pub fn view<'a>(
        &'a self,
        offset: u64,
        len: usize,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        self.check_range(offset, len as u64)?;
        if let Some(bytes) = self.as_slice() {
            return Ok(&bytes[offset as usize..][..len]);
        }
        if scratch.len() < len {
            *scratch = load::zeroed(len as u64)?;
        }
        self.read_at(offset, &mut scratch[..len])?;
        Ok(&scratch[..len])
    }

    /// The `N` bytes at `offset`.
    pub fn read_array<const N: usize>(&self, offset: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills `out` from `offset` on.
    pub fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.check_range(offset, out.len() as u64)?;
        match self.resolve()? {
            (Resolved::Memory(bytes), base) => {
                out.copy_from_slice(&bytes[(base + offset) as usize..][..out.len()])
            }
            (Resolved::Positioned(source, name), base) => {
                read_unaligned(source, base + offset, out).in_file(name)?
            }
        }
        Ok(())
    }

    /// Fills `out` with the `run_len` bytes at each of `starts`, which the caller has checked.
    pub(crate) fn read_runs(
        &self,
        mut starts: Vec<u64>,
        run_len: usize,
        out: &mut [u8],
    ) -> Result<()> {
        if let (Resolved::Positioned(source, name), base) = self.resolve()? {
            let unit = source.unit() as u64;
            if (run_len as u64).is_multiple_of(unit)
                && starts.iter().all(|at| (base + at).is_multiple_of(unit))
            {
                starts.iter_mut().for_each(|start| *start += base);
                return source.read_runs(&starts, run_len, out).in_file(name);
            }
        }
        starts
            .iter()
            .zip(out.chunks_exact_mut(run_len))
            .try_for_each(|(&start, run)| self.read_at(start, run))
    }

    /// An [`io::Read`](std::io::Read) and [`io::Seek`](std::io::Seek) over the bytes.
    pub fn reader(&self) -> RegionReader {
        RegionReader::new(self.clone())
    }

    fn check_range(&self, offset: u64, len: u64) -> Result<()> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(()),
            end => Err(Error::truncated(end.unwrap_or(u64::MAX), self.len)),
        }
    }

    fn resolve(&self) -> Result<(Resolved<'_>, u64)> {
        match &self.source.backing {
            Backing::Memory(bytes) => Ok((Resolved::Memory(bytes), self.offset)),
            Backing::Positioned(source) => {
                Ok((Resolved::Positioned(&**source, self.name()), self.offset))
            }
            Backing::Guarded(inner, check) => {
                let (resolved, base) = check().and_then(|()| inner.resolve())?;
                Ok((resolved, base + self.offset))
            }
            Backing::Lazy(outcome, find) => {
                let (resolved, base) =
                    outcome.get_or_init(find).as_ref().map_err(Error::clone)?.resolve()?;
                Ok((resolved, base + self.offset))
            }
        }
    }
}

/// Reads any range from a source that serves whole units only.
fn read_unaligned(source: &dyn ByteSource, mut offset: u64, mut out: &mut [u8]) -> Result<()> {
    let unit = source.unit();
    while !out.is_empty() {
        let skip = (offset % unit as u64) as usize;
        let mut done = out.len() / unit * unit;
        if skip == 0 && done > 0 {
            source.read_at(offset, &mut out[..done])?;
        } else {
            let start = offset - skip as u64;
            let mut whole = vec![0; (source.size() - start).min(unit as u64) as usize];
            source.read_at(start, &mut whole)?;
            done = out.len().min(whole.len() - skip);
            out[..done].copy_from_slice(&whole[skip..][..done]);
        }
        offset += done as u64;
        out = &mut out[done..];
    }
    Ok(())
}

impl From<Bytes> for Region {
    fn from(bytes: Bytes) -> Self {
        Self::in_memory("", bytes)
    }
}

impl From<Vec<u8>> for Region {
    fn from(bytes: Vec<u8>) -> Self {
        Self::in_memory("", bytes)
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Region({:?}, {}..{})", self.name(), self.offset, self.offset + self.len)
    }
}
