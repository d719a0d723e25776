//! A folder on disk, from which no path and no link leads out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::file::{self, Access, Stamp};
use super::{Entry, Folder, Options, Region, normalize_path};
use crate::{ErrorKind, Result, ResultExt};

// Well under the usual limits of 65,530 maps and 256 descriptors for a process.
const MOST_MAPPED: usize = 4096;
const MOST_OPEN: usize = 64;

/// A folder on disk.
///
/// A symbolic link is followed only if it ends inside the folder, or in the blob store of the
/// Hugging Face cache that the folder is a snapshot of.
///
/// ```
/// use tensorhold_tensor::{Folder, LocalFolder, Options};
///
/// let folder = LocalFolder::new(env!("CARGO_MANIFEST_DIR"), &Options::default());
/// assert!(folder.open("src/lib.rs")?.len() > 0);
/// assert!(folder.open("../../Cargo.toml").is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub struct LocalFolder {
    root: PathBuf,
    memory_map: bool,
    /// The file that the user named. If it is a link, its target's neighbours may be read too.
    given: Option<PathBuf>,
    reachable: OnceLock<Vec<PathBuf>>,
    opened: Mutex<BTreeMap<String, (Region, Stamp)>>,
}

impl LocalFolder {
    /// The folder at `root`. Nothing is read yet.
    pub fn new(root: impl Into<PathBuf>, options: &Options) -> Self {
        Self {
            root: root.into(),
            memory_map: options.memory_map,
            given: None,
            reachable: OnceLock::new(),
            opened: Mutex::default(),
        }
    }

    /// The file that the user named, wherever a link takes it, and the folder that it was named in.
    pub(super) fn around(path: &Path, name: &str, options: &Options) -> Result<(Region, Self)> {
        let folder =
            Self { given: Some(path.into()), ..Self::new(path.parent().unwrap_or(path), options) };
        Ok((folder.open_once(name.to_owned(), |_| Ok(path.into()))?, folder))
    }

    fn opened(&self) -> MutexGuard<'_, BTreeMap<String, (Region, Stamp)>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open_once(
        &self,
        name: String,
        locate: impl FnOnce(&str) -> Result<PathBuf>,
    ) -> Result<Region> {
        let mut opened = self.opened();
        if let Some((region, _)) = opened.get(&name) {
            return Ok(region.clone());
        }
        let access = match self.memory_map {
            true if opened.len() < MOST_MAPPED => Access::Mapped,
            false if opened.len() < MOST_OPEN => Access::Open,
            _ => Access::Reopened,
        };
        let (region, stamp) = file::open(&locate(&name)?, access)?;
        opened.insert(name, (region.clone(), stamp));
        Ok(region)
    }

    /// Where a normalized path is on disk, if it is there and stays inside.
    fn locate(&self, relative: &str) -> Result<PathBuf> {
        let mut path = self.root.join(relative);
        if !path.exists() {
            path = self.in_other_case(relative).unwrap_or(path);
        }
        let target = canonical(&path).in_file(path.display())?;
        if !self.reachable().iter().any(|folder| target.starts_with(folder)) {
            return Err(ErrorKind::OutsideFolder).in_file(path.display());
        }
        Ok(path)
    }

    /// The one file that a file system which ignores case, where the model was saved, would open.
    fn in_other_case(&self, relative: &str) -> Option<PathBuf> {
        relative.split('/').try_fold(self.root.clone(), |folder, part| {
            let names =
                fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
            let matches: Vec<_> = names.filter(|name| name.eq_ignore_ascii_case(part)).collect();
            (matches.len() == 1).then(|| folder.join(&matches[0]))
        })
    }

    fn reachable(&self) -> &[PathBuf] {
        self.reachable.get_or_init(|| {
            let Ok(root) = canonical(&self.root) else { return Vec::new() };
            let beside_given =
                self.given.as_ref().and_then(|given| Some(canonical(given).ok()?.parent()?.into()));
            // The cache is `<cache>/<repository>/snapshots/<revision>/…`, with blobs in either.
            let repository = root
                .ancestors()
                .skip(1)
                .find(|folder| folder.ends_with("snapshots"))
                .and_then(Path::parent);
            let stores =
                repository.into_iter().flat_map(|repository| repository.ancestors().take(2));
            let mut reachable: Vec<_> =
                stores.map(|store| store.join("blobs")).chain(beside_given).collect();
            reachable.push(root);
            reachable
        })
    }
}

/// The parent of a bare file name is the empty path, which the system does not know.
fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    Path::new(".").join(path).canonicalize()
}

impl Folder for LocalFolder {
    fn open(&self, path: &str) -> Result<Region> {
        self.open_once(normalize_path(path)?, |path| self.locate(path))
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let folder = self.locate(&normalize_path(path)?)?;
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder.join(".")).in_file(folder.display())? {
            let entry = entry.in_file(folder.display())?;
            let name = entry.file_name().to_string_lossy().into_owned();
            // A dangling link is listed as an empty file, so that opening it says what is wrong.
            let size = match fs::metadata(entry.path()) {
                Ok(target) if target.is_dir() && entry.path().is_symlink() => {
                    let here = canonical(&folder).in_file(folder.display())?;
                    if canonical(&entry.path()).is_ok_and(|target| here.starts_with(target)) {
                        // It leads back up, to nothing new.
                        continue;
                    }
                    // One link is followed. A second is listed as a file, so that no walk runs in circles.
                    let mut way = folder.ancestors().take_while(|&step| step != self.root);
                    way.any(Path::is_symlink).then_some(0)
                }
                Ok(target) if target.is_dir() => None,
                target => Some(target.map_or(0, |target| target.len())),
            };
            entries.push(Entry { name, size });
        }
        entries.sort();
        Ok(entries)
    }

    fn bytes_opened(&self) -> u64 {
        // A model could name one file in a thousand spellings, to earn the right to expand.
        let (opened, mut seen) = (self.opened(), BTreeSet::new());
        let stamps = opened.values().map(|(_, stamp)| stamp);
        let distinct = stamps.filter(|stamp| stamp.identity.is_none_or(|it| seen.insert(it)));
        distinct.fold(0, |sum, stamp| sum.saturating_add(stamp.len))
    }

    fn paths_opened(&self) -> Vec<PathBuf> {
        self.opened().values().map(|(_, stamp)| stamp.path.clone()).collect()
    }

    fn check_unchanged(&self) -> Result<()> {
        self.opened().values().try_for_each(|(_, stamp)| stamp.check_path())
    }
}
