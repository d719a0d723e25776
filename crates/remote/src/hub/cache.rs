//! One repository's folder in the cache of Python's client.
//!
//! `hf-hub` can fill this too, but it stores whatever a download answers, an error page included.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tensorhold_tensor::{Result, ResultExt};

use super::address::Address;
use super::tree::Tree;

pub(super) struct Cache {
    root: PathBuf,
    locks: PathBuf,
}

/// Whether this can be a commit or a blob's name. Both come from the server, and become paths.
pub(super) fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

impl Cache {
    pub fn new(hub: &Path, address: &Address) -> Self {
        let name = format!("models--{}--{}", address.owner, address.name);
        Self { root: hub.join(&name), locks: hub.join(".locks").join(name) }
    }

    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.root.join("snapshots").join(commit)
    }

    /// The commit that a revision was last seen at.
    pub fn commit_of(&self, revision: &str) -> Option<String> {
        if is_hash(revision) {
            return Some(revision.into());
        }
        let text = fs::read_to_string(self.root.join("refs").join(revision)).ok()?;
        is_hash(text.trim()).then(|| text.trim().into())
    }

    pub fn remember(&self, revision: &str, commit: &str) -> Result<()> {
        if self.commit_of(revision).as_deref() == Some(commit) {
            return Ok(());
        }
        write_whole(&self.root.join("refs").join(revision), |file| {
            Ok(file.write_all(commit.as_bytes())?)
        })
    }

    pub fn tree(&self, commit: &str) -> Option<Tree> {
        Tree::parse(&fs::read(self.tree_path(commit)).ok()?)
    }

    pub fn keep_tree(&self, commit: &str, tree: &Tree) -> Result<()> {
        let json = serde_json::to_vec(tree).map_err(io::Error::from)?;
        // Python's client takes a repository without this folder for a broken one.
        fs::create_dir_all(self.root.join("snapshots"))?;
        write_whole(&self.tree_path(commit), |file| Ok(file.write_all(&json)?))
    }

    fn tree_path(&self, commit: &str) -> PathBuf {
        self.root.join("trees").join(format!("{commit}.json"))
    }

    /// Puts `path` into a snapshot, and calls `download` unless some snapshot has that content.
    pub fn add(
        &self,
        commit: &str,
        path: &str,
        hash: &str,
        download: impl FnOnce(&mut File) -> Result<()>,
    ) -> Result<()> {
        let (blob, pointer) =
            (self.root.join("blobs").join(hash), self.snapshot(commit).join(path));
        let lock = self.locks.join(format!("{hash}.lock"));
        // Of many workers that start together, one downloads and the others wait for it.
        let _held = create_parent(&lock)
            .and_then(|()| File::create(&lock))
            .inspect(|file| _ = file.lock())
            .in_file(lock.display())?;
        if pointer.exists() {
            return Ok(());
        }
        create_parent(&pointer).in_file(pointer.display())?;
        if !blob.exists() {
            remove_leftovers(&blob);
            write_whole(&blob, download)?;
        }
        let up = "../".repeat(path.split('/').count() + 1);
        // What is there leads to a blob that was deleted.
        let _ = fs::remove_file(&pointer);
        link(&blob, &format!("{up}blobs/{hash}"), &pointer).in_file(pointer.display())
    }
}

#[cfg(unix)]
fn link(blob: &Path, relative: &str, pointer: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(relative, pointer).or_else(|_| fs::rename(blob, pointer))
}

#[cfg(not(unix))]
fn link(blob: &Path, _: &str, pointer: &Path) -> io::Result<()> {
    fs::rename(blob, pointer)
}

const UNFINISHED: &str = ".tensorhold.incomplete";

fn write_whole(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let (folder, name) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default());
    // Made by hand, it has the permissions that a cache with several users needs.
    let make = |()| {
        tempfile::Builder::new()
            .prefix(name)
            .suffix(UNFINISHED)
            .make_in(folder, |path| File::create_new(path))
    };
    let mut file = create_parent(path).and_then(make).in_file(folder.display())?;
    write(file.as_file_mut())?;
    file.persist(path).map(drop).map_err(|failed| failed.error).in_file(path.display())
}

/// What a download of this blob left when it was killed.
fn remove_leftovers(blob: &Path) {
    let beside = blob.parent().and_then(|folder| fs::read_dir(folder).ok());
    for path in beside.into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = path.to_string_lossy();
        if name.starts_with(&*blob.to_string_lossy()) && name.ends_with(UNFINISHED) {
            let _ = fs::remove_file(&path);
        }
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
