//! The model in a folder.

use tensorhold_archive::{find_weights, is_trainer_state};
use tensorhold_model::Format;
use tensorhold_tensor::{Entry, Input, Result, ResultExt};

use crate::file::{self, not_a_model};
use crate::format_by_name;

/// Entries that make the folder itself a model, the strongest first. A subfolder ends in `/`.
///
/// A NeMo model that was converted still has its config and what lay beside its chunks, so those
/// come after the weights that took their place.
const MARKS: &[(&[&str], Format)] = &[
    (&["model_weights.ckpt"], Format::Nemo),
    (&["model.safetensors.index.json"], Format::Safetensors),
    (&["model.safetensors"], Format::Safetensors),
    (&["pytorch_model.bin.index.json"], Format::PyTorch),
    (&["pytorch_model.bin"], Format::PyTorch),
    (&["model_config.yaml"], Format::Nemo),
    (&["context/", "weights/"], Format::Nemo),
    (&[".metadata"], Format::PyTorch),
    (&["saved_model.pb"], Format::TensorFlow),
    (&["saved_model.pbtxt"], Format::TensorFlow),
];

pub(crate) fn identify(input: &Input) -> Result<(Format, Input)> {
    let entries = input.folder().list("")?;
    let has = |mark: &&str| {
        let is_it = |entry: &Entry| entry.name.eq_ignore_ascii_case(mark.trim_end_matches('/'));
        entries.iter().any(|entry| is_it(entry) && entry.size.is_none() == mark.ends_with('/'))
    };
    if let Some((_, format)) = MARKS.iter().find(|(marks, _)| marks.iter().all(has)) {
        return Ok((*format, input.clone()));
    }
    // In both of these, a `common.pt` would pass for the whole model.
    if entries.iter().any(|entry| entry.name.ends_with(".distcp")) {
        return Ok((Format::PyTorch, input.clone()));
    }
    if ["metadata.json", "common.pt"].iter().all(has) {
        return Err(not_a_model(
            "this folder has a model's chunked weights; open the folder around it, in which it must be named model_weights".into(),
        ));
    }
    match model_files(&entries)[..] {
        [] if has(&"data.pkl") => Err(not_a_model(
            "this folder is a PyTorch checkpoint that was unzipped; zip it again, and open the zip"
                .into(),
        )),
        [] => Err(not_a_model("this folder holds no model file".into())),
        [name] => only_model(input, name),
        ref names => Err(not_a_model(format!(
            "this folder holds several models; name one of them: {}",
            names.join(", ")
        ))),
    }
}

fn only_model(input: &Input, name: &str) -> Result<(Format, Input)> {
    let folder = input.folder();
    let file = folder.open(name)?;
    let format = file::identify(&file, name, input.options()).in_file(file.name())?;
    // The folder's config and tokenizer belong with such weights.
    let is_hub_layout = matches!(format, Format::Safetensors | Format::PyTorch)
        && format_by_name(name) == Some(format)
        && find_weights(&**folder)?.is_some_and(|weights| weights.path == name);
    if is_hub_layout {
        return Ok((format, input.clone()));
    }
    Ok((format, Input::new(file.name(), Some(file.clone()), folder.clone(), input.options())))
}

/// The files that each start a model. Shards count once, by their index or their first.
fn model_files(entries: &[Entry]) -> Vec<&str> {
    let files =
        entries.iter().filter(|entry| entry.size.is_some() && !entry.name.starts_with("._"));
    let mut names: Vec<&str> =
        files.map(|entry| &*entry.name).filter(|name| format_by_name(name).is_some()).collect();
    let has =
        |names: &[&str], format| names.iter().any(|name| format_by_name(name) == Some(format));
    let ends = |name: &str, ending| name.to_ascii_lowercase().ends_with(ending);
    if names.iter().any(|name| ends(name, ".index.json")) {
        names.retain(|name| ends(name, ".index.json"));
    }
    if !names.iter().all(|name| is_trainer_state(name)) {
        names.retain(|name| !is_trainer_state(name));
    }
    // Beside these, a `.bin` is an older copy of the weights, external data, or training arguments.
    if has(&names, Format::Safetensors) || has(&names, Format::Onnx) {
        names.retain(|name| !ends(name, ".bin") && !ends(name, ".bin.index.json"));
    }
    if has(&names, Format::Gguf) && names.iter().any(|name| name.contains("-00001-of-")) {
        names.retain(|name| !name.contains("-of-0") || name.contains("-00001-of-"));
    }
    names
}
