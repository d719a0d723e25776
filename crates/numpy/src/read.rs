//! From a `.npy` or `.npz` file to a model.

use tensorhold_archive::Archive;
use tensorhold_model::{Asset, Format, Model, ModelBuilder};
use tensorhold_tensor::{Input, Placeholder, Result, ResultExt};

use crate::array::Arrays;
use crate::header::MAGIC;

/// Lists a `.npy` or `.npz` file. An archive's members that are not arrays are assets.
///
/// See the [crate] docs for an example.
pub fn read(input: &Input) -> Result<Model> {
    let read = || {
        let file = input.require_file()?;
        Placeholder::refuse(file)?;
        let mut model = ModelBuilder::new(Format::NumPy, input);
        let mut arrays = Arrays { limits: input.limits(), text_bytes: 0 };
        if file.head(2).to_bytes()? != b"PK"[..] {
            // With nothing else in the file, an array that cannot be read is a refusal.
            model.tensor(
                "tensor",
                arrays.read(file, file).and_then(|array| array.fault().map_or(Ok(array), Err)),
            )?;
            return Ok(model.finish());
        }
        let archive = Archive::read_keyed_zip(file, input.options())?;
        model.reserve(archive.members().len());
        for (path, member) in archive.members() {
            let verified = archive.get_verified(path).unwrap_or(member);
            match path.strip_suffix(".npy") {
                // What macOS adds when it zips a folder.
                _ if path.starts_with("__MACOSX/") => {}
                Some(name) => _ = model.tensor(name, arrays.read(member, verified))?,
                None if member.head(MAGIC.len() as u64).to_bytes().in_member(path)? == MAGIC => {
                    model.tensor(path, arrays.read(member, verified))?;
                }
                None => model.asset(Asset::new(path, verified.clone())),
            }
        }
        let assets = model.so_far().assets().iter().map(|it| u128::from(it.region().len()));
        input.limits().check_expansion("other members", file.len(), assets.sum())?;
        Result::<_>::Ok(model.finish())
    };
    read().in_file(input.name())
}
