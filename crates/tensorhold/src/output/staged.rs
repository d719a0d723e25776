//! A file that is written first and named afterwards.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};
use tensorhold_tensor::{Error, ErrorKind, Result, ResultExt};

use super::parent;

/// A whole file that is not under its final name yet, and vanishes if it is dropped.
pub(super) enum Staged {
    /// It has no name at all, so not even a kill leaves it behind.
    Unnamed(File),
    Hidden(TempPath),
}

impl Staged {
    /// Writes the file that is to become `path`, in a `folder` of the same file system.
    pub fn write(
        folder: &Path,
        path: &Path,
        write: impl FnOnce(&File) -> Result<()>,
    ) -> Result<Self> {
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
                let (file, name) =
                    hidden_name().make_in(folder, create).in_file(path.display())?.into_parts();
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

    /// Gives it a hidden name in `folder`, and lets go of its descriptor.
    pub fn hide(self, folder: &Path) -> Result<TempPath> {
        match self {
            Self::Hidden(name) => Ok(name),
            Self::Unnamed(file) => {
                let named = hidden_name().make_in(folder, |name| unnamed::link(&file, name));
                Ok(named.in_file(folder.display())?.into_temp_path())
            }
        }
    }

    /// Gives it its final name, in one step.
    pub fn commit(self, path: &Path, replace: bool) -> Result<()> {
        let outcome = match self {
            Self::Unnamed(file) if !replace => unnamed::link(&file, path),
            staged if replace => staged.hide(parent(path))?.persist(path).map_err(io::Error::from),
            staged => staged.hide(parent(path))?.persist_noclobber(path).map_err(io::Error::from),
        };
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(ErrorKind::Exists).in_file(path.display())
            }
            outcome => outcome.in_file(path.display()),
        }
    }
}

pub(super) fn hidden_name() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".tensorhold-").suffix(".partial");
    builder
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
