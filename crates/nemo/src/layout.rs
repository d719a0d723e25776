//! Where in an archive or a folder the weights are.

use tensorhold_detect::unpacking_advice;
use tensorhold_tensor::{ErrorKind, Result};

use crate::ranks::Rank;

pub(crate) const CHECKPOINT: &str = "model_weights.ckpt";
/// Names the backend of a folder of chunked weights.
pub(crate) const BACKEND_FILE: &str = "metadata.json";
pub(crate) const CHUNK_LIST: &str = ".metadata";

/// How the weights are stored, in the order in which NeMo prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layout {
    /// zarr arrays or a distributed checkpoint, in the folder of this name.
    Chunked(&'static str),
    /// A checkpoint in each rank's folder.
    Ranks,
    Single,
}

/// The folder that the model is in (empty, or with its `/`) and the layout there. Someone who packs
/// a model by hand often packs the folder around it too.
pub(crate) fn locate<'a>(
    paths: impl Iterator<Item = &'a str> + Clone,
) -> Result<(&'a str, Layout)> {
    let mut found: Vec<_> = paths.clone().filter_map(sign_of_weights).collect();
    found.sort_by_key(|&(root, layout)| (root.matches('/').count(), root, layout));
    let Some(&(root, layout)) = found.first() else {
        return Err(ErrorKind::NotAModel(no_weights(paths)).into());
    };
    match found.iter().find(|(other, _)| !other.starts_with(root)) {
        Some((other, _)) => Err(ErrorKind::InvalidRequest(format!(
            "there are several models, such as {root} and {other}; open one"
        ))
        .into()),
        None => Ok((root, layout)),
    }
}

fn no_weights<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> String {
    if paths.clone().any(|path| path == "module.yaml") {
        return "there are no weights that can be read: NeMo 0.x keeps a .pt file for each module; unpack the archive and open those".into();
    }
    let cause = "there are no weights: no model_weights.ckpt, model_weights/ or weights/ was found";
    match unpacking_advice(paths) {
        Some(advice) => format!("{cause}. If this archive only wraps a model, {advice}"),
        None => cause.into(),
    }
}

fn sign_of_weights(path: &str) -> Option<(&str, Layout)> {
    let (folder, name) = split_last(path);
    let (parent, folder_name) = split_last(folder.trim_end_matches('/'));
    if name == CHECKPOINT {
        return Some(if Rank::parse(folder_name).is_some() {
            (parent, Layout::Ranks)
        } else {
            (folder, Layout::Single)
        });
    }
    let chunked = ["model_weights", "weights"].into_iter().find(|&known| known == folder_name)?;
    (matches!(name, BACKEND_FILE | CHUNK_LIST) || name.ends_with(".distcp"))
        .then_some((parent, Layout::Chunked(chunked)))
}

/// A path's folder, with its `/`, and its last part.
fn split_last(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
