//! From a file, and the other parts of its split, to a model.

use tensorhold_model::{Format, MetaValue, Model, ModelBuilder};
use tensorhold_tensor::{Error, Input, Result, ResultExt};

use crate::file::GgufFile;

/// Lists a GGUF model. Any part of a split model stands for the whole.
///
/// See the [crate] docs for an example.
pub fn read(input: &Input) -> Result<Model> {
    let read = || {
        let given = GgufFile::read(input.require_file()?, input.limits())?;
        let parts = match number(&given, "split.count") {
            Some(count @ 2..) => all_parts(input, count)?,
            _ => vec![given],
        };
        let mut model = ModelBuilder::new(Format::Gguf, input);
        describe(&parts, &mut model);
        for (index, part) in parts.into_iter().enumerate() {
            // The later parts repeat only their place in the split.
            let is_new = |key: &String| index == 0 || !key.starts_with("split.");
            part.metadata
                .into_iter()
                .filter(|(key, _)| is_new(key))
                .for_each(|(key, value)| model.metadata(key, value));
            model.reserve(part.tensors.len());
            part.tensors
                .into_iter()
                .try_for_each(|(name, tensor)| model.tensor(&name, tensor).map(drop))?;
        }
        Ok::<_, Error>(model.finish())
    };
    read().in_file(input.name())
}

fn number(file: &GgufFile, key: &str) -> Option<i64> {
    file.get(key)?.as_i64()
}

fn describe(parts: &[GgufFile], model: &mut ModelBuilder) {
    model.summarize("version", parts[0].version);
    if parts.len() > 1 {
        model.summarize("files", parts.len());
    }
    for label in ["name", "architecture"] {
        model.summarize(
            label,
            parts[0]
                .get(&format!("general.{label}"))
                .and_then(MetaValue::as_str)
                .unwrap_or_default(),
        );
    }
    if let Some(MetaValue::List(tokens)) = parts[0].get("tokenizer.ggml.tokens") {
        model.summarize("vocabulary", format_args!("{} tokens", tokens.len()));
    }
}

fn all_parts(input: &Input, count: i64) -> Result<Vec<GgufFile>> {
    let Some((stem, end)) = around_number(input.file_name()) else {
        return Err(Error::malformed(format_args!(
            "this is one of {count} files of a split model, but the others are found by a name like *-00001-of-{count:05}.gguf"
        )));
    };
    let read_part = |index: i64| {
        let file = input.folder().open(&format!("{stem}-{:05}{end}", index + 1))?;
        let part = GgufFile::read(&file, input.limits()).in_file(file.name())?;
        if (number(&part, "split.no"), number(&part, "split.count")) != (Some(index), Some(count)) {
            return Err(Error::malformed(format_args!(
                "it is not part {} of {count}, as its name says",
                index + 1
            ))
            .in_file(file.name()));
        }
        Ok(part)
    };
    let parts = (0..count).map(read_part).collect::<Result<Vec<_>>>()?;
    let found: usize = parts.iter().map(|part| part.tensors.len()).sum();
    match number(&parts[0], "split.tensors.count") {
        Some(promised) if promised != found as i64 => Err(Error::malformed(format_args!(
            "the split model should have {promised} tensors, but its files hold {found}"
        ))),
        _ => Ok(parts),
    }
}

/// `model` and `-of-00003.gguf`, from `model-00001-of-00003.gguf`.
fn around_number(name: &str) -> Option<(&str, &str)> {
    let (start, end) = name.split_at(name.to_ascii_lowercase().rfind("-of-")?);
    let (stem, number) = start.rsplit_once('-')?;
    number.parse::<u32>().ok().map(|_| (stem, end))
}
