//! The model in a folder.

use tensorhold_model::Format;
use tensorhold_tensor::{Entry, Input, Result, ResultExt};

use crate::file::{self, not_a_model};
use crate::format_by_name;

/// Entries that make the folder itself a model, the strongest first. A subfolder ends in `/`.
const MARKS: &[(&[&str], Format)] = &[
    (&["model_config.yaml"], Format::Nemo),
    (&["model_weights.ckpt"], Format::Nemo),
    (&["context/", "weights/"], Format::Nemo),
    (&["model.safetensors.index.json"], Format::Safetensors),
    (&["model.safetensors"], Format::Safetensors),
    (&["pytorch_model.bin.index.json"], Format::PyTorch),
    (&["pytorch_model.bin"], Format::PyTorch),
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
    match model_files(&entries)[..] {
        [] => Err(not_a_model("this folder holds no model file".into())),
        [name] => {
            let file = input.folder().open(name)?;
            match file::identify(&file, name).in_file(file.name())? {
                // The folder's config and tokenizer belong with such weights.
                Format::Safetensors if format_by_name(name) == Some(Format::Safetensors) => {
                    Ok((Format::Safetensors, input.clone()))
                }
                format => Ok((
                    format,
                    Input::new(
                        file.name(),
                        Some(file.clone()),
                        input.folder().clone(),
                        input.options(),
                    ),
                )),
            }
        }
        ref names => Err(not_a_model(format!(
            "this folder holds several models; name one of them: {}",
            names.join(", ")
        ))),
    }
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
    // Beside these, a `.bin` is an older copy of the weights, external data, or training arguments.
    if has(&names, Format::Safetensors) || has(&names, Format::Onnx) {
        names.retain(|name| !ends(name, ".bin") && !ends(name, ".bin.index.json"));
    }
    if has(&names, Format::Gguf) && names.iter().any(|name| name.contains("-00001-of-")) {
        names.retain(|name| !name.contains("-of-0") || name.contains("-00001-of-"));
    }
    names
}
