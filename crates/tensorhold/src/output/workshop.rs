//! A hidden folder for output that needs a name before it is whole.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::Builder;

const PREFIX: &str = ".tensorhold-";
const SUFFIX: &str = ".partial";
/// Its owner holds a lock on this file, which the system drops however the owner ends.
const LOCK: &str = "lock";
const FILES: &str = "files";

/// It is made on first use and removed when it is dropped. If a kill leaves one behind, the next
/// one in the same folder removes it.
pub(super) struct Workshop {
    folder: PathBuf,
    made: OnceCell<(PathBuf, File)>,
}

impl Workshop {
    pub fn new(folder: &Path) -> Self {
        sweep(folder);
        Self { folder: folder.into(), made: OnceCell::new() }
    }

    /// The folder that it is in.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A folder that no one else uses.
    pub fn path(&self) -> io::Result<PathBuf> {
        if let Some((path, _)) = self.made.get() {
            return Ok(path.join(FILES));
        }
        let made = match self.make() {
            // Another writer swept it away before it was locked.
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.folder.is_dir() => {
                self.make()
            }
            made => made,
        }?;
        Ok(self.made.get_or_init(|| made).0.join(FILES))
    }

    fn make(&self) -> io::Result<(PathBuf, File)> {
        let hidden = Builder::new().prefix(PREFIX).suffix(SUFFIX).tempdir_in(&self.folder);
        // The error would name the hidden folder, which means nothing to the user.
        let hidden = hidden.map_err(|error| io::Error::from(error.kind()))?;
        let lock = File::create(hidden.path().join(LOCK))?;
        // Where there are no locks, no one can sweep either.
        let _ = lock.lock();
        fs::create_dir(hidden.path().join(FILES))?;
        Ok((hidden.keep(), lock))
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.made.get().iter().for_each(|(path, _)| remove(path));
    }
}

/// Removes the workshops in a folder whose owners are gone.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if !entry.file_name().to_str().is_some_and(is_ours)
            || !entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            continue;
        }
        match File::options().read(true).write(true).open(entry.path().join(LOCK)) {
            Ok(lock) if lock.try_lock().is_ok() => remove(&entry.path()),
            Ok(_) => {}
            Err(_) => drop(fs::remove_dir(entry.path())),
        }
    }
}

/// The lock goes last, so that a later sweep can finish the job.
fn remove(workshop: &Path) {
    let _ = fs::remove_dir_all(workshop.join(FILES));
    let _ = fs::remove_file(workshop.join(LOCK));
    let _ = fs::remove_dir(workshop);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_abandoned_one_is_swept() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let (busy, mut killed) = (Workshop::new(folder.path()), Workshop::new(folder.path()));
        let files = [busy.path()?.join("shard"), killed.path()?.join("shard")];
        files.iter().try_for_each(|file| fs::write(file, ""))?;
        drop(killed.made.take());

        sweep(folder.path());
        assert_eq!(files.map(|file| file.exists()), [true, false]);
        drop(busy);
        assert_eq!(fs::read_dir(&folder)?.count(), 0);
        Ok(())
    }
}
