//! Several files that appear together.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tensorhold_model::Model;
use tensorhold_tensor::{Result, ResultExt};

use super::parent;
use super::staged::Staged;
use super::workshop::{Workshop, sweep};

/// Past this many, staged files get hidden names, since a process may hold only so many open.
const MOST_HELD_OPEN: usize = 64;

/// What is in the folder already, and how to get past it.
pub(crate) struct Replacing {
    pub force: bool,
    /// Files to remove first, so that runs that are killed one after another pile nothing up.
    pub abandoned: Vec<PathBuf>,
    /// Files to remove at the end, in this order.
    pub stale: Vec<PathBuf>,
    pub detour: Option<Detour>,
}

/// Shards that replace their namesakes one by one would meanwhile be a mix of two models under a
/// valid index. So the new ones first get second names, and an index of those takes over in one step.
pub(crate) struct Detour {
    /// Each shard's name, and its second one.
    pub names: Vec<(String, String)>,
    pub index_name: &'static str,
    pub index: String,
}

/// Writes files into `folder`, each by its relative path.
///
/// Nothing appears until all are written. A new folder then appears in one step. Into one that
/// exists, the files are moved in order.
pub(crate) fn write_folder<'a>(
    source: &Model,
    folder: &Path,
    files: impl Iterator<Item = (&'a str, impl FnOnce(&File) -> Result<()>)>,
    replacing: &Replacing,
) -> Result<()> {
    let nearest = folder.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(Path::new("."));
    let workshop = Workshop::new(nearest);
    remove_all(&replacing.abandoned)?;
    let mut staged = Vec::new();
    for (name, write) in files {
        let path = folder.join(name);
        let mut file = Staged::write(&workshop, &path, write)?;
        if staged.len() >= MOST_HELD_OPEN {
            file = Staged::Hidden(file.hide(&workshop).in_file(path.display())?);
        }
        staged.push((name, file));
    }
    source.input().folder().check_unchanged()?;

    if nearest == folder {
        // The run that made this folder had its workshop beside it.
        sweep(parent(folder));
        return replace(staged, &workshop, replacing);
    }
    let whole = workshop.path().in_file(folder.display())?.join("whole");
    commit_all(staged, &workshop, &whole, false)?;
    fs::create_dir_all(parent(folder)).in_file(folder.display())?;
    fs::rename(whole, folder).in_file(folder.display())
}

fn replace(staged: Vec<(&str, Staged)>, workshop: &Workshop, replacing: &Replacing) -> Result<()> {
    let folder = workshop.folder();
    // Freeing a large file takes a while. While it is held open, that waits until all are moved.
    let replaced = staged.iter().map(|(name, _)| folder.join(name));
    let replaced = replaced.chain(replacing.stale.iter().cloned());
    let _held: Vec<_> = replaced.flat_map(File::open).take(MOST_HELD_OPEN).collect();

    let second_names = match &replacing.detour {
        Some(detour) => detour.take(&staged, workshop)?,
        None => Vec::new(),
    };
    commit_all(staged, workshop, folder, replacing.force)?;
    remove_all(&replacing.stale)?;
    remove_all(&second_names)
}

fn remove_all(paths: &[PathBuf]) -> Result<()> {
    paths.iter().try_for_each(|path| fs::remove_file(path).in_file(path.display()))
}

impl Detour {
    /// Makes the new shards the folder's weights, and gives the paths that they have for now.
    fn take(&self, staged: &[(&str, Staged)], workshop: &Workshop) -> Result<Vec<PathBuf>> {
        let (folder, mut paths) = (workshop.folder(), Vec::new());
        let mut switch = || {
            let index_path = folder.join(self.index_name);
            let index = Staged::write(workshop, &index_path, |mut file| {
                Ok(file.write_all(self.index.as_bytes())?)
            })?;
            let mut names = self.names.iter().peekable();
            for (name, file) in staged {
                let Some((_, second)) = names.next_if(|(first, _)| first == name) else { continue };
                let path = folder.join(second);
                file.link(&path).in_file(path.display())?;
                paths.push(path);
            }
            index.commit(workshop, &index_path, true)
        };
        let outcome = switch();
        if outcome.is_err() {
            paths.iter().for_each(|path| drop(fs::remove_file(path)));
        }
        outcome.map(|()| paths)
    }
}

fn commit_all(
    staged: Vec<(&str, Staged)>,
    workshop: &Workshop,
    folder: &Path,
    force: bool,
) -> Result<()> {
    for (name, _) in &staged {
        let path = folder.join(name);
        fs::create_dir_all(parent(&path)).in_file(path.display())?;
    }
    staged.into_iter().try_for_each(|(name, file)| file.commit(workshop, &folder.join(name), force))
}
