//! A file that is written first and named afterwards.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};
use tensorhold_tensor::{Error, ErrorKind, Result, ResultExt};

use super::workshop::Workshop;

/// A whole file that is not under its final name yet, and vanishes if it is dropped.
pub(super) enum Staged {
    /// It has no name at all, so not even a kill leaves it behind.
    Unnamed(File),
    Hidden(TempPath),
}

impl Staged {
    /// Writes the file that is to become `path`, in a workshop of the same file system.
    pub fn write(
        workshop: &Workshop,
        path: &Path,
        write: impl FnOnce(&File) -> Result<()>,
    ) -> Result<Self> {
        let folder = workshop.folder();
        if !folder.is_dir() {
            return Err(Error::invalid_request(format_args!(
                "the folder {} does not exist",
                folder.display()
            ))
            .in_file(path.display()));
        }
        let (file, hidden) = match unnamed::create(folder) {
            Ok(file) => (file, None),
            Err(_) => {
                // Made here, because `tempfile` would give it a mode that only its owner can read.
                let create = |name: &Path| {
                    File::options().read(true).write(true).create_new(true).open(name)
                };
                let made = workshop.path().and_then(|it| Builder::new().make_in(it, create));
                let (file, name) = made.in_file(path.display())?.into_parts();
                (file, Some(name))
            }
        };
        // A file that is replaced must not become readable to more people.
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions()).in_file(path.display())?;
        }
        // An error that names no file is the output's.
        write(&file).map_err(|error| {
            if error.file().is_some() { error } else { error.in_file(path.display()) }
        })?;
        Ok(hidden.map_or(Self::Unnamed(file), Self::Hidden))
    }

    /// Gives it a name in the workshop, and lets go of its descriptor.
    pub fn hide(self, workshop: &Workshop) -> io::Result<TempPath> {
        match self {
            Self::Hidden(name) => Ok(name),
            unnamed => {
                let named = Builder::new().make_in(workshop.path()?, |name| unnamed.link(name))?;
                Ok(named.into_temp_path())
            }
        }
    }

    /// Gives it one more name, which must be free.
    pub fn link(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Unnamed(file) => unnamed::link(file, path),
            Self::Hidden(name) => match fs::hard_link(name, path) {
                // Some file systems have no links.
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    fs::copy(name, path).map(drop).inspect_err(|_| drop(fs::remove_file(path)))
                }
                linked => linked,
            },
        }
    }

    /// Gives it its final name, in one step.
    pub fn commit(self, workshop: &Workshop, path: &Path, replace: bool) -> Result<()> {
        let outcome = match self {
            Self::Unnamed(_) if !replace => self.link(path),
            _ => self.hide(workshop).and_then(|name| {
                Ok(if replace { name.persist(path) } else { name.persist_noclobber(path) }?)
            }),
        };
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(ErrorKind::Exists).in_file(path.display())
            }
            outcome => outcome.in_file(path.display()),
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::path::PathBuf;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666))?);
        // Without this way to reach it, it could never be named.
        handle(&file).symlink_metadata()?;
        Ok(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
