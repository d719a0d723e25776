//! Output that appears whole or not at all, and never in place of its own input.

mod folder;
mod staged;
mod workshop;

use std::fs::File;
use std::io;
use std::path::Path;

pub(crate) use folder::{Detour, Replacing, write_folder};
use staged::Staged;
use tensorhold_model::{Asset, Model};
use tensorhold_numpy::NpyWriter;
use tensorhold_remote::as_address;
use tensorhold_tensor::{
    DType, Error, ErrorKind, Progress, Region, Result, ResultExt, Tensor, write_tensors,
};
use workshop::Workshop;

/// Writes a file that is made from `source`, so that it appears whole or not at all.
///
/// `write` gets an empty file that has no name yet. An existing file is replaced only with
/// `force`, and never if it is one of the source's own. Nothing appears if a file of the source
/// has changed meanwhile. The data is not synced to the disk.
///
/// ```
/// use std::io::Write;
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("count.txt");
/// tensorhold::write_atomically(&model, &path, false, |mut file| Ok(write!(file, "{}", model.tensors().len())?))?;
/// assert!(tensorhold::write_atomically(&model, &path, false, |_| Ok(())).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_atomically(
    source: &Model,
    path: &Path,
    force: bool,
    write: impl FnOnce(&File) -> Result<()>,
) -> Result<()> {
    // An asset's file is known only once it is opened.
    let present = path.metadata().map(|file| file.len()).ok();
    let alike = source.assets().iter().map(Asset::region).filter(|it| Some(it.len()) == present);
    alike.for_each(|asset| _ = asset.as_slice());
    check_replaceable(source, path, force)?;
    let workshop = Workshop::new(parent(path));
    let staged = Staged::write(&workshop, path, write)?;
    source.input().folder().check_unchanged()?;
    staged.commit(&workshop, path, force)
}

/// Saves one of a model's tensors as a `.npy` file, as [`write_atomically`] does.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let folder = tempfile::tempdir()?;
/// tensorhold::save_npy(&model, model.tensor("head.bias")?, &folder.path().join("bias.npy"), false, &|_| ())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save_npy(
    source: &Model,
    tensor: &Tensor,
    path: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<()> {
    let writer = NpyWriter::new(tensor)?;
    write_atomically(source, path, force, |file| writer.write(file, progress))
}

/// Saves an asset's bytes, or a tensor's canonical bytes, as [`write_atomically`] does.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let folder = tempfile::tempdir()?;
/// tensorhold::save_bytes(&model, model.tensor("head.bias")?.region(), &folder.path().join("bias.bin"), false, &|_| ())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save_bytes(
    source: &Model,
    bytes: &Region,
    path: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<()> {
    write_atomically(source, path, force, |file| {
        write_bytes(file, bytes, progress).in_file(source.input().name())
    })
}

pub(crate) fn write_bytes(file: &File, bytes: &Region, progress: Progress<'_>) -> Result<()> {
    write_tensors(
        file,
        &[],
        &[Tensor::dense(DType::U8, &[bytes.len() as usize], bytes.clone())?],
        progress,
    )
}

/// The error does not show the address, which may hold a secret.
pub(crate) fn check_local(path: &Path) -> Result<()> {
    match as_address(path) {
        Some(_) => Err(Error::invalid_request("the output must be a local path, not an address")),
        None => Ok(()),
    }
}

/// Fails unless `path` is free, or is a file that may be replaced.
pub(crate) fn check_replaceable(source: &Model, path: &Path, force: bool) -> Result<()> {
    check_local(path)?;
    let check = || {
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            found => found?,
        };
        if let Ok(target) = path.canonicalize() {
            if source
                .input()
                .folder()
                .paths_opened()
                .iter()
                .any(|input| input.canonicalize().is_ok_and(|it| it == target))
            {
                return Err(Error::invalid_request(
                    "the output would replace the model's own input",
                ));
            }
            if !target.is_file() {
                return Err(Error::invalid_request("exists, and is not a regular file"));
            }
        }
        if force { Ok(()) } else { Err(ErrorKind::Exists.into()) }
    };
    check().in_file(path.display())
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
