//! Which tensors a conversion writes, under which names, and as which type.

use std::borrow::Cow;
use std::collections::HashMap;

use tensorhold_model::{Model, near_names};
use tensorhold_tensor::{Error, ErrorKind, Result, Tensor};

use super::ConvertOptions;
use super::options::NameTest;
use super::restore::restore_names;

pub(super) type Named = Vec<(String, Tensor)>;

pub(super) fn choose(
    model: &Model,
    options: &ConvertOptions,
    notes: &mut Vec<String>,
) -> Result<Named> {
    let mut tensors = match options.restore_names {
        true => restore_names(model, notes)?,
        false => model.tensors().map(|(name, tensor)| (name.to_owned(), tensor.clone())).collect(),
    };
    if let Some(root) = &options.root {
        tensors = under_root(tensors, root)?;
    }
    select(&mut tensors, options)?;
    rename(&mut tensors, options, notes)?;
    for (_, tensor) in &mut tensors {
        if let Some(fault) = tensor.fault() {
            return Err(fault);
        }
        if let Some(dtype) = options.dtype.filter(|_| tensor.dtype().is_float()) {
            *tensor = tensor.cast(dtype, options.overflow)?;
        }
    }
    Ok(tensors)
}

fn under_root(tensors: Named, root: &str) -> Result<Named> {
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

fn select(tensors: &mut Named, options: &ConvertOptions) -> Result<()> {
    let had_any = !tensors.is_empty();
    tensors.retain(|(name, tensor)| {
        let passes = |test: &NameTest| test(name) || tensor.name().is_some_and(&**test);
        options.only.as_ref().is_none_or(passes) && !options.exclude.as_ref().is_some_and(passes)
    });
    if had_any && tensors.is_empty() {
        return Err(Error::invalid_request("no tensor matches the selection"));
    }
    Ok(())
}

fn rename(tensors: &mut Named, options: &ConvertOptions, notes: &mut Vec<String>) -> Result<()> {
    for (pattern, replacement) in &options.renames {
        let mut matched = false;
        for (name, _) in tensors.iter_mut() {
            if let Cow::Owned(renamed) = pattern.replace_all(name, replacement) {
                (*name, matched) = (renamed, true);
            }
        }
        if !matched {
            notes.push(format!("the rename pattern {pattern} matches no name"));
        }
    }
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
