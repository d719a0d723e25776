//! Named regions: a folder on disk, an archive, or a prefix in a store.

use std::path::PathBuf;

use super::Region;
use crate::{Error, ErrorKind, Result};

/// A file or a subfolder in a [`Folder`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Its name, without the folder's path.
    pub name: String,
    /// Its size in bytes; `None` for a subfolder.
    pub size: Option<u64>,
}

/// Files by relative path, with `/` between the parts. Nothing outside can be reached through it.
///
/// See [`LocalFolder`](super::LocalFolder) for an example.
pub trait Folder: Send + Sync {
    /// A file's bytes, or a [`Missing`](ErrorKind::Missing) error that names it.
    fn open(&self, path: &str) -> Result<Region>;

    /// What is directly in the subfolder `path` (empty for the folder itself), sorted by name.
    fn list(&self, path: &str) -> Result<Vec<Entry>>;

    /// The total size of the files opened so far, as they are stored.
    fn bytes_opened(&self) -> u64 {
        0
    }

    /// The local files opened so far.
    fn paths_opened(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Fails if a file has changed since it was opened.
    fn check_unchanged(&self) -> Result<()> {
        Ok(())
    }
}

/// A path from a file in its plain form: `/` for `\`, and no `.`, `..` or empty parts.
///
/// A path that is absolute or climbs out of its folder is refused.
///
/// ```
/// use tensorhold_tensor::normalize_path;
///
/// assert_eq!(normalize_path(r"./data\weights.bin")?, "data/weights.bin");
/// assert!(normalize_path("data/../../secret").is_err());
/// assert!(normalize_path("/etc/passwd").is_err());
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn normalize_path(path: &str) -> Result<String> {
    let outside = || Error::from(ErrorKind::OutsideFolder).in_member(path);
    if matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
    {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
