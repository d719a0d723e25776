//! A range of bytes, wherever they are.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::file::Descriptor;
use super::{ByteSource, RegionReader, Stretch};
use crate::{Error, Result, ResultExt, load};

/// The room that is allowed for the header of a [`Region::lazy_part`]. A longer one costs a request.
pub(super) const USUAL_HEADER: u64 = 256;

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
    len: u64,
    backing: Backing,
}

enum Backing {
    /// With its file, if it is a map.
    Memory(Bytes, Option<Descriptor>),
    Positioned(Box<dyn ByteSource>),
    Lazy(OnceLock<Result<Region>>, Finder),
    Guarded(Region, Box<dyn Fn() -> Result<()> + Send + Sync>),
}

/// How a lazy region is found.
enum Finder {
    Anywhere(Box<dyn Fn() -> Result<Region> + Send + Sync>),
    /// After a short header at the start of this region.
    Within(Region, Box<FindWithin>),
}

type FindWithin = dyn Fn(&Region) -> Result<Region> + Send + Sync;

/// What a region comes down to once every lazy step is taken.
enum Resolved<'a> {
    Memory(&'a Bytes, Option<&'a Descriptor>),
    Positioned(&'a dyn ByteSource),
}

impl Region {
    fn whole(name: &str, len: u64, backing: Backing) -> Self {
        Self { source: Arc::new(Source { name: name.into(), len, backing }), offset: 0, len }
    }

    /// All of a source. Its errors are said to be in the file `name`, unless that is empty.
    pub fn new(name: &str, source: impl ByteSource) -> Self {
        Self::whole(name, source.size(), Backing::Positioned(Box::new(source)))
    }

    /// Bytes in memory, under the name of the file that they are.
    pub fn in_memory(name: &str, bytes: impl Into<Bytes>) -> Self {
        Self::mapped(name, bytes.into(), None)
    }

    pub(super) fn mapped(name: &str, bytes: Bytes, file: Option<Descriptor>) -> Self {
        Self::whole(name, bytes.len() as u64, Backing::Memory(bytes, file))
    }

    /// A region of `len` bytes that `find` locates or makes when it is first read. The outcome is kept.
    pub fn lazy(len: u64, find: impl Fn() -> Result<Region> + Send + Sync + 'static) -> Self {
        Self::whole("", len, Backing::Lazy(OnceLock::new(), Finder::Anywhere(Box::new(find))))
    }

    /// As [`lazy`](Self::lazy), for the bytes that follow a short header at the start of this
    /// region, which `find` is given.
    pub fn lazy_part(
        self,
        len: u64,
        find: impl Fn(&Region) -> Result<Region> + Send + Sync + 'static,
    ) -> Self {
        Self::whole("", len, Backing::Lazy(OnceLock::new(), Finder::Within(self, Box::new(find))))
    }

    /// The same bytes, given out only if `check` passes. It is called before every access, on the
    /// reading thread, so it should remember its outcome.
    pub fn guarded(&self, check: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        Self::whole(self.name(), self.len, Backing::Guarded(self.clone(), Box::new(check)))
    }

    /// A region of `len` bytes that gives `error` whenever it is read.
    pub fn failing(len: u64, error: Error) -> Self {
        let never = Finder::Anywhere(Box::new(|| unreachable!("the outcome is set")));
        Self::whole("", len, Backing::Lazy(Err(error).into(), never))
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
        self.stretch(0..0).is_some()
    }

    /// About where a range of this region lies in a distant source. This reads nothing.
    pub(crate) fn stretch(&self, range: Range<u64>) -> Option<Stretch<'_>> {
        let range = self.offset + range.start..self.offset + range.end;
        match &self.source.backing {
            Backing::Positioned(source) if source.is_distant() => {
                Some(Stretch { source: &**source, range })
            }
            Backing::Lazy(outcome, finder) => match (outcome.get(), finder) {
                (Some(found), _) => found.as_ref().ok()?.stretch(range),
                (None, Finder::Within(around, _)) => {
                    around.stretch(range.start..around.len.min(range.end + USUAL_HEADER))
                }
                (None, Finder::Anywhere(_)) => None,
            },
            _ => None,
        }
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
        let (Resolved::Memory(bytes, _), _, offset) = self.resolve().ok()? else { return None };
        Some(&bytes[offset as usize..][..self.len as usize])
    }

    /// The bytes: shared if they are in memory or in a map, else read into a new buffer.
    pub fn to_bytes(&self) -> Result<Bytes> {
        if let (Resolved::Memory(bytes, _), _, offset) = self.resolve()? {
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
            (Resolved::Memory(bytes, file), name, base) => {
                let start = base + offset;
                match file.and_then(|file| file.read_if_long(start, out)) {
                    Some(outcome) => outcome.in_file(name)?,
                    None => out.copy_from_slice(&bytes[start as usize..][..out.len()]),
                }
            }
            (Resolved::Positioned(source), name, base) => {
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
        if let (Resolved::Positioned(source), name, base) = self.resolve()? {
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

    /// With the name of the file, and where this region starts in it.
    fn resolve(&self) -> Result<(Resolved<'_>, &str, u64)> {
        match &self.source.backing {
            Backing::Memory(bytes, file) => {
                Ok((Resolved::Memory(bytes, file.as_ref()), self.name(), self.offset))
            }
            Backing::Positioned(source) => {
                Ok((Resolved::Positioned(&**source), self.name(), self.offset))
            }
            Backing::Guarded(inner, check) => {
                let (resolved, name, base) = check().and_then(|()| inner.resolve())?;
                Ok((resolved, name, base + self.offset))
            }
            Backing::Lazy(outcome, finder) => {
                let find = || match finder {
                    Finder::Anywhere(find) => find()?.slice(0, self.source.len),
                    Finder::Within(around, find) => find(around)?.slice(0, self.source.len),
                };
                let (resolved, name, base) =
                    outcome.get_or_init(find).as_ref().map_err(Error::clone)?.resolve()?;
                Ok((resolved, name, base + self.offset))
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
