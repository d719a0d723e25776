//! Giving tensors other names, for a conversion or for another library.

mod gguf;
mod onnx;
mod rename;

use std::collections::HashMap;

pub(crate) use rename::Rename;
use tensorhold_model::{Format, Model, near_names};
use tensorhold_tensor::{Error, ErrorKind, Result, Tensor};

pub(crate) type Named = Vec<(String, Tensor)>;

pub(crate) fn named<'a>(
    tensors: impl IntoIterator<Item = (impl Into<String>, &'a Tensor)>,
) -> Named {
    tensors.into_iter().map(|(name, tensor)| (name.into(), tensor.clone())).collect()
}

/// Whether [`restore_names`] knows how the model was made from a checkpoint.
pub(crate) fn can_restore(model: &Model) -> bool {
    model.format() == Format::Onnx || gguf::known_architecture(model).is_some()
}

/// The tensors with the names and layouts that they had in the checkpoint.
pub(crate) fn restore_names(model: &Model, notes: &mut Vec<String>) -> Result<Named> {
    match model.format() {
        _ if !can_restore(model) => Err(Error::invalid_request(format_args!(
            "only ONNX has names to restore, and GGUF of the architectures {}",
            gguf::ARCHITECTURES.join(", ")
        ))),
        Format::Gguf => gguf::restore_names(model, notes),
        _ => onnx::restore_names(model, notes),
    }
}

/// The tensors under a prefix, without it.
pub(crate) fn under_root(tensors: Named, root: &str) -> Result<Named> {
    const SEPARATORS: [char; 2] = ['.', '/'];
    let root = root.trim_end_matches(SEPARATORS);
    let inside = |(name, tensor): &(String, Tensor)| {
        Some((name.strip_prefix(root)?.strip_prefix(SEPARATORS)?.to_owned(), tensor.clone()))
    };
    let inside: Named = tensors.iter().filter_map(inside).collect();
    if inside.is_empty() {
        let mut roots: Vec<_> =
            tensors.iter().filter_map(|(name, _)| Some(name.split_once(SEPARATORS)?.0)).collect();
        roots.sort_unstable();
        roots.dedup();
        let mut near = near_names(root, roots.iter().copied());
        if near.is_empty() {
            near.extend(roots.into_iter().take(3).map(String::from));
        }
        return Err(
            ErrorKind::NoSuchName { what: "group of tensors", name: root.into(), near }.into()
        );
    }
    Ok(inside)
}

pub(crate) fn check_unique(tensors: &Named) -> Result<()> {
    let mut taken = HashMap::with_capacity(tensors.len());
    for (name, tensor) in tensors.iter() {
        let stored = tensor.name().unwrap_or(name);
        if let Some(other) = taken.insert(name, stored) {
            return Err(Error::invalid_request(format_args!(
                "the tensors \"{other}\" and \"{stored}\" would both be named \"{name}\""
            )));
        }
    }
    Ok(())
}
