//! Which tensors a conversion writes, under which names, and as which type.

use tensorhold_model::Model;
use tensorhold_tensor::{Error, Result};

use super::ConvertOptions;
use super::options::NameTest;
use crate::naming::{Named, check_unique, named, restore_names, under_root};

pub(super) fn choose(
    model: &Model,
    options: &ConvertOptions,
    notes: &mut Vec<String>,
) -> Result<Named> {
    let mut tensors = match options.restore_names {
        true => restore_names(model, notes)?,
        false => named(model.tensors()),
    };
    if let Some(root) = &options.root {
        tensors = under_root(tensors, root)?;
    }
    select(&mut tensors, options)?;
    options.renames.iter().for_each(|rename| rename.apply(&mut tensors, notes));
    check_unique(&tensors)?;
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
