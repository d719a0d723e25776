//! From a file or a folder to a model.

use tensorhold_archive::all_files;
use tensorhold_model::{Asset, Format, Model, ModelBuilder};
use tensorhold_tensor::{Error, ErrorKind, Input, Region, Result, ResultExt};

use crate::bundle::{self, Bundle, LostData};
use crate::document::{Document, Root};
use crate::listing::{self, Listed};
use crate::lower::lower;

const SAVED_VARIABLES: &str = "variables/variables";

/// Lists a frozen graph, a SavedModel (its folder or its `saved_model.pb`) or a checkpoint (its
/// `.index`, its `.meta` or any `.data-…` shard). The graph is decoded on first use.
///
/// See the [crate] docs for an example.
pub fn read(input: &Input) -> Result<Model> {
    let read = || {
        let (mut model, name) = (ModelBuilder::new(Format::TensorFlow, input), input.file_name());
        match (input.file(), shard_prefix(name)) {
            (None, _) => {
                let file = open_if_there(input, "saved_model.pb")?
                    .map_or_else(|| input.folder().open("saved_model.pbtxt"), Ok)?;
                graph_file(input, &file, &mut model).in_file(file.name())?
            }
            (Some(_), Some(prefix)) => {
                let index = input.folder().open(&format!("{prefix}.index"))?;
                checkpoint(input, &index, prefix, &mut model).in_file(index.name())?
            }
            (Some(file), None) if bundle::is_index(file)? || is_damaged_index(file, name)? => {
                checkpoint(input, file, without_ending(name, ".index"), &mut model)?
            }
            (Some(file), None) => graph_file(input, file, &mut model)?,
        }
        Ok::<_, Error>(model.finish())
    };
    read().in_file(input.name())
}

fn checkpoint(input: &Input, index: &Region, prefix: &str, model: &mut ModelBuilder) -> Result<()> {
    model.summarize("kind", "checkpoint");
    let lost = if input.options().keep_going { LostData::List } else { LostData::Refuse };
    Bundle::read(input, index, prefix, lost)?.list(model)?;
    if let Some(meta) = open_if_there(input, &format!("{prefix}.meta")).transpose() {
        model.graph(move |model| {
            let meta = meta.clone()?;
            let document = Document::read(&meta, model.input().limits());
            document.and_then(|it| lower(model, &it, &Listed::new())).in_file(meta.name())
        });
    }
    Ok(())
}

fn graph_file(input: &Input, file: &Region, model: &mut ModelBuilder) -> Result<()> {
    let document = Document::read(file, input.limits())?;
    document.describe(model)?;
    // The variables come first, so that they keep their names if a constant has one of them.
    match document.root {
        Root::Graph => {}
        Root::MetaGraph => {
            variables(input, &document, without_ending(input.file_name(), ".meta"), model)?
        }
        Root::SavedModel => {
            variables(input, &document, SAVED_VARIABLES, model)?;
            let is_asset =
                |path: &str| matches!(path.split('/').next(), Some("assets" | "assets.extra"));
            for (path, bytes) in all_files(input.folder(), input.limits(), is_asset)? {
                model.asset(Asset::new(path, bytes));
            }
        }
    }
    let listed = listing::constants(&document, model)?;
    model.graph(move |model| lower(model, &document, &listed));
    Ok(())
}

/// Lists the checkpoint that goes with a graph. The graph is of use even if that is lost.
fn variables(
    input: &Input,
    document: &Document,
    prefix: &str,
    model: &mut ModelBuilder,
) -> Result<()> {
    match input.folder().open(&format!("{prefix}.index")) {
        Ok(index) => Bundle::read(input, &index, prefix, LostData::List)
            .and_then(|bundle| bundle.list(model))
            .in_file(index.name()),
        Err(cause) => listing::lost_variables(document, &cause, model),
    }
}

fn open_if_there(input: &Input, name: &str) -> Result<Option<Region>> {
    match input.folder().open(name) {
        Err(error) if matches!(error.kind(), ErrorKind::Missing) => Ok(None),
        file => file.map(Some),
    }
}

/// An index begins with the header's empty key, and no protobuf message with a zero.
fn is_damaged_index(file: &Region, name: &str) -> Result<bool> {
    Ok(without_ending(name, ".index") != name && file.head(1).to_bytes()? == [0][..])
}

/// `model.ckpt`, from `model.ckpt.data-00000-of-00002`.
fn shard_prefix(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    let (prefix, numbers) = lower.rsplit_once(".data-")?;
    let (shard, count) = numbers.split_once("-of-")?;
    shard.parse::<u32>().and(count.parse::<u32>()).ok().map(|_| &name[..prefix.len()])
}

fn without_ending<'a>(name: &'a str, ending: &str) -> &'a str {
    match name.split_at_checked(name.len().saturating_sub(ending.len())) {
        Some((stem, end)) if end.eq_ignore_ascii_case(ending) => stem,
        _ => name,
    }
}
