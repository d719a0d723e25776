//! The zip that `torch.save` has written since 1.6, and TorchScript's.

use tensorhold_archive::Archive;
use tensorhold_tensor::{Error, ErrorKind, Options, Region, Result, ResultExt};

use crate::checkpoint::{Checkpoint, Container};
use crate::pickle::Pickle;
use crate::rebuild::Storages;

impl Checkpoint {
    pub(crate) fn from_zip(file: &Region, options: &Options) -> Result<Self> {
        let archive = Archive::read_zip(file, options)?;
        let root = root(&archive)?;
        let is_big_endian = is_big_endian(&archive, root)?;
        let is_script = archive.get(&format!("{root}constants.pkl")).is_some();

        let mut checkpoint =
            Self::new(if is_script { Container::TorchScript } else { Container::Zip });
        checkpoint.warnings.extend_from_slice(archive.warnings());
        // A traced or frozen module has weights among its constants.
        for (record, prefix) in [("data", ""), ("constants", "constants")] {
            let path = format!("{root}{record}.pkl");
            if let Some(bytes) = archive.get(&path) {
                let pickle = Pickle::read(bytes, 0, &options.limits).in_member(&path)?;
                let records = Records {
                    archive: &archive,
                    folder: format!("{root}{record}/"),
                    is_big_endian,
                };
                checkpoint.add_pickle(&pickle, prefix, &records, file.len(), options)?;
            }
        }
        Ok(checkpoint)
    }
}

/// The folder that `data.pkl` is in, with its `/`. It is named after the file as it was first saved.
fn root(archive: &Archive) -> Result<&str> {
    let mut roots: Vec<&str> =
        archive.members().filter_map(|(path, _)| path.strip_suffix("data.pkl")).collect();
    roots.retain(|root| root.is_empty() || root.ends_with('/'));
    let depth = |root: &str| root.matches('/').count();
    roots.sort_by_key(|root| depth(root));
    match roots[..] {
        [] => Err(ErrorKind::NotAModel(
            "the zip has no data.pkl, so it holds no PyTorch weights".into(),
        )
        .into()),
        [one, other, ..] if depth(one) == depth(other) => {
            Err(Error::malformed(format_args!("the zip holds two checkpoints, {one} and {other}")))
        }
        [root, ..] => Ok(root),
    }
}

fn is_big_endian(archive: &Archive, root: &str) -> Result<bool> {
    let path = format!("{root}byteorder");
    let Some(record) = archive.get(&path) else { return Ok(false) };
    match record.head(16).to_bytes()?.trim_ascii() {
        b"little" => Ok(false),
        b"big" => Ok(true),
        _ => Err(Error::malformed("the byte order is neither little nor big").in_member(path)),
    }
}

/// A member for each storage.
struct Records<'a> {
    archive: &'a Archive,
    folder: String,
    is_big_endian: bool,
}

impl Storages for Records<'_> {
    fn bytes(&self, key: &str, len: u64, width: u64) -> Result<Region> {
        let path = [&self.folder, key].concat();
        let Some(bytes) = self.archive.get(&path) else {
            return Err(ErrorKind::Missing).in_member(path);
        };
        if bytes.len() / width != len {
            let (needed, found) = (u128::from(len) * u128::from(width), bytes.len());
            return Err(Error::malformed(format_args!(
                "the storage needs {needed} bytes, found {found}"
            ))
            .in_member(path));
        }
        Ok(bytes.clone())
    }

    fn is_big_endian(&self) -> bool {
        self.is_big_endian
    }
}
