//! Several files, and the options to open them by, in one input.
//!
//! The first byte holds the options. Files follow, each as [`MARK`], its name, a line break and its
//! bytes. The first file is the one to open; if its name is empty, the folder is opened.
//!
//! A mutation would nearly always break a container's offsets or checksums, so a case can give
//! the content alone: `a.pt!data.pkl` is a member of the zip `a.pt`, and `a.index!` is the one
//! block of the TensorFlow table `a.index`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tensorhold_tensor::{
    ByteSource, Entry, Error, ErrorKind, Folder, Input, Options, Region, Result, Threads,
    normalize_path,
};

use crate::containers;

/// What starts each file.
pub const MARK: &[u8] = b"\n@file ";

const BY_POSITION: u8 = 1;
const KEEP_GOING: u8 = 2;
const VERIFY: u8 = 4;
const DRAW: u8 = 8;

/// A name and its bytes.
pub type File = (String, Vec<u8>);

/// See the [module](self).
pub struct Case {
    /// The options, a bit each.
    pub flags: u8,
    /// The files.
    pub files: Vec<File>,
}

impl Case {
    /// The case that any bytes spell.
    pub fn parse(data: &[u8]) -> Self {
        let (&flags, mut rest) = data.split_first().unwrap_or((&0, &[]));
        let mut files = Vec::new();
        while let Some(file) = rest.get(MARK.len()..) {
            let end = containers::find(file, MARK).unwrap_or(file.len());
            let mut parts = file[..end].splitn(2, |&byte| byte == b'\n');
            let name = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
            files.push((name, parts.next().unwrap_or_default().to_vec()));
            rest = &file[end..];
        }
        Self { flags, files }
    }

    /// What [`parse`](Self::parse) reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let file = |(name, bytes): &File| [MARK, name.as_bytes(), b"\n", bytes].concat();
        [self.flags].into_iter().chain(self.files.iter().flat_map(file)).collect()
    }

    pub(crate) fn draws(&self) -> bool {
        self.flags & DRAW != 0
    }

    /// The files as the members of one zip, in which the first is named `first`.
    pub(crate) fn zipped(mut self, first: &str) -> Self {
        for (index, (name, _)) in self.files.iter_mut().enumerate() {
            *name = format!("model.pt!archive/{}", if index == 0 { first } else { &*name });
        }
        self
    }

    pub(crate) fn input(&self) -> Input {
        let region = |(name, bytes): File| {
            let region = match self.flags & BY_POSITION {
                0 => Region::in_memory(&name, bytes),
                _ => Region::new(&name, Positioned(bytes)),
            };
            (name, region)
        };
        let folder = Files(containers::pack(&self.files).into_iter().map(region).collect());
        let name = self.files.first().and_then(|(name, _)| name.split('!').next());
        let name = name.unwrap_or_default();
        let file = folder.0.get(name).filter(|_| !name.is_empty()).cloned();
        Input::new(name, file, Arc::new(folder), &self.options())
    }

    /// Limits so small that whatever is slow or large within them is a fault.
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.keep_going = self.flags & KEEP_GOING != 0;
        options.verify_checksums = self.flags & VERIFY != 0;
        options.threads = Threads::new(1);
        options.limits.max_header_bytes = 1 << 20;
        options.limits.max_expansion_bytes = 256 << 10;
        options.limits.max_expansion_ratio = 8;
        options
    }
}

/// Bytes that cannot be borrowed, as a file's are with maps off.
struct Positioned(Vec<u8>);

impl ByteSource for Positioned {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.0[offset as usize..][..out.len()]);
        Ok(())
    }
}

struct Files(BTreeMap<String, Region>);

impl Folder for Files {
    fn open(&self, path: &str) -> Result<Region> {
        let file = self.0.get(&normalize_path(path)?).cloned();
        file.ok_or_else(|| Error::from(ErrorKind::Missing).in_file(path))
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let prefix = normalize_path(path)? + "/";
        let entry = |(path, file): (&String, &Region)| {
            let rest = path.strip_prefix(prefix.trim_start_matches('/'))?;
            let (name, size) =
                rest.split_once('/').map_or((rest, Some(file.len())), |(name, _)| (name, None));
            // No folder on a disk lists these.
            let is_name = !matches!(name, "" | "." | "..") && !name.contains('\\');
            is_name.then(|| Entry { name: name.into(), size })
        };
        Ok(self.0.iter().filter_map(entry).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn bytes_opened(&self) -> u64 {
        self.0.values().map(Region::len).sum()
    }
}
