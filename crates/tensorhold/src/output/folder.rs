//! Several files that appear together.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tensorhold_model::Model;
use tensorhold_tensor::{Result, ResultExt};

use super::parent;
use super::staged::{Staged, hidden_name};

/// Past this many, staged files get hidden names, since a process may hold only so many open.
const MOST_HELD_OPEN: usize = 64;

/// Writes files into `folder`, each by its relative path, and then removes the `stale` ones.
///
/// Nothing appears until all are written. A new folder then appears in one step. Into one that
/// exists, the files are moved in order, which takes microseconds.
pub(crate) fn write_folder<'a>(
    source: &Model,
    folder: &Path,
    files: impl Iterator<Item = (&'a str, impl FnOnce(&File) -> Result<()>)>,
    stale: &[PathBuf],
    force: bool,
) -> Result<()> {
    let nearest = folder.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(Path::new("."));
    let mut staged = Vec::new();
    for (name, write) in files {
        let file = Staged::write(nearest, &folder.join(name), write)?;
        staged.push((
            name,
            if staged.len() < MOST_HELD_OPEN { file } else { Staged::Hidden(file.hide(nearest)?) },
        ));
    }
    source.input().folder().check_unchanged()?;

    if nearest == folder {
        // Freeing a large file takes a while. While it is held open, that waits until all are moved.
        let replaced =
            staged.iter().map(|(name, _)| folder.join(name)).chain(stale.iter().cloned());
        let _held: Vec<_> = replaced.flat_map(File::open).take(MOST_HELD_OPEN).collect();
        commit_all(staged, folder, force)?;
        return stale.iter().try_for_each(|path| fs::remove_file(path).in_file(path.display()));
    }
    fs::create_dir_all(parent(folder)).in_file(folder.display())?;
    let hidden = hidden_name().tempdir_in(parent(folder)).in_file(folder.display())?;
    commit_all(staged, hidden.path(), false)?;
    fs::rename(hidden.path(), folder).in_file(folder.display())
}

fn commit_all(staged: Vec<(&str, Staged)>, folder: &Path, force: bool) -> Result<()> {
    for (name, _) in &staged {
        let path = folder.join(name);
        fs::create_dir_all(parent(&path)).in_file(path.display())?;
    }
    staged.into_iter().try_for_each(|(name, file)| file.commit(&folder.join(name), force))
}
