//! What works on any [`Folder`], be it an archive or on disk.

use std::path::PathBuf;
use std::sync::Arc;

use tensorhold_tensor::{Entry, Folder, Limits, Region, Result, normalize_path};

/// Whether a file or folder of this name is one that macOS scatters among a user's.
pub(crate) fn is_litter(name: &str) -> bool {
    name.starts_with("._") || matches!(name, "__MACOSX" | ".DS_Store")
}

/// A part of a folder, as a folder of its own.
///
/// ```
/// use std::sync::Arc;
/// use tensorhold_archive::Subfolder;
/// use tensorhold_tensor::{Folder, LocalFolder, Options};
///
/// let package = Arc::new(LocalFolder::new(env!("CARGO_MANIFEST_DIR"), &Options::default()));
/// let sources = Subfolder::new(package, "src");
/// assert!(sources.open("lib.rs").is_ok());
/// assert!(sources.open("../Cargo.toml").is_err());
/// ```
#[derive(Clone)]
pub struct Subfolder {
    parent: Arc<dyn Folder>,
    path: String,
}

impl Subfolder {
    /// The folder at `path` in `parent`; with an empty path, `parent` itself.
    pub fn new(parent: Arc<dyn Folder>, path: &str) -> Self {
        Self { parent, path: path.to_owned() }
    }

    fn in_parent(&self, path: &str) -> Result<String> {
        Ok(join(&self.path, &normalize_path(path)?))
    }
}

impl Folder for Subfolder {
    fn open(&self, path: &str) -> Result<Region> {
        self.parent.open(&self.in_parent(path)?)
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        self.parent.list(&self.in_parent(path)?)
    }

    fn bytes_opened(&self) -> u64 {
        self.parent.bytes_opened()
    }

    fn paths_opened(&self) -> Vec<PathBuf> {
        self.parent.paths_opened()
    }

    fn check_unchanged(&self) -> Result<()> {
        self.parent.check_unchanged()
    }
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The path and the bytes of each file at any depth, but for those whose own path, or whose
/// folder's, `wanted` declines. A file is opened when it is first read.
///
/// ```
/// use std::sync::Arc;
/// use tensorhold_tensor::{Folder, LocalFolder, Options};
///
/// let options = Options::default();
/// let package: Arc<dyn Folder> = Arc::new(LocalFolder::new(env!("CARGO_MANIFEST_DIR"), &options));
/// let files = tensorhold_archive::all_files(&package, &options.limits, |path| path.starts_with("src"))?;
/// assert!(files.iter().any(|(path, _)| path == "src/lib.rs"));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn all_files(
    folder: &Arc<dyn Folder>,
    limits: &Limits,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Region)>> {
    let mut files = Vec::new();
    let mut pending = vec![(String::new(), 0)];
    while let Some((parent, depth)) = pending.pop() {
        limits.check_depth("folders", depth)?;
        for Entry { name, size } in folder.list(&parent)? {
            let path = join(&parent, &name);
            match size {
                _ if is_litter(&name) || !wanted(&path) => {}
                Some(size) => files.push((path.clone(), unopened(folder, path, size))),
                None => pending.push((path, depth + 1)),
            }
        }
    }
    files.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(files)
}

/// A listed file, to be opened when it is first read.
pub(crate) fn unopened(folder: &Arc<dyn Folder>, path: String, size: u64) -> Region {
    if size == 0 {
        // No read would ever show that this is a broken link.
        return folder.open(&path).unwrap_or_else(|error| Region::failing(0, error));
    }
    let folder = folder.clone();
    Region::lazy(size, move || folder.open(&path))
}
