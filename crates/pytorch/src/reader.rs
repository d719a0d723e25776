//! From a file or a folder to a model.

use tensorhold_archive::{ShardIndex, WeightsFormat, companion_files};
use tensorhold_model::{Asset, Format, Model, ModelBuilder};
use tensorhold_tensor::{ErrorKind, Input, Region, Result, ResultExt};

use crate::checkpoint::{Checkpoint, Container, Stored};
use crate::container::{METADATA_FILE, is_distributed};

/// Opens a checkpoint, the index of a sharded one, a Hugging Face folder, or a distributed
/// checkpoint's folder. See the [crate] docs for an example.
///
/// The model's [details](Model::details) are its [`Container`].
pub fn read(input: &Input) -> Result<Model> {
    build(input).in_file(input.name())
}

fn build(input: &Input) -> Result<Model> {
    let checkpoint = match input.file() {
        Some(file) => from_file(file, input)?,
        None => from_folder(input)?,
    };
    let container = checkpoint.container;
    let mut model = ModelBuilder::new(Format::PyTorch, input);
    model.summarize("container", container);
    model.details(container);
    if checkpoint.tensors.is_empty() {
        model.warn("the checkpoint holds no tensors");
    }
    checkpoint.add_to(&mut model, "")?;

    if container == Container::Sharded || input.file().is_none() {
        let files = companion_files(input.folder())?
            .into_iter()
            .filter(|(name, _)| !name.ends_with(".distcp"));
        files.for_each(|(name, bytes)| model.asset(Asset::new(name, bytes)));
    }
    Ok(model.finish())
}

fn from_folder(input: &Input) -> Result<Checkpoint> {
    let folder = &**input.folder();
    if folder
        .list("")?
        .iter()
        .any(|entry| entry.name == METADATA_FILE || entry.name.ends_with(".distcp"))
    {
        return Checkpoint::read_distributed(folder, input.options());
    }
    let Some(weights) = WeightsFormat::PyTorch.find_in(folder)? else {
        return Err(ErrorKind::NotAModel("the folder has no PyTorch weights".into()).into());
    };
    let file = folder.open(&weights.path)?;
    match weights.is_index {
        true => Checkpoint::from_shards(&file, folder, input.options()),
        false => Checkpoint::read(&file, input.options())
            .map(|it| it.in_member(&weights.path))
            .in_member(&weights.path),
    }
}

fn from_file(file: &Region, input: &Input) -> Result<Checkpoint> {
    let (folder, options) = (&**input.folder(), input.options());
    if ShardIndex::is_index(file)? {
        return Checkpoint::from_shards(file, folder, options);
    }
    if input.file_name().ends_with(".distcp") {
        // On its own, such a file would pass for its last chunk.
        return Checkpoint::read_distributed(folder, options);
    }
    match Stored::open(file, options)? {
        Stored::Zip => Checkpoint::from_zip(file, options),
        Stored::Pickles(lone) if is_distributed(&lone.pickle) => {
            Checkpoint::from_chunk_list(&lone.pickle, folder, options)
        }
        Stored::Pickles(legacy) => Checkpoint::from_legacy(&legacy, file, options),
    }
}
