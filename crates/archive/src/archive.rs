//! An archive's table of members, whatever its kind.

use std::sync::OnceLock;

use indexmap::IndexMap;
use tensorhold_tensor::{
    Entry, Error, ErrorKind, Folder, Limits, Options, Placeholder, Region, Result, normalize_path,
};

use crate::folders::is_litter;
use crate::{gzip, tar, zip};

const MEMBER_LIST: &str = "the archive's list of members";
/// What a member counts for in that list, beside its name.
const MEMBER_COST: u64 = 96;

/// The kinds of archive that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArchiveKind {
    /// A tar in the ustar, GNU or PAX form.
    Tar,
    /// A gzip stream, which must hold a tar.
    GzippedTar,
    /// A zip or zip64.
    Zip,
}

impl ArchiveKind {
    /// The kind that a file's first bytes announce.
    pub fn of(file: &Region) -> Result<Option<Self>> {
        let head = file.head(512).to_bytes()?;
        Ok(match head[..] {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1f, 0x8b, 8, ..] => Some(Self::GzippedTar),
            _ if head.get(257..262) == Some(b"ustar") => Some(Self::Tar),
            _ => None,
        })
    }
}

/// The files in an archive, by their paths. See the [crate's example](crate).
///
/// Paths have `/` between their parts, and no `./` in front. What macOS adds (`._*`, `__MACOSX/`,
/// `.DS_Store`) is left out. A link stands for the member that it points to, and never for a file
/// outside the archive.
///
/// A gzipped tar is inflated when it is opened, and a zip's deflated member when it is first read.
/// Large ones go to a file in the system's temporary folder that has no name, and so does not
/// outlive the process, however that ends.
#[derive(Clone, Debug, Default)]
pub struct Archive {
    members: IndexMap<String, Region, foldhash::fast::RandomState>,
    /// The members' indices in the order of their paths, for listing a folder.
    sorted: OnceLock<Vec<usize>>,
    warnings: Vec<String>,
    name_bytes: u64,
    /// A keyed zip's stored members again, each behind its checksum.
    pub(crate) verified: foldhash::HashMap<String, Region>,
}

impl Archive {
    /// Lists an archive of any [kind](ArchiveKind).
    pub fn read(file: &Region, options: &Options) -> Result<Self> {
        match ArchiveKind::of(file)? {
            Some(ArchiveKind::Tar) => tar::read(file, &options.limits),
            Some(ArchiveKind::GzippedTar) => {
                tar::read(&gzip::inflate(file, options)?, &options.limits)
            }
            Some(ArchiveKind::Zip) => Self::read_zip(file, options),
            None => {
                Placeholder::refuse(file)?;
                Err(ErrorKind::NotAModel("not a tar or a zip archive".into()).into())
            }
        }
    }

    /// Lists a zip, reading nothing but its central directory.
    pub fn read_zip(file: &Region, options: &Options) -> Result<Self> {
        zip::read(file, options, zip::Names::Paths)
    }

    /// As [`read_zip`](Self::read_zip), for a zip whose names are keys and not paths, as an `.npz`'s
    /// are: every member is kept, under exactly the name that it has.
    pub fn read_keyed_zip(file: &Region, options: &Options) -> Result<Self> {
        zip::read(file, options, zip::Names::Keys)
    }

    /// A member of a [keyed zip](Self::read_keyed_zip), whose checksum is verified before any of it is read.
    pub fn get_verified(&self, name: &str) -> Option<&Region> {
        self.verified.get(name).or_else(|| self.get(name))
    }

    /// Each file's path and bytes, in the archive's order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = (&str, &Region)> {
        self.members.iter().map(|(path, bytes)| (path.as_str(), bytes))
    }

    /// The file at exactly this path.
    pub fn get(&self, path: &str) -> Option<&Region> {
        self.members.get(path)
    }

    /// A line for each member that was left out because its path leads outside the archive.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The members whose paths are not before `first`, in the order of their paths.
    fn sorted_from(&self, first: &str) -> impl Iterator<Item = (&str, &Region)> {
        let path = |index: usize| self.members.get_index(index).map(|(path, _)| path.as_str());
        let sorted = self.sorted.get_or_init(|| {
            let mut indices = Vec::from_iter(0..self.members.len());
            indices.sort_unstable_by_key(|&index| path(index));
            indices
        });
        let start = sorted.partition_point(|&index| path(index) < Some(first));
        sorted[start..]
            .iter()
            .filter_map(|&index| self.members.get_index(index))
            .map(|(path, bytes)| (path.as_str(), bytes))
    }

    /// An archive with room for so many members.
    pub(crate) fn with_capacity(count: u64, limits: &Limits) -> Result<Self> {
        limits.check_header(MEMBER_LIST, count.saturating_mul(MEMBER_COST))?;
        let members = IndexMap::with_capacity_and_hasher(count as usize, Default::default());
        Ok(Self { members, ..Self::default() })
    }

    /// The path under which a stored name is listed, or `None` if it is left out.
    pub(crate) fn admit(&mut self, name: &str, limits: &Limits) -> Result<Option<String>> {
        self.charge(name, limits)?;
        // As `tar` does, take an absolute path to start at the top of the archive.
        match normalize_path(name.trim_start_matches('/')) {
            Ok(path) if path.is_empty() || path.split('/').any(is_litter) => Ok(None),
            Ok(path) => Ok(Some(path)),
            Err(_) => {
                self.warnings.push(format!(
                    "the member \"{name}\" is left out: its path leads outside the archive"
                ));
                Ok(None)
            }
        }
    }

    /// Counts a name that is kept in memory against the limit.
    pub(crate) fn charge(&mut self, name: &str, limits: &Limits) -> Result<()> {
        self.name_bytes += name.len() as u64 + MEMBER_COST;
        limits.check_header(MEMBER_LIST, self.name_bytes)
    }

    /// Adds a member, and gives the one that it replaces.
    pub(crate) fn insert(&mut self, path: String, bytes: Region) -> Option<Region> {
        self.members.insert(path, bytes)
    }
}

impl Folder for Archive {
    fn open(&self, path: &str) -> Result<Region> {
        let member = self.get(&normalize_path(path)?).cloned();
        member.ok_or_else(|| Error::from(ErrorKind::Missing).in_member(path))
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let mut prefix = normalize_path(path)?;
        if !prefix.is_empty() {
            prefix.push('/');
        }
        let mut entries: Vec<Entry> = Vec::new();
        for (member, bytes) in self.sorted_from(&prefix) {
            let Some(rest) = member.strip_prefix(&prefix) else { break };
            let (name, size) = match rest.split_once('/') {
                Some((subfolder, _)) => (subfolder, None),
                None => (rest, Some(bytes.len())),
            };
            if entries.last().is_none_or(|last| last.name != name || last.size != size) {
                entries.push(Entry { name: name.to_owned(), size });
            }
        }
        if entries.is_empty() && !prefix.is_empty() {
            return Err(Error::from(ErrorKind::Missing).in_member(path));
        }
        entries.sort();
        Ok(entries)
    }
}
