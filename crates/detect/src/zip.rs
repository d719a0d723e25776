//! The formats that are zips, told by their members' names.

use tensorhold_archive::Archive;
use tensorhold_model::Format;
use tensorhold_tensor::{Error, Options, Region, Result};

use crate::file::not_a_model;
use crate::unpacking_advice;

const NEMO_MEMBERS: [&str; 4] =
    ["model_config.yaml", "model_weights.ckpt", "weights/.metadata", "weights/metadata.json"];

/// The first member, which is in `head`, settles what torch and NumPy write. For any other zip, the
/// directory is read.
pub(crate) fn identify(file: &Region, head: &[u8], options: &Options) -> Result<Format> {
    let first_name = match head {
        // With no members, it can only be what NumPy saves for no arrays.
        [_, _, 5, 6, ..] => return Ok(Format::NumPy),
        _ => head
            .get(26..28)
            .and_then(|len| head.get(30..30 + usize::from(u16::from_le_bytes([len[0], len[1]])))),
    };
    match first_name {
        Some(name) if name.ends_with(b".npy") => return Ok(Format::NumPy),
        Some(name) if name.ends_with(b"data.pkl") => return Ok(Format::PyTorch),
        _ => {}
    }
    let archive = Archive::read_zip(file, options)?;
    let paths = || archive.members().map(|(path, _)| path);
    let has = |ending| paths().any(|path| path.ends_with(ending));
    if has("data.pkl") || has("/data/0") {
        Ok(Format::PyTorch)
    } else if NEMO_MEMBERS.into_iter().any(has) {
        Ok(Format::Nemo)
    } else if has(".npy") {
        Ok(Format::NumPy)
    } else if has("/archive_format") {
        Err(Error::unsupported(
            "this is a torch.export archive, which tensorhold does not read; save the module's state dict with torch.save",
        ))
    } else {
        let advice = unpacking_advice(paths())
            .unwrap_or_else(|| "it holds no weights: no data.pkl, and no model file".into());
        Err(not_a_model(format!("this zip archive is not itself a model; {advice}")))
    }
}
